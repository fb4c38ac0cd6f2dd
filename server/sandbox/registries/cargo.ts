import { join } from "node:path";
import { stringify } from "smol-toml";
import type { Environment } from "@/server/machine/settings";
import { isFile, operatorHome, textOf } from "../paths";
import type { Handover } from "./handover";
import { mapStrings, readToml, tableOf, type Table } from "./toml";

const SOURCE_KEYS = ["registry", "replace-with", "index", "protocol"];

/** Mirrors and other registries. Cargo's tokens can publish, so no session gets them. */
export function handOverCargo(handover: Handover, env: Environment): void {
  const cargoHome = env.CARGO_HOME || join(operatorHome(env), ".cargo");
  const path = ["config", "config.toml"].map((name) => join(cargoHome, name)).find(isFile);
  const config = path ? readToml(path) : {};

  const handed: Table = {};
  for (const section of ["source", "registries"].filter((name) => config[name])) {
    const sources = Object.entries(tableOf(config[section])).map(([name, source]) => [
      name,
      Object.fromEntries(Object.entries(tableOf(source)).filter(([key]) => SOURCE_KEYS.includes(key))),
    ]);
    handed[section] = mapStrings(Object.fromEntries(sources), (text) => handover.addUrls(text, "cargo"));
  }
  if (Object.keys(handed).length > 0) handover.addFile("cargo.toml", stringify(handed));

  for (const [name, value] of Object.entries(env)) {
    if (value && /^CARGO_REGISTRIES_\w+_(INDEX|PROTOCOL)$/.test(name))
      handover.env[name] = handover.addUrls(value, "cargo");
  }
  const { cainfo } = tableOf(config.http);
  if (typeof cainfo === "string") handover.addCertificates("CARGO_HTTP_CAINFO", textOf(cainfo));
}
