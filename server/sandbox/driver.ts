import type { ChildProcess } from "node:child_process";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import type { Limits } from "@/server/contract/limits";
import { packageRoot } from "@/server/machine/package-root";
import type { SandboxFacts } from "@/server/run/values";
import type { Start } from "./inside/frames.mjs";
import type { Watched } from "./limits/watcher";
import type { Handover } from "./registries/handover";
import type { Kit, Lacks, SandboxOptions } from "./sandbox";
import type { Proof } from "./self-test/proofs";

/** What differs between kinds of sandbox: where things are, and how the supervisor is started and ended. */
export interface Driver {
  facts: SandboxFacts;
  /** What its self-test must show besides what every sandbox's does. */
  proofs?: Proof[];
  /** The fix, from what it printed instead of starting. */
  explain?(output: string): string;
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
  lacks?: Lacks;
  /** Where they are not this machine's. */
  programs?: { bash: string; node: string };
  /** Where the door is a port of the host's loopback. */
  openDoor?(accept: (stream: Duplex) => void): number;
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
  /** Its stderr says why it could not start. */
  process: ChildProcess;
  /** To the supervisor. */
  channel: Duplex;
  start: Omit<Start, "type" | "forwards" | "firstMark">;
  /** Connects to the proxy, for a supervisor that `start.relaysProxy` has send its connections over the channel. */
  dialProxy?: (() => Duplex) | undefined;
  /** Where the proxy is a port of the host's loopback, and the supervisor opens none. */
  proxyPort?: number | undefined;
  /** Whether the proxy's socket stays reachable after its path on the host is removed. */
  holdsProxySocket: boolean;
  /** What to watch, once the supervisor has started. Undefined where this machine's /proc does not show it. */
  watched(): Promise<Watched | undefined>;
  /** Ends the supervisor and every process under it. */
  end(marks: { first: number; last: number }): Promise<void>;
}

export function supervisorFolder(): string {
  return join(packageRoot(), "server", "sandbox", "inside");
}
