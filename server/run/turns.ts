import type { Compaction } from "./context-events";
import type { FileRead, RunState, Turn } from "./state";
import type { ModelFacts, ReplyPart } from "./values";

const SHORT_RESULT_BYTES = 500;
const IMAGES_IN_BATCH = 3;
/** These check a thinking block by itself, and want it back with its call. */
const CLAUDE_3_OR_4 = /claude-(3|[a-z]+-4)/;

/** The model that takes the next turn. */
export function modelOf({ model, fallback, recovery }: RunState): ModelFacts | undefined {
  return (recovery.fallbackFrom === undefined ? model : fallback) ?? undefined;
}

/** Turns are left out from the start. It is sought from the end, so it costs no more in a longer run. */
export function droppedCount(turns: Turn[]): number {
  return turns.findLastIndex(({ shown }) => shown === "dropped") + 1;
}

export function shownTurns(turns: Turn[]): Turn[] {
  return turns.slice(droppedCount(turns));
}

/** The run after a compaction, which is also when outdated reads go and the brief is stated afresh. */
export function withCompaction(run: RunState, compaction: Compaction): Pick<RunState, "turns" | "context"> {
  const { shortened, dropped, resultBytes = SHORT_RESULT_BYTES, briefRoom, refusedTokens } = compaction;
  const { context } = run;
  const cut = withShown(run.turns, (turn, index) => {
    if (index < dropped) return { ...turn, shown: "dropped" };
    const kept = withoutOutdated(turn, context.reads);
    return index < shortened ? { ...kept, shown: "shortened", resultBytes } : kept;
  });
  const turns = withoutBoundReasoning(run, cut);
  const firstShown = turns[droppedCount(turns)]?.number ?? Infinity;
  return {
    turns,
    context: {
      ...context,
      briefedAs: undefined,
      briefRoom: briefRoom ?? context.briefRoom,
      refusedTokens: refusedTokens ?? context.refusedTokens,
      reads: context.reads.filter(({ turn, isOutdated }) => turn >= firstShown && !isOutdated),
    },
  };
}

function withoutOutdated(turn: Turn, reads: FileRead[]): Turn {
  const outdated = reads.filter((read) => read.isOutdated && read.turn === turn.number);
  return outdated.length > 0 ? { ...turn, droppedReads: [...(turn.droppedReads ?? []), ...outdated] } : turn;
}

/** Leaves the last three to five. Older ones go in batches, because each drop ends the provider's cached prefix. */
export function withRecentImages(run: RunState): Turn[] {
  const { turns } = run;
  const shownIn = ({ results, shown, droppedImages = 0 }: Turn): number =>
    shown ? 0 : results.flatMap(({ images = [] }) => images).length - droppedImages;
  const count = shownTurns(turns).reduce((sum, turn) => sum + shownIn(turn), 0);
  let toDrop = (Math.floor(count / IMAGES_IN_BATCH) - 1) * IMAGES_IN_BATCH;
  if (toDrop <= 0) return turns;
  const fewer = withShown(turns, (turn) => {
    const dropped = Math.min(toDrop, shownIn(turn));
    toDrop -= dropped;
    return dropped > 0 ? { ...turn, droppedImages: (turn.droppedImages ?? 0) + dropped } : turn;
  });
  return withoutBoundReasoning(run, fewer);
}

/**
 * Anthropic's newer models refuse a thinking block once anything before it has changed, so whatever changes the
 * prefix takes those blocks out. Other providers' signatures cover only their own part, and must stay with their calls.
 */
export function withoutBoundReasoning(run: RunState, turns: Turn[]): Turn[] {
  if (CLAUDE_3_OR_4.test(modelOf(run)?.id ?? "")) return turns;
  const isBound = (part: ReplyPart): boolean => part.type === "reasoning" && part.providerData?.anthropic !== undefined;
  return withShown(turns, (turn) => {
    const { reply } = turn;
    if (!reply.parts.some(isBound)) return turn;
    return { ...turn, reply: { ...reply, parts: reply.parts.filter((part) => !isBound(part)) }, lostReasoning: true };
  });
}

/** Changes the turns that are still shown. One that stays the same object keeps its compiled words. */
function withShown(turns: Turn[], change: (turn: Turn, index: number) => Turn): Turn[] {
  const dropped = droppedCount(turns);
  return turns.map((turn, index) => (index < dropped ? turn : change(turn, index)));
}
