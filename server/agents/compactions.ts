import { compileContext } from "@/server/context/compile";
import type { Message } from "@/server/models/model";
import { compacted } from "@/server/run/fold-recovery";
import type { Compaction } from "@/server/run/recovery";
import type { RunState } from "@/server/run/state";

const RECENT_TURNS = 3;
/** Roughly what an image costs, in characters of text. */
const IMAGE_CHARACTERS = 6000;

/** The ways to make the conversation smaller, mildest first, each with the size that it leaves. */
export function compactionsOf(run: RunState): { compaction: Compaction; size: number }[] {
  const count = run.turns.length;
  const gone = run.turns.filter(({ shown }) => shown === "dropped").length;
  const old = Math.max(0, count - RECENT_TURNS);
  const allButLast = Math.max(0, count - 1);
  return [
    { shortened: old, dropped: gone },
    { shortened: allButLast, dropped: gone },
    { shortened: allButLast, dropped: Math.min(allButLast, gone + Math.ceil((count - gone) / 2)) },
    { shortened: allButLast, dropped: allButLast },
    { shortened: count, dropped: allButLast },
    { shortened: count, dropped: count },
  ].map((compaction) => ({
    compaction,
    size: sizeOf(compileContext({ ...run, turns: compacted(run.turns, compaction) }).messages),
  }));
}

/** In characters. */
export function sizeOf(messages: Message[]): number {
  return messages.reduce((size, message) => {
    const images = message.role === "tool" ? message.results.flatMap((result) => result.images ?? []) : [];
    return size + JSON.stringify(message).length + images.length * IMAGE_CHARACTERS;
  }, 0);
}
