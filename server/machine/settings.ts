import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { serverUrl } from "./server-url";

export type Environment = Readonly<Record<string, string | undefined>>;

/** What the operator set. Provider keys stay in `env`, where only `server/models` reads them. */
export interface Settings {
  env: Environment;
  home: string;
  databaseUrl: string | undefined;
  redisUrl: string | undefined;
  /** The model of contracts that name no agent. */
  defaultModel: string | undefined;
  /** Private or loopback hosts that may be reached, as `host` or `host:port`. */
  allowHosts: string[];
  /** The folders under which the API may read local paths. */
  roots: string[];
  /** In a request of another organisation than the first, which gets neither this machine's folders nor its git credentials. */
  isGuest?: boolean;
  /** Commands may run with no sandbox when none can start. Every receipt then says so. */
  allowUnsandboxed: boolean;
}

export function readSettings(env: Environment = process.env): Settings {
  const value = (name: string): string | undefined => env[name]?.trim() || undefined;
  return {
    env,
    home: resolve(value("BELAY_HOME") ?? join(homedir(), ".belay")),
    databaseUrl: serverUrl(env, "DATABASE"),
    redisUrl: serverUrl(env, "REDIS"),
    defaultModel: value("BELAY_MODEL"),
    allowHosts: (value("BELAY_ALLOW_HOSTS") ?? "")
      .split(",")
      .map((host) => host.trim().toLowerCase())
      .filter(Boolean),
    roots: (value("BELAY_ROOTS") ?? "")
      .split(/[,:]/)
      // A shell leaves the tilde after a comma as it is.
      .map((root) => root.trim().replace(/^~(?=\/|$)/, () => value("HOME") ?? homedir()))
      .filter(Boolean),
    allowUnsandboxed: /^(1|true|yes)$/i.test(value("BELAY_ALLOW_UNSANDBOXED") ?? ""),
  };
}
