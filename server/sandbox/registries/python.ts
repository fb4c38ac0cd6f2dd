import { join } from "node:path";
import { stringify } from "smol-toml";
import type { Environment } from "@/server/machine/settings";
import { operatorHome, textOf } from "../paths";
import type { Handover } from "./handover";
import { basic } from "./logins";
import { mapStrings, readToml, tableOf, type Table } from "./toml";

const PIP_KEYS = [
  "index-url",
  "extra-index-url",
  "find-links",
  "no-index",
  "trusted-host",
  "timeout",
  "default-timeout",
];
const UV_KEYS = [
  "index",
  "index-url",
  "extra-index-url",
  "find-links",
  "no-index",
  "index-strategy",
  "native-tls",
  "allow-insecure-host",
];
const UV_VARIABLES = [
  "UV_INDEX",
  "UV_DEFAULT_INDEX",
  "UV_INDEX_URL",
  "UV_EXTRA_INDEX_URL",
  "UV_FIND_LINKS",
  "UV_INDEX_STRATEGY",
  "UV_NATIVE_TLS",
  "UV_INSECURE_HOST",
  "UV_HTTP_TIMEOUT",
  "UV_PYTHON_INSTALL_MIRROR",
];

export function handOverPipCertificates(handover: Handover, env: Environment): void {
  handover.addCertificates("PIP_CERT", textOf(readPipConfig(env).get("cert")));
}

export function handOverPython(handover: Handover, env: Environment): void {
  const addSources = (setting: string): string => handover.addSources(setting, "python");
  const pip = readPipConfig(env);
  for (const key of PIP_KEYS) {
    const variable = `PIP_${key.toUpperCase().replaceAll("-", "_")}`;
    const value = env[variable] || pip.get(key);
    if (value) handover.env[variable] = addSources(value);
  }

  for (const name of UV_VARIABLES) if (env[name]) handover.env[name] = addSources(env[name]);
  const uvFiles = env.UV_CONFIG_FILE ? [env.UV_CONFIG_FILE] : ["/etc/uv/uv.toml", join(configHome(env), "uv/uv.toml")];
  const uv = Object.fromEntries(
    uvFiles.flatMap((path) => Object.entries(readToml(path))).filter(([key]) => UV_KEYS.includes(key)),
  );
  const indexes = [uv.index ?? []].flat().map(tableOf);
  // With `authenticate = "always"`, uv would give up for want of a login that the proxy adds.
  for (const index of indexes) delete index.authenticate;
  if (Object.keys(uv).length > 0) {
    handover.env.UV_CONFIG_FILE = handover.addFile("uv.toml", stringify(mapStrings(uv, addSources)));
  }
  addUvLogins(handover, env, indexes);

  const unverified = [handover.env.PIP_TRUSTED_HOST, env.UV_INSECURE_HOST, uv["allow-insecure-host"]].flat().join(" ");
  for (const host of unverified.match(/\S+/g) ?? []) handover.unverifiedHosts.add(host);
}

/** uv keeps the login of the index NAME in UV_INDEX_NAME_USERNAME and UV_INDEX_NAME_PASSWORD. */
function addUvLogins(handover: Handover, env: Environment, indexes: Table[]): void {
  const inVariables = `${env.UV_INDEX ?? ""} ${env.UV_DEFAULT_INDEX ?? ""}`.matchAll(/(?<!\S)([\w.-]+)=(\S+)/g);
  for (const { name, url } of [...indexes, ...[...inVariables].map((match) => ({ name: match[1], url: match[2] }))]) {
    const prefix = `UV_INDEX_${String(name).toUpperCase().replace(/\W/g, "_")}`;
    const [username = "", password = ""] = [env[`${prefix}_USERNAME`], env[`${prefix}_PASSWORD`]];
    if (username || password) handover.addLogin(String(url), "python", basic(username, password));
  }
}

function configHome(env: Environment): string {
  return env.XDG_CONFIG_HOME || join(operatorHome(env), ".config");
}

function readPipConfig(env: Environment): Map<string, string> {
  const files = [
    "/etc/xdg/pip/pip.conf",
    "/etc/pip.conf",
    join(operatorHome(env), ".pip/pip.conf"),
    join(configHome(env), "pip/pip.conf"),
    env.PIP_CONFIG_FILE,
  ];
  return new Map(files.flatMap((path) => [...parsePipConfig(textOf(path))]));
}

/** The settings that `pip install` would use. Python's format has `key: value` and values over several lines. */
export function parsePipConfig(text: string): Map<string, string> {
  const sections = new Map([
    ["global", new Map<string, string>()],
    ["install", new Map<string, string>()],
  ]);
  let section: Map<string, string> | undefined;
  const withoutComments = text.replace(/^[ \t]*[#;].*$/gm, "");
  for (const line of withoutComments.replace(/(?<![\r\n])[\r\n]+[ \t]+/g, " ").split(/[\r\n]+/)) {
    const [, name] = /^\[(.*)\]/.exec(line) ?? [];
    const [, key, value = ""] = /^([\w-]+)\s*[=:](.*)$/.exec(line) ?? [];
    if (name !== undefined) section = sections.get(name);
    else if (key) section?.set(key.toLowerCase().replaceAll("_", "-"), value.trim());
  }
  return new Map([...sections.values()].flatMap((settings) => [...settings]));
}
