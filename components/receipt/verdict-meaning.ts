import { counted } from "@/server/receipt/figures";
import type { Receipt } from "@/server/receipt/receipt";
import type { Verdict } from "@/server/run/records";

const MEANINGS: Record<Verdict, string> = {
  verified: "Every acceptance check passed on a fresh copy, and no enforced clause was broken.",
  unverified: "Nothing failed, but something lacks evidence. You have to judge it.",
  failed: "The last verification failed.",
  stopped: "The run ended before a verification could decide.",
};

const OF_WORKFLOWS: Record<Verdict, string> = {
  verified: "Every stage that ran ended well, and checks passed on the final files.",
  unverified: "No stage failed, but something lacks evidence. You have to judge it.",
  failed: "A stage failed.",
  stopped: "The workflow ended before its stages had.",
};

/** A verdict that rests on an opinion says so. */
export function meaningOf({ verdict, verified, judged, rollbackOf, takenAttempt, parent, stages }: Receipt): string {
  if (stages) return OF_WORKFLOWS[verdict];
  if (parent?.role === "subagent" && verdict === "unverified")
    return "The subagent handed back. The checks run on its parent's result.";
  if (takenAttempt && verdict === "failed") return `The verification of attempt ${takenAttempt} failed.`;
  if (rollbackOf)
    return verdict === "verified" ? "Every effect was undone." : "Not every effect is known to be undone.";
  const held = judged.filter(({ section, decision }) => section === "acceptance" && decision === "holds").length;
  const rejected = judged.filter(({ decision }) => decision === "rejected").length;
  if (verdict === "failed" && rejected > 0)
    return `${MEANINGS.failed} Rulings reject ${counted(rejected, "sentence")}.`;
  if (verdict !== "verified" || held === 0) return MEANINGS[verdict];
  const checked =
    verified.length > 0 ? MEANINGS.verified : "No enforced clause was broken, and there was no check to run.";
  return `${checked} For ${counted(held, "sentence")}, the verdict rests on a ruling.`;
}
