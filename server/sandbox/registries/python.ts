import { join } from "node:path";
import { stringify } from "smol-toml";
import type { Environment } from "@/server/machine/settings";
import { operatorHome, textOf } from "../paths";
import type { Handover } from "./handover";
import { mapStrings, readToml } from "./toml";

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
const UV_CREDENTIAL = /^UV_INDEX_\w+_(USERNAME|PASSWORD)$/;

export function handOverPython(handover: Handover, env: Environment): void {
  const home = operatorHome(env);
  const configHome = env.XDG_CONFIG_HOME || join(home, ".config");
  const pipFiles = [
    "/etc/xdg/pip/pip.conf",
    "/etc/pip.conf",
    join(home, ".pip/pip.conf"),
    join(configHome, "pip/pip.conf"),
  ];
  const pip = new Map([...pipFiles, env.PIP_CONFIG_FILE].flatMap((path) => [...parsePipConfig(textOf(path))]));
  handover.addCertificates("PIP_CERT", pip.get("cert"));
  if (!handover.withRegistries) return;

  for (const key of PIP_KEYS) {
    const variable = `PIP_${key.toUpperCase().replaceAll("-", "_")}`;
    const value = env[variable] || pip.get(key);
    if (value) handover.env[variable] = handover.addSources(value);
  }

  for (const [name, value] of Object.entries(env)) {
    if (value && UV_VARIABLES.includes(name)) handover.env[name] = handover.addSources(value);
    if (value && UV_CREDENTIAL.test(name) && handover.withCredentials) handover.env[name] = value;
  }
  const uvFiles = env.UV_CONFIG_FILE ? [env.UV_CONFIG_FILE] : ["/etc/uv/uv.toml", join(configHome, "uv/uv.toml")];
  const uv = uvFiles.flatMap((path) => Object.entries(readToml(path))).filter(([key]) => UV_KEYS.includes(key));
  if (uv.length > 0) {
    const config = mapStrings(Object.fromEntries(uv), (text) => handover.addSources(text));
    handover.env.UV_CONFIG_FILE = handover.addFile("uv.toml", stringify(config));
  }
}

/** The settings that `pip install` would use. Python's format has `key: value` and values over several lines. */
export function parsePipConfig(text: string): Map<string, string> {
  const sections = new Map([
    ["global", new Map<string, string>()],
    ["install", new Map<string, string>()],
  ]);
  let section: Map<string, string> | undefined;
  const withoutComments = text.replace(/^[ \t]*[#;].*$/gm, "");
  for (const line of withoutComments.replace(/[\r\n]+[ \t]+/g, " ").split(/[\r\n]+/)) {
    const [, name] = /^\[(.*)\]/.exec(line) ?? [];
    const [, key, value = ""] = /^([\w-]+)\s*[=:](.*)$/.exec(line) ?? [];
    if (name !== undefined) section = sections.get(name);
    else if (key) section?.set(key.toLowerCase().replaceAll("_", "-"), value.trim());
  }
  return new Map([...sections.values()].flatMap((settings) => [...settings]));
}
