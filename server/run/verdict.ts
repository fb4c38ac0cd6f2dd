import type { Contract } from "@/server/contract/contract";
import type { Verdict } from "./records";
import type { RunState, Verification } from "./state";
import { succeeded } from "./stops";

/** What one verification shows. `verified` needs at least one acceptance item, and passing evidence for each. */
export function verdictOf(contract: Contract, verification: Verification): Exclude<Verdict, "stopped"> {
  const { violations, setup, checks } = verification;
  if (violations.length > 0 || (setup && !succeeded(setup)) || checks.some(({ status }) => status === "failed")) {
    return "failed";
  }
  const { acceptance } = contract;
  const proved =
    acceptance.checks.length > 0 &&
    acceptance.sentences.length === 0 &&
    acceptance.checks.every(({ name }) => checks.some((check) => check.name === name && check.status === "passed"));
  return proved ? "verified" : "unverified";
}

/** The last verification, if the files are still the ones it saw. Evidence about other files is none. */
export function standingVerification(run: RunState): Verification | undefined {
  const last = run.verifications.at(-1);
  return last?.tree === run.tree ? last : undefined;
}
