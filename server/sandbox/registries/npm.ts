import { execFile } from "node:child_process";
import { join } from "node:path";
import ini from "ini";
import type { Environment } from "@/server/machine/settings";
import { authorityOf } from "@/server/outbound/host-rules";
import { findInFolders, operatorHome, pathFolders, textOf } from "../paths";
import type { Handover } from "./handover";
import { addNpmLogins, addVariableLogins } from "./npm-logins";

const ASK_TIMEOUT_MS = 30_000;
const REGISTRY_KEY = /^(@[^:]+:)?registry$/;
const PLAIN_KEYS = ["strict-ssl", "replace-registry-host"];
const PLAIN_VARIABLES = [
  "COREPACK_NPM_REGISTRY",
  "COREPACK_INTEGRITY_KEYS",
  "YARN_REGISTRY",
  "YARN_NPM_REGISTRY_SERVER",
];

export interface NpmAnswer {
  registry?: string;
  globalconfig?: string;
}

/** What only npm knows: its built-in registry, and where its global settings are. Empty where there is no npm. */
export function askNpm(env: Environment): Promise<NpmAnswer> {
  const npm = findInFolders("npm", pathFolders(env));
  if (!npm) return Promise.resolve({});
  const args = ["config", "get", "registry", "globalconfig", "--no-update-notifier"];
  return new Promise((resolve) => {
    execFile(npm, args, { cwd: "/", env: env as NodeJS.ProcessEnv, timeout: ASK_TIMEOUT_MS }, (_error, stdout) => {
      const value = (key: string): string | undefined => new RegExp(`^${key}=(.+)$`, "m").exec(stdout)?.[1];
      resolve({ registry: value("registry"), globalconfig: value("globalconfig") });
    });
  });
}

export function handOverNpmCertificates(handover: Handover, env: Environment, answer: NpmAnswer): void {
  const { cafile, ca = [] } = readConfig(env, answer);
  const inline = [ca].flat().join("\n").replaceAll("\\n", "\n");
  handover.addCertificates("npm_config_cafile", typeof cafile === "string" ? textOf(cafile) : inline);
}

export function handOverNpm(handover: Handover, env: Environment, answer: NpmAnswer): void {
  const config = readConfig(env, answer);
  const handed: Record<string, unknown> = {};
  const registries: URL[] = [];
  for (const [key, value] of Object.entries(config)) {
    if (PLAIN_KEYS.includes(key)) handed[key] = value;
    if (!REGISTRY_KEY.test(key) || typeof value !== "string") continue;
    handed[key] = handover.addUrls(value, "npm");
    const registry = URL.parse(value);
    if (registry) registries.push(registry);
  }
  handover.env.NPM_CONFIG_USERCONFIG = handover.addFile("npmrc", ini.stringify(handed));
  for (const name of PLAIN_VARIABLES) {
    if (env[name] !== undefined) handover.env[name] = handover.addUrls(env[name], "npm");
  }

  addNpmLogins(
    handover,
    config,
    registries.map(({ origin, pathname }) => origin + pathname),
  );
  addVariableLogins(handover, env);
  if (String(config["strict-ssl"]) !== "false") return;
  for (const registry of registries) handover.unverifiedHosts.add(authorityOf(registry));
}

function readConfig(env: Environment, answer: NpmAnswer): Record<string, unknown> {
  const fromEnv: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    const key = /^npm_config_(.+)/i.exec(name)?.[1];
    if (key && value) fromEnv[key.startsWith("//") ? key : key.toLowerCase().replaceAll("_", "-")] = value;
  }
  const read = (path: string | undefined): Record<string, unknown> =>
    ini.parse(textOf(path).replace(/\$\{([^${}?]+)\??\}/g, (_match, name: string) => env[name] ?? ""));
  return {
    registry: answer.registry,
    ...read(fromEnv.globalconfig ?? answer.globalconfig),
    ...read(fromEnv.userconfig ?? join(operatorHome(env), ".npmrc")),
    ...fromEnv,
  };
}
