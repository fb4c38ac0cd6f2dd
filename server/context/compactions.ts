import type { ToolDescription } from "@/server/models/model";
import type { Compaction } from "@/server/run/context-events";
import type { RunState } from "@/server/run/state";
import { droppedCount, withCompaction } from "@/server/run/turns";
import { blockOf, compileContext, type Context } from "./compile";

/** Of the room for turns. Each compaction costs the provider's cache and a summary, so it makes room for many. */
const KEPT_SHARE = 0.35;
const RESULT_BYTES = [16_000, 8000, 4000, 2000, 500];

export interface Way {
  compaction: Compaction;
  /** The request that it leaves, with a digest where a summary may come. */
  context: Context;
}

/**
 * The ways to make a request smaller, mildest first. A turn stays whole or goes whole, so no call is parted from its
 * result and no signed reply is edited. The agent has not read the last turn's results yet, so they are spared longest.
 */
export function* waysToCompact(
  run: RunState,
  tools: ToolDescription[],
  { easyBytes, refusedTokens }: { easyBytes: number; refusedTokens?: number | undefined },
): Generator<Way> {
  const way = (asked: Compaction): Way => {
    const compaction = { ...asked, refusedTokens };
    return { compaction, context: compileContext({ ...run, ...withCompaction(run, compaction) }, tools) };
  };
  const dropping = (dropped: number): Compaction => ({ shortened: dropped, dropped });
  const count = run.turns.length;
  const gone = droppedCount(run.turns);
  const allButLast = Math.max(gone, count - 1);

  const bare = way(dropping(count));
  const { summaryRoom, room } = bare.context.start.opening;
  let left = (easyBytes - bare.context.bytes - summaryRoom) * KEPT_SHARE;
  const tooMany = run.turns.findLastIndex((turn, index) => index < gone || (left -= blockOf(turn).bytes) < 0) + 1;
  if (tooMany < allButLast) yield way(dropping(tooMany));
  yield way(dropping(allButLast));
  if (gone < count) {
    const shortest = run.turns.at(-1)?.resultBytes ?? Infinity;
    for (const resultBytes of RESULT_BYTES.filter((bytes) => bytes < shortest)) {
      yield way({ shortened: count, dropped: allButLast, resultBytes });
    }
    yield bare;
  }
  const briefBytes = Math.min(room, bare.context.bytes);
  for (const share of [1 / 2, 1 / 8, 0]) yield way({ ...dropping(count), briefRoom: Math.floor(briefBytes * share) });
}
