import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { refuseChild } from "@/server/journal/family";
import type { Journal } from "@/server/journal/journal";
import type { Ruling } from "@/server/run/evidence";
import { REVIEW_WORDS } from "@/server/run/follow-up";
import type { Actor, Verdict } from "@/server/run/records";
import type { RunState } from "@/server/run/state";
import { failedByCode, rulingOn, standingVerification } from "@/server/run/verdict";
import { sentencesOf, type Sentence } from "@/server/verify/judge/sentences";
import { leaseFinished } from "./lease-finished";

export interface PersonRuling {
  /** Its text, or its number. */
  sentence: string | number;
  decision: "holds" | "rejected";
  reason: string;
  by: Actor;
}

export interface RuledSentence extends Sentence {
  ruling: Ruling | null;
}

export interface RulingResult extends RuledSentence {
  verdict: Verdict | null;
  /** A check, the set-up or an enforced clause failed, so no ruling can change the verdict. */
  failedByCode: boolean;
}

/** Each sentence with the ruling that stands on the run's present files. */
export function ruledSentences(run: RunState): RuledSentence[] {
  const verification = standingVerification(run);
  return sentencesOf(run.contract).map((each) => ({
    ...each,
    ruling: rulingOn(verification, each.section, each.sentence) ?? null,
  }));
}

/** Records a person's ruling on a finished run, in place of any earlier one. The fold issues the new receipt. */
export async function ruleOnSentence(
  journal: Journal,
  runId: string,
  { sentence, ...given }: PersonRuling,
): Promise<RulingResult> {
  const lease = await leaseFinished(journal, runId);
  try {
    if (lease.run.workflow || lease.run.stage) {
      const fix = 'Give the stage a "judge", or "allow_unverified" and a gate after it.';
      throw new BelayError(
        "conflict",
        `A workflow has acted on the verdict of ${runId}, so no ruling can change it. ${fix}`,
      );
    }
    refuseChild({ id: runId, rootId: lease.run.parent?.rootId }, "ruled on");
    const { review } = lease.run;
    if (review) {
      throw new BelayError(
        "conflict",
        `${runId} was already ${REVIEW_WORDS[review.decision]} by ${review.by.name}, so its receipt is final.`,
      );
    }
    const found = findSentence(lease.run, sentence);
    const verification = standingVerification(lease.run);
    if (!verification) {
      throw new BelayError(
        "conflict",
        `${runId} ended before its last files were verified, so there is nothing to rule on. Run it again.`,
      );
    }
    const ruling = { section: found.section, sentence: found.sentence, ...given, citations: [] };
    lease.record({ type: "sentence.ruled", ruling });
    await lease.commit({ target: runId, sentence: found.number, decision: given.decision });
    return {
      ...found,
      ruling,
      verdict: lease.run.outcomes.at(-1)?.verdict ?? null,
      failedByCode: failedByCode(verification),
    };
  } finally {
    await lease.release(null);
  }
}

function findSentence({ runId, contract }: RunState, wanted: string | number): Sentence {
  const matches = sentencesOf(contract).filter(({ number, sentence }) =>
    typeof wanted === "number" ? number === wanted : sentence.trim() === wanted.trim(),
  );
  const [found] = matches;
  if (found && matches.length === 1) return found;
  const named = typeof wanted === "number" ? wanted : `"${oneLine(wanted, 80)}"`;
  throw new BelayError(
    "bad_input",
    found
      ? `${runId} has the sentence ${named} twice. Give its number: ${matches.map(({ number }) => number).join(" or ")}.`
      : `${runId} has no sentence ${named}. "belay rule ${runId}" lists them.`,
  );
}
