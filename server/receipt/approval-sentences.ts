import type { Ruling } from "@/server/run/evidence";
import type { RunState } from "@/server/run/state";
import { rulingOn, standingVerification } from "@/server/run/verdict";
import { rulerOf } from "./not-verified";

/** Where a sentence of `approval_required` stands. */
export interface ApprovalSentence {
  text: string;
  state: "not_triggered" | "needs_person" | "approved";
  /** The judge that found it not triggered, or the person who approved it. */
  by: string | null;
  /** Null when no judge ruled on the work as it ended. */
  ruling: Ruling | null;
}

export function approvalSentencesOf(run: RunState): ApprovalSentence[] {
  const standing = standingVerification(run);
  // A later attempt may have had effects that the judge never saw, even if it left the files alone.
  const verification = standing?.attempt === run.attempt ? standing : undefined;
  return [...new Set(run.contract.approvalRequired.sentences)].map((text) => {
    const ruling = rulingOn(verification, "approval_required", text) ?? null;
    if (run.review?.approved?.includes(text)) return { text, state: "approved", by: run.review.by.name, ruling };
    if (ruling?.decision === "not_triggered") return { text, state: "not_triggered", by: rulerOf(ruling), ruling };
    return { text, state: "needs_person", by: null, ruling };
  });
}

/** As it stood before anyone accepted the result, which is what gets signed. */
export function beforeReview(sentence: ApprovalSentence): ApprovalSentence {
  return sentence.state === "approved" ? { ...sentence, state: "needs_person", by: null } : sentence;
}

export function needingPerson(sentences: ApprovalSentence[]): ApprovalSentence[] {
  return sentences.filter(({ state }) => state === "needs_person");
}

/** What accepting approves. A judge's rulings on the last attempt say nothing about an earlier one. */
export function toApprove(
  { approvalRequired, attempts }: { approvalRequired: ApprovalSentence[]; attempts: number },
  attempt: number = attempts,
): ApprovalSentence[] {
  if (attempt === attempts) return needingPerson(approvalRequired);
  return approvalRequired.map(({ text }) => ({ text, state: "needs_person", by: null, ruling: null }));
}

export function standingOf({ state, by, ruling }: ApprovalSentence): string {
  if (state === "not_triggered") return `Not triggered, by ${by}: ${ruling?.reason}`;
  const judged = ruling
    ? `${ruling.decision === "triggered" ? "Triggered" : "Left undecided"}, by ${rulerOf(ruling)}: ${ruling.reason}`
    : "No judge ruled on whether the work does this.";
  return `${state === "approved" ? `Approved by ${by}` : "Needs a person"}. ${judged}`;
}
