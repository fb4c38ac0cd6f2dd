import type { ChildProcess } from "node:child_process";
import { join } from "node:path";
import type { Limits } from "@/server/contract/limits";
import { packageRoot } from "@/server/machine/package-root";
import type { SandboxFacts } from "@/server/run/values";
import type { Start } from "./inside/frames.mjs";
import type { Watched } from "./limits/watcher";
import type { Handover } from "./registries/handover";
import type { Kit, SandboxOptions } from "./sandbox";

/** What differs between kinds of sandbox: where things are, and how the supervisor is started and ended. */
export interface Driver {
  facts: SandboxFacts;
  prepare(options: SandboxOptions): Promise<Site>;
}

/** One session's place. Its paths are the ones that commands see. */
export interface Site {
  home: string;
  tempFolder: string;
  kit: Kit | undefined;
  /** Where the handed-over files appear. */
  settingsFolder: string;
  /** PATH and the variables that toolchains need. */
  env: Record<string, string>;
  /** A script to run before the first command. */
  firstScript?: string;
  launch(plan: LaunchPlan): Promise<Launched>;
  dispose(): Promise<void>;
}

export interface LaunchPlan {
  handover: Handover;
  limits: Limits;
  /** The proxy's socket on the host. */
  proxySocket: string | undefined;
}

export interface Launched {
  /** Its descriptor 3 is the supervisor's channel, and its stderr says why it could not start. */
  process: ChildProcess;
  start: Omit<Start, "type" | "forwards" | "firstMark">;
  /** Whether the proxy's socket stays reachable after its path on the host is removed. */
  holdsProxySocket: boolean;
  /** What to watch, once the supervisor has started. Undefined on a system that has no /proc. */
  watched(): Promise<Watched | undefined>;
  /** Ends the supervisor and every process under it. */
  end(marks: { first: number; last: number }): Promise<void>;
}

export function supervisorFolder(): string {
  return join(packageRoot(), "server", "sandbox", "inside");
}
