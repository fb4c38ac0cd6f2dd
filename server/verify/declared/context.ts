import type { Isolation } from "@/server/contract/contract";
import type { Settings } from "@/server/machine/settings";
import type { Artifact, CheckResult } from "@/server/run/evidence";
import type { RunState } from "@/server/run/state";
import type { SandboxSession } from "@/server/sandbox/sandbox";
import type { Vault } from "@/server/secrets/vault";
import type { SnapshotStore } from "@/server/workspace/store";

/** What the verifier lends to a declared check. */
export interface DeclaredContext {
  settings: Settings;
  run: RunState;
  /** Holds the base, `run.base.tree`, and the result, `run.tree`. */
  store: SnapshotStore;
  vault: Vault;
  signal: AbortSignal;
  /**
   * Works in a throw-away copy of one side, after its set-up and the builds before this check.
   * Throws `CannotRun` when that side's set-up fails.
   */
  withCopy<Result>(side: "base" | "result", use: (copy: Copy) => Promise<Result>): Promise<Result>;
  saveArtifact(name: string, bytes: Uint8Array): Promise<Artifact>;
}

export interface Copy {
  /** The workspace on the host. Read and write it with `server/workspace/loose-files`, outside `inSandbox`. */
  folder: string;
  /** Opens a sandbox on it with the contract's services running, and closes it afterwards. */
  inSandbox<Result>(use: (session: SandboxSession) => Promise<Result>): Promise<Result>;
  /** Starts the program in this copy's sandbox, and lends an empty second one whose loopback has its ports. */
  beside<Result>(
    isolation: Isolation,
    use: (driver: SandboxSession, driverFolder: string) => Promise<Result>,
  ): Promise<Result>;
}

export type Finding = Pick<CheckResult, "status" | "reason" | "outcome" | "findings" | "risks" | "artifacts">;
