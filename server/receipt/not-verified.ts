import { ladderOf } from "@/server/contract/ladder";
import { violations } from "@/server/policy/paths";
import type { Ruling, Violation } from "@/server/run/evidence";
import type { RunState, Verification } from "@/server/run/state";
import { setupFailure, succeeded } from "@/server/run/stops";
import type { Change } from "@/server/run/values";
import { rulingOn, standingVerification } from "@/server/run/verdict";

export interface Gap {
  name: string;
  reason: string;
}

/** Every broken clause, and every acceptance item that lacks passing evidence. */
export function notVerifiedOf(run: RunState, changes: Change[]): Gap[] {
  const { acceptance, constraints } = run.contract;
  const ladder = ladderOf(run.contract);
  const verification = standingVerification(run);
  const gaps = brokenClauses([...violations(run.contract, changes), ...(verification?.violations ?? [])]);

  if (verification?.setup && !succeeded(verification.setup)) {
    gaps.push({ name: "setup", reason: `On the result, ${setupFailure(verification.setup)}.` });
  }
  for (const { name } of ladder.map(({ check }) => check)) {
    const result = verification?.checks.find((check) => check.name === name);
    if (result?.status !== "passed") gaps.push({ name, reason: result?.reason ?? whyNotRun(run, verification) });
  }
  for (const name of acceptance.sentences) {
    const ruling = rulingOn(verification, "acceptance", name);
    if (ruling?.decision !== "holds") gaps.push({ name, reason: whyNotHeld(ruling) });
  }
  for (const name of constraints.sentences) {
    const ruling = rulingOn(verification, "constraints", name);
    if (ruling && ruling.decision !== "holds") gaps.push({ name, reason: whyNotHeld(ruling) });
  }
  if (verification?.unapproved.length) {
    gaps.push({
      name: "approval_required",
      reason: `Changed with no approval in Belay: ${listed(verification.unapproved)}.`,
    });
  }
  if (ladder.length + acceptance.sentences.length === 0) {
    gaps.push({ name: "acceptance", reason: "The contract has no acceptance item, so nothing proves the objective." });
  }
  return gaps;
}

function whyNotHeld(ruling: Ruling | undefined): string {
  if (!ruling) return "No check covers this sentence. A person has to judge it.";
  return `${ruling.decision === "rejected" ? "Rejected" : "Left undecided"} by ${rulerOf(ruling)}: ${ruling.reason}`;
}

export function rulerOf({ by }: Ruling): string {
  return by.kind === "judge" ? `the ${by.scripted ? "scripted " : ""}judge ${by.name}` : by.name;
}

const BREACHES: Record<Violation["clause"], string> = {
  scope: "Changed outside the scope",
  protect: "Changed although protected",
  symlink: "A symlink that leads out of the workspace",
};

function brokenClauses(broken: Violation[]): Gap[] {
  return Object.entries(BREACHES).flatMap(([name, breach]) => {
    const paths = new Set(broken.filter(({ clause }) => clause === name).map(({ path }) => path));
    return paths.size > 0 ? [{ name, reason: `${breach}: ${listed([...paths])}.` }] : [];
  });
}

function whyNotRun(run: RunState, verification: Verification | undefined): string {
  if (!verification) {
    return run.verifications.length > 0
      ? "Not run on these files: the last verification failed, and the files changed after it."
      : "Not run: the run stopped before a verification could decide.";
  }
  if (verification.violations.length > 0) return "Not run: the result changes what it must not.";
  if (verification.setup && !succeeded(verification.setup)) return "Not run: set-up failed.";
  return "Not run: a check of an earlier stage failed.";
}

const MAX_LISTED = 20;

export function listed(items: string[]): string {
  const more = items.length - MAX_LISTED;
  return items.slice(0, MAX_LISTED).join(", ") + (more > 0 ? ` and ${more} more` : "");
}
