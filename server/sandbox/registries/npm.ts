import { execFile } from "node:child_process";
import { join } from "node:path";
import { unescape } from "node:querystring";
import ini from "ini";
import type { Environment } from "@/server/machine/settings";
import { findInFolders, operatorHome, orNothing, pathFolders, textOf } from "../paths";
import type { Handover } from "./handover";

const ASK_TIMEOUT_MS = 30_000;
const REGISTRY_KEY = /^(@[^:]+:)?registry$/;
const PLAIN_KEYS = ["strict-ssl", "ca", "replace-registry-host"];
const CREDENTIAL_KEY = /^\/\/.*:(_authToken|_auth|username|_password|always-auth)$/;
const PLAIN_VARIABLES = [
  "COREPACK_NPM_REGISTRY",
  "COREPACK_INTEGRITY_KEYS",
  "YARN_REGISTRY",
  "YARN_NPM_REGISTRY_SERVER",
];
/** corepack and Yarn read these from nowhere but the environment. */
const CREDENTIAL_VARIABLES = [
  "COREPACK_NPM_TOKEN",
  "COREPACK_NPM_USERNAME",
  "COREPACK_NPM_PASSWORD",
  "YARN_NPM_AUTH_TOKEN",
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

export function handOverNpm(handover: Handover, env: Environment, answer: NpmAnswer): void {
  const config = readConfig(env, answer);
  if (typeof config.cafile === "string") handover.addCertificates("npm_config_cafile", config.cafile);
  if (!handover.withRegistries) return;

  const handed: Record<string, unknown> = {};
  for (const [key, value] of Object.entries(config)) {
    if (PLAIN_KEYS.includes(key) || (handover.withCredentials && CREDENTIAL_KEY.test(key))) handed[key] = value;
    if (!REGISTRY_KEY.test(key) || typeof value !== "string") continue;
    handed[key] = handover.addUrls(value);
    const url = orNothing(() => new URL(value));
    if (url?.username && handover.withCredentials) {
      const login = Buffer.from(`${unescape(url.username)}:${unescape(url.password)}`).toString("base64");
      handed[`//${url.host}${url.pathname.replace(/\/?$/, "/")}:_auth`] = login;
    }
  }
  handover.env.NPM_CONFIG_USERCONFIG = handover.addFile("npmrc", ini.stringify(handed));

  for (const name of PLAIN_VARIABLES) if (env[name] !== undefined) handover.env[name] = handover.addUrls(env[name]);
  for (const name of CREDENTIAL_VARIABLES) if (env[name] && handover.withCredentials) handover.env[name] = env[name];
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
