import type { Duplex } from "node:stream";
import type { Limits } from "@/server/contract/limits";
import type { NetworkAccess } from "@/server/outbound/host-rules";
import type { CommandOutcome, HostVisit, SandboxFacts } from "@/server/run/values";

export type { NetworkAccess };

export interface SandboxOptions {
  /** The one writable folder of the host, and every command's working directory. */
  workspace: string;
  /**
   * The sandbox's HOME, made when missing. It holds nothing of the operator's, and lets a later session find what
   * `setup` put there, such as a module cache.
   */
  home: string;
  /** Commands cannot change HOME. */
  sealHome?: boolean;
  env: Record<string, string>;
  network: NetworkAccess;
  /** Called as the session closes, with the hosts that `takeHostVisits` has not yet given. */
  onLastVisits?: (visits: HostVisit[]) => void;
  /** Paths in the workspace that commands cannot change. */
  readOnly?: string[];
  /** Host paths that no system or toolchain mount may expose, such as the run's source. */
  hide?: string[];
  /** Lower than the operator's ceilings, or they do not count. */
  limits?: Partial<Limits> | undefined;
  /** A host folder, made when missing, for programs that Belay adds while the session runs. Commands can only read it. */
  kit?: string;
  /** A host folder that commands can only read. `$BELAY_FILES` names it: /belay, in a sandbox that isolates. */
  shelf?: string;
}

export interface Kit {
  folder: string;
  seenAt: string;
}

export interface Command {
  script: string;
  /** Fail on the first failing line or pipe member (`errexit`, `pipefail`). Otherwise it runs as `sh` would. */
  strict?: boolean;
  /** Lasts until its background jobs have ended too. If the script itself fails, they are ended. */
  waitForJobs?: boolean;
  timeoutMs: number;
  /** The most bytes of output to keep. */
  outputLimit: number;
  /** Sees all of stdout, however long. */
  onStdout?: (chunk: Uint8Array) => void;
  /** Ends the command as a timeout does; the outcome has `timedOut` set. */
  signal?: AbortSignal;
}

export interface Attachment {
  script: string;
  onStdout(chunk: Buffer): void;
  onStderr(chunk: Buffer): void;
}

export interface AttachedCommand {
  /** Sends bytes to its stdin. Returns how many still wait for it to read them. */
  write(bytes: Uint8Array): number;
  /** Closes its stdin. */
  endInput(): void;
  /** Ends it, with everything that it started. */
  stop(): void;
  /** Undefined when the sandbox ended under it. When a limit ended it, the end of its stderr says which. */
  ended: Promise<Pick<CommandOutcome, "exitCode" | "signal"> | undefined>;
}

/** What a kind of sandbox does not have, each with the sentence that refuses whatever needs it. */
export interface Lacks {
  /** A loopback of its own, for commands to listen on. */
  loopback?: string;
  /** The programs of Belay's machine, such as its Node and Chromium. */
  hostPrograms?: string;
}

/** Commands of one session share a loopback and /tmp, and their background jobs live until `close`. */
export interface SandboxSession {
  /** A folder for the session's own files, as commands see it. It goes when the session closes. */
  readonly tempFolder: string;
  readonly kit: Kit | undefined;
  readonly lacks: Lacks;
  /** Resolves when the script's shell ends, even if a background job still holds its output open. */
  spawn(command: Command): Promise<CommandOutcome>;
  /** Starts a script whose stdin stays open. It runs until it exits or the session closes. */
  attach(attachment: Attachment): Promise<AttachedCommand>;
  /**
   * From now on, `ports` of this session's loopback lead to the same ports of `program`, and `belay-program CMD` runs
   * a command there. Nothing leads back. Resolves with the cause when a port cannot be offered.
   */
  drive(program: SandboxSession, ports: number[]): Promise<string | undefined>;
  /** Opens a port of the loopback whose connections come to `accept`. Once in a session, and not beside `drive`. */
  openDoor(accept: (stream: Duplex) => void): Promise<number>;
  /** The distinct hosts asked for since the last call. */
  takeHostVisits(): HostVisit[];
  /** Which background jobs a limit has ended, unless a command's outcome has said so. */
  takeLimitNotes(): string[];
  /** Ends every process of the session before it resolves. Safe to call twice. */
  close(): Promise<void>;
}

export interface Sandbox {
  facts: SandboxFacts;
  open(options: SandboxOptions): Promise<SandboxSession>;
}
