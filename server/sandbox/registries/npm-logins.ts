import type { Environment } from "@/server/machine/settings";
import type { Handover } from "./handover";
import { basic, bearer, type Credential } from "./logins";

const CREDENTIAL_KEY = /^(\/\/.+):(_authToken|_auth|_password)$/;

/** Gives the proxy the credentials of an npmrc, whose keys read `//host/path/:_authToken`. */
export function addNpmLogins(handover: Handover, config: Record<string, unknown>, registries: string[]): void {
  const places = new Set(Object.keys(config).flatMap((key) => CREDENTIAL_KEY.exec(key)?.[1] ?? []));
  const asFolder = (text: string): string => text.replace(/^https?:/i, "").replace(/\/?$/, "/");
  // As in npm, the key with the longest path wins.
  for (const place of [...places].toSorted((one, other) => other.length - one.length)) {
    const credential = credentialAt(config, place);
    const covered = registries.filter((registry) => asFolder(registry).startsWith(asFolder(place)));
    // A key that covers none is for a registry that a project names, or for tarballs. Nothing says that it is plain HTTP.
    for (const address of covered.length > 0 ? covered : [`https:${place}`]) {
      handover.addLogin(address, "npm", credential);
    }
  }
}

/** corepack and Yarn have variables of their own. */
export function addVariableLogins(handover: Handover, env: Environment): void {
  const { COREPACK_NPM_TOKEN: token, COREPACK_NPM_USERNAME: username, COREPACK_NPM_PASSWORD: password } = env;
  if (token) handover.addLogin(env.COREPACK_NPM_REGISTRY, "npm", bearer(token));
  if (username) handover.addLogin(env.COREPACK_NPM_REGISTRY, "npm", basic(username, password ?? ""));
  if (env.YARN_NPM_AUTH_TOKEN) handover.addLogin(env.YARN_NPM_REGISTRY_SERVER, "npm", bearer(env.YARN_NPM_AUTH_TOKEN));
}

function credentialAt(config: Record<string, unknown>, place: string): Credential | undefined {
  const value = (key: string): string => String(config[`${place}:${key}`] ?? "");
  const decoded = (key: string): string => Buffer.from(value(key), "base64").toString();
  if (value("_authToken")) return bearer(value("_authToken"));
  const [username = "", ...password] = decoded("_auth").split(":");
  if (value("_auth")) return basic(username, password.join(":"));
  return value("_password") ? basic(value("username"), decoded("_password")) : undefined;
}
