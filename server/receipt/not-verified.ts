import { violations } from "@/server/policy/paths";
import type { RunState, Verification } from "@/server/run/state";
import { setupFailure, succeeded } from "@/server/run/stops";
import type { Change } from "@/server/run/values";
import { standingVerification } from "@/server/run/verdict";

interface Gap {
  name: string;
  reason: string;
}

/** Every broken clause, and every acceptance item that lacks passing evidence. */
export function notVerifiedOf(run: RunState, changes: Change[]): Gap[] {
  const { checks, sentences } = run.contract.acceptance;
  const verification = standingVerification(run);
  const gaps = brokenClauses(run, changes);

  if (verification?.setup && !succeeded(verification.setup)) {
    gaps.push({ name: "setup", reason: `On the result, ${setupFailure(verification.setup)}.` });
  }
  for (const { name } of checks) {
    const result = verification?.checks.find((check) => check.name === name);
    if (result?.status !== "passed") gaps.push({ name, reason: result?.reason ?? whyNotRun(run, verification) });
  }
  for (const name of sentences) gaps.push({ name, reason: "No check covers this sentence. A person has to judge it." });
  if (checks.length + sentences.length === 0) {
    gaps.push({ name: "acceptance", reason: "The contract has no acceptance item, so nothing proves the objective." });
  }
  return gaps;
}

function brokenClauses(run: RunState, changes: Change[]): Gap[] {
  const broken = violations(run.contract, changes);
  const reasons = { scope: "Changed outside the scope", protect: "Changed although protected" } as const;
  return (["scope", "protect"] as const).flatMap((name) => {
    const paths = broken.filter(({ clause }) => clause === name).map(({ path }) => path);
    return paths.length > 0 ? [{ name, reason: `${reasons[name]}: ${listed(paths)}.` }] : [];
  });
}

function whyNotRun(run: RunState, verification: Verification | undefined): string {
  if (!verification) {
    return run.verifications.length > 0
      ? "Not run on these files: the last verification failed, and the files changed after it."
      : "Not run: the run stopped before a verification could decide.";
  }
  if (verification.violations.length > 0) return "Not run: the result breaks scope or protect.";
  if (verification.setup && !succeeded(verification.setup)) return "Not run: set-up failed.";
  return "Not run: a check of an earlier stage failed.";
}

const MAX_LISTED = 20;

export function listed(items: string[]): string {
  const more = items.length - MAX_LISTED;
  return items.slice(0, MAX_LISTED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}
