import type { Fork } from "./fork";
import type { ChangeRequest, Review, ReviewComment } from "./records";

export const MAX_COMMENTS = 100;
export const MAX_COMMENTS_CHARACTERS = 20_000;

/** The review that started this fork. Undefined for a plain fork, also for one of a follow-up. */
export function requestBehind(fork: Fork | null | undefined): ChangeRequest | undefined {
  const last = fork?.requests?.at(-1);
  return last?.runId === fork?.of ? last : undefined;
}

/** Such as "src/a.ts:12". Empty for a comment on the whole result. */
export function placeOf({ path = "", line }: ReviewComment): string {
  return line === undefined ? path : `${path}:${line}`;
}

export function commentLine(comment: ReviewComment): string {
  return [placeOf(comment), comment.text].filter(Boolean).join(": ");
}

/** To follow "The result was". */
export const REVIEW_WORDS: Record<Review["decision"], string> = {
  accepted: "accepted",
  rejected: "rejected",
  changes_requested: "sent back for changes",
};
