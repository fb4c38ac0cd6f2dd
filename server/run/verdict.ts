import type { Contract } from "@/server/contract/contract";
import { ladderOf } from "@/server/contract/ladder";
import { isUnconfirmed } from "./effects";
import type { Ruling } from "./evidence";
import type { InheritedEffect } from "./fork";
import { lacksApprovedPlan } from "./plan-approval";
import type { Verdict } from "./records";
import type { RunState, Verification } from "./state";
import { succeeded } from "./stops";

/** What one verification shows. `verified` needs at least one acceptance item, and passing evidence for each. */
export function verdictOf(contract: Contract, verification: Verification): Exclude<Verdict, "stopped"> {
  const { checks, unapproved } = verification;
  const rulings = verdictRulings(verification);
  if (failedByCode(verification) || rulings.some(({ decision }) => decision === "rejected")) return "failed";
  const items = [
    ...ladderOf(contract).map(({ check }) =>
      checks.some(({ name, status }) => name === check.name && status === "passed"),
    ),
    ...contract.acceptance.sentences.map(
      (sentence) => rulingOn(verification, "acceptance", sentence)?.decision === "holds",
    ),
  ];
  const open = unapproved.length > 0 || rulings.some(({ decision }) => decision === "undecided");
  return items.length > 0 && items.every(Boolean) && !open ? "verified" : "unverified";
}

/** Checks say nothing about the world outside, so one unconfirmed effect keeps the whole run from `verified`. So does taking an earlier attempt, or a plan that nobody approved. */
export function withEffects<Given extends Verdict>(run: RunState, verdict: Given): Given | "unverified" {
  const isOpen = run.recovery.taken || run.effects.some(isUnconfirmed) || reusedUnconfirmed(run).length > 0;
  return verdict === "verified" && (isOpen || lacksApprovedPlan(run)) ? "unverified" : verdict;
}

/** The inherited effects that stood in for a fork's calls, and that nothing has confirmed or a rollback has since undone. */
export function reusedUnconfirmed({ inheritedEffects, reusedEffects }: RunState): InheritedEffect[] {
  return inheritedEffects.filter(
    ({ id, state, undoneBy }) => (state !== "verified" || undoneBy) && reusedEffects.includes(id),
  );
}

/** Each effect to undo is a rollback's acceptance item. */
export function rollbackVerdict({ rollback, effects }: RunState): "verified" | "unverified" {
  const undone = rollback?.calls.every(({ id }) =>
    effects.some((each) => each.callId === id && each.state === "verified"),
  );
  return undone && rollback?.cannotUndo.length === 0 ? "verified" : "unverified";
}

/** The verdict of a finished run, with the rulings and the news of effects that have come since. */
export function verdictAfterFinish(run: RunState): Verdict {
  if (run.finished?.verdict === "stopped") return "stopped";
  if (run.rollback) return rollbackVerdict(run);
  const verification = standingVerification(run);
  return verification ? withEffects(run, verdictOf(run.contract, verification)) : "stopped";
}

/** Something enforced failed, which no ruling can overturn. */
export function failedByCode({
  violations,
  setup,
  checks,
}: Pick<Verification, "violations" | "setup" | "checks">): boolean {
  return (
    violations.length > 0 ||
    (setup !== undefined && !succeeded(setup)) ||
    checks.some(({ status }) => status === "failed")
  );
}

/** All but those on `approval_required`, which say who has to look, and not whether the work is good. */
export function verdictRulings(verification: Pick<Verification, "rulings"> | undefined): Ruling[] {
  return verification?.rulings.filter(({ section }) => section !== "approval_required") ?? [];
}

export function rulingOn(
  verification: Verification | undefined,
  section: Ruling["section"],
  sentence: string,
): Ruling | undefined {
  return verification?.rulings.find((ruling) => ruling.section === section && ruling.sentence === sentence);
}

/** Times that the agent said "done" and verification then refuted it. */
export function unsupportedClaims(run: RunState): number {
  return run.attested ? 0 : run.verifications.filter((each) => verdictOf(run.contract, each) === "failed").length;
}

/** The last verification, if the files are still the ones it saw. Evidence about other files is none. */
export function standingVerification(run: RunState): Verification | undefined {
  const { taken } = run.recovery;
  const last = run.verifications.findLast(({ attempt }) => !taken || attempt === taken.attempt);
  return last?.tree === run.tree ? last : undefined;
}
