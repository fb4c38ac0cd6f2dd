import { isUnconfirmed, type Effect } from "@/server/run/effects";
import { REVIEW_WORDS } from "@/server/run/follow-up";
import { PARAMETERS_SOURCE } from "@/server/run/origin";
import { UNSEEN_SOURCES } from "@/server/run/remote";
import type { RunState } from "@/server/run/state";
import { reusedUnconfirmed } from "@/server/run/verdict";
import { inheritedGap } from "./control";
import { listed, type Gap } from "./not-verified";

const named = ({ tool, id }: Pick<Effect, "tool" | "id">): string => `${tool} (${id})`;

export function unconfirmedEffects(run: RunState): Gap[] {
  const own = run.effects.filter(isUnconfirmed).map((effect) => ({ name: named(effect), reason: whyOpen(effect) }));
  return [...own, ...reusedUnconfirmed(run).map(inheritedGap)];
}

function whyOpen({ state, detail = "" }: Effect): string {
  const standing = state === "unknown" ? "Whether it took place is unknown." : "It was accepted, and never confirmed.";
  return `${standing} ${detail}`.trim();
}

/** What a rollback leaves in place. These are its only gaps. */
export function notUndone({ rollback, effects }: RunState): Gap[] {
  if (!rollback) return [];
  const tried = rollback.calls.flatMap(({ id, name }) => {
    const undo = effects.findLast(({ callId }) => callId === id);
    if (undo?.state === "verified") return [];
    const reason =
      undo && isUnconfirmed(undo) ? whyOpen(undo) : `Not undone. ${undo?.detail ?? "The call was not sent."}`;
    return [{ name: `${name}, to undo ${id}`, reason }];
  });
  const untried = rollback.cannotUndo.map(({ effectId: id, tool, reason }) => ({
    name: named({ tool, id }),
    reason: `Cannot be undone. ${reason}`,
  }));
  return [...tried, ...untried];
}

/** What the world outside the workspace adds to the risks. */
export function outsideRisks({ untrustedTools, unavailable, effects, review, outcomes }: RunState): string[] {
  const risks = Object.entries(unavailable).map(
    ([name, problem]) => `The tools of ${name} were not available: ${problem}`,
  );
  // The receipt shows the parameters themselves.
  const seen = untrustedTools.filter((tool) => tool !== UNSEEN_SOURCES && tool !== PARAMETERS_SOURCE);
  if (seen.length > 0) {
    risks.push(`The agent read untrusted content, which may have swayed it, through: ${listed(seen)}.`);
  }
  for (const effect of effects) {
    const { settledBy, state } = effect;
    const took = state === "verified" ? "took" : "did not take";
    if (settledBy) risks.push(`That ${named(effect)} ${took} place rests on the word of ${settledBy.name}.`);
    else if (state === "failed") risks.push(`${named(effect)} was sent, and did not take place.`);
  }
  if (review && review.seq < (outcomes.at(-1)?.head.seq ?? 0)) {
    risks.push(
      `An effect was settled after the result was ${REVIEW_WORDS[review.decision]}, so the review saw an earlier receipt.`,
    );
  }
  return risks;
}
