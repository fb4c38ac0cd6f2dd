import type { Stage } from "@/server/contract/stages";
import type { TestCounts } from "./evidence";
import type { Base, CommandOutcome } from "./values";

/** `no_evidence`: it did not fail, but a run would not count it. `not_run`: set-up failed, or the time ran out. */
export type TriedStatus = "passed" | "failed" | "no_evidence" | "cannot_run" | "not_run";

/** What one check does on the untouched base. */
export interface TriedCheck {
  name: string;
  stage: Stage;
  /** Its command, or what a declared check asks for. */
  run: string;
  status: TriedStatus;
  /** Why it is not `passed`. */
  reason?: string | undefined;
  /** What follows from this for the contract. */
  meaning: string;
  durationMs: number;
  output: string;
  findings: string[];
  tests?: TestCounts | undefined;
  /** The failing tests that its `known_failures` does not name yet, spelt as it would match them. */
  failingTests: string[];
}

/** A contract's set-up and checks, tried on the untouched base. */
export interface Tryout {
  base: Pick<Base, "kind" | "source" | "ref" | "commit" | "notes">;
  sandboxed: boolean;
  /** Null when the contract has none. `reason` is there when it failed. */
  setup: { succeeded: boolean; reason?: string | undefined; outcome?: CommandOutcome | undefined } | null;
  checks: TriedCheck[];
  /** What a command tried to reach and may not. */
  refusedHosts: string[];
  timedOut: boolean;
  durationMs: number;
}

export const TRIED_WORDS: Record<TriedStatus, string> = {
  passed: "passes",
  failed: "fails",
  no_evidence: "no evidence",
  cannot_run: "cannot run",
  not_run: "not run",
};

/** Whether everything ran. A check that fails on the base did, as that is often the work to be done. */
export function ranWhole({ setup, checks }: Tryout): boolean {
  return setup?.succeeded !== false && checks.every(({ status }) => status !== "cannot_run" && status !== "not_run");
}

export function conclusionOf({ setup, checks, timedOut }: Tryout): string {
  const has = (status: TriedStatus): boolean => checks.some((check) => check.status === status);
  if (timedOut) return "The time ran out before everything had run.";
  if (setup?.succeeded === false) return "Set-up fails, so a run would stop before the agent starts.";
  if (checks.length === 0) return "There is no check, so only a judge or a person could verify a run.";
  if (has("cannot_run")) return "A check cannot run. Unless the work supplies what it lacks, no run will be verified.";
  if (has("failed")) return "A run is verified only once the work makes the failing checks pass.";
  if (has("no_evidence")) return "A check gives no evidence. Unless the work changes that, no run will be verified.";
  return "Every check passes already, so none of them shows by itself that the work was done.";
}
