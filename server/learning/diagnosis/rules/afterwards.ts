import type { Citation } from "@/server/run/diagnosis";
import { eventsOf, lastVerification, type Trace } from "../trace";
import { checkSubjects, cite, quoted, type Rule } from "./finding";

/** What a person did to a finished result. */
export interface Objection {
  failure: "rejected" | "reverted";
  reason: string | undefined;
  citation: Citation;
}

export function objectionTo(trace: Trace): Objection | undefined {
  const { review, audit, deliveries } = trace.run;
  const rejection = [review, audit].find((event) => event?.decision === "rejected");
  if (rejection) {
    const { by, reason } = rejection;
    const why = `${by.name} rejected the result${reason ? `: ${quoted(reason)}` : "."}`;
    return { failure: "rejected", reason, citation: cite(rejection, why) };
  }
  const { id } = deliveries.find(({ ask, reverted }) => ask.kind === "result" && reverted) ?? {};
  const revert = eventsOf(trace, "delivery.moved").find(
    ({ deliveryId, move }) => deliveryId === id && move.kind === "reverted",
  );
  return revert && { failure: "reverted", reason: undefined, citation: cite(revert, "The merge was reverted.") };
}

/** Whatever the objection is, the contract's evidence did not cover it. Its words tell one such gap from another. */
export const passedAndUnwanted: Rule = (trace) => {
  const objection = objectionTo(trace);
  if (!objection || trace.run.outcomes.at(-1)?.verdict !== "verified") return undefined;
  const { failure, reason, citation } = objection;
  const checks = lastVerification(trace)?.checks ?? [];
  return {
    cause: "weak_verification",
    signature: `verified, then ${failure}${reason ? `: ${reason}` : ""}`,
    summary: `The result was verified and then ${failure}${reason ? ` (${quoted(reason)})` : ""}, so no check covers what was wrong with it.`,
    citations: [cite(trace.run.finished!, `The run ended ${trace.run.finished!.verdict}.`), citation],
    subjects: checkSubjects(checks),
  };
};

export const overruledJudge: Rule = (trace) => {
  const rulings = eventsOf(trace, "sentence.ruled");
  const standing = [...new Map(rulings.map((event) => [event.ruling.sentence, event])).values()];
  for (const event of standing) {
    const { sentence, decision, by, reason } = event.ruling;
    const judged = rulings.findLast(({ ruling }) => ruling.sentence === sentence && ruling.by.kind === "judge");
    if (decision !== "rejected" || by.kind === "judge" || judged?.ruling.decision !== "holds") continue;
    return {
      cause: "weak_verification",
      signature: `a person overrules the judge: ${sentence}`,
      summary: `The judge held ${quoted(sentence)}, and a person found that it does not hold.`,
      citations: [
        cite(judged, "The judge held the sentence."),
        cite(event, `${by.name} rejected it: ${quoted(reason)}`),
      ],
    };
  }
  return undefined;
};
