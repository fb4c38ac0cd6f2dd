import { join } from "node:path";
import { stringify } from "smol-toml";
import type { Environment } from "@/server/machine/settings";
import { isFile, operatorHome, textOf } from "../paths";
import type { Handover } from "./handover";
import { mapStrings, readToml, tableOf, type Table } from "./toml";

const SOURCE_KEYS = ["registry", "replace-with", "index", "protocol"];
/** Cargo asks a private registry for nothing unless it has a token to send. */
const STAND_IN_TOKEN = "added-by-belay";

/** Mirrors and other registries. Cargo's tokens can publish, so only the proxy gets them. */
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
  addCargoLogins(handover, env, config, cargoHome);
  const { cainfo } = tableOf(config.http);
  if (typeof cainfo === "string") handover.addCertificates("CARGO_HTTP_CAINFO", textOf(cainfo));
}

/** For sparse indexes. The token is the whole Authorization header. */
function addCargoLogins(handover: Handover, env: Environment, config: Table, cargoHome: string): void {
  const path = ["credentials", "credentials.toml"].map((name) => join(cargoHome, name)).find(isFile);
  const variables: Record<string, string | undefined> = {};
  for (const { registries } of [config, path ? readToml(path) : {}]) {
    for (const [name, registry] of Object.entries(tableOf(registries))) {
      for (const [key, value] of Object.entries(tableOf(registry))) {
        variables[`CARGO_REGISTRIES_${name}_${key}`.toUpperCase().replaceAll("-", "_")] = String(value);
      }
    }
  }
  Object.assign(variables, env);
  for (const [name, token] of Object.entries(variables)) {
    const prefix = /^(CARGO_REGISTRIES_\w+)_TOKEN$/.exec(name)?.[1];
    const index = prefix && /^sparse\+(.+)/.exec(variables[`${prefix}_INDEX`] ?? "")?.[1];
    if (!token || !index) continue;
    handover.addLogin(index, "cargo", { authorization: token, secrets: [token.replace(/^\w+ /, "")] });
    handover.env[name] = STAND_IN_TOKEN;
    handover.env[`${prefix}_CREDENTIAL_PROVIDER`] = "cargo:token";
  }
}
