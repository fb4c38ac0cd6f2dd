import { compileContext } from "@/server/context/compile";
import { formatDuration } from "@/server/receipt/figures";
import type { EventOf } from "@/server/run/events";
import { compacted } from "@/server/run/fold-recovery";
import { recoveryOf, type Compaction } from "@/server/run/recovery";
import type { RunState } from "@/server/run/state";
import type { ModelFailure } from "@/server/run/values";

export const MAX_RETRIES = 5;
export const MAX_COMPACTIONS = 4;
const FIRST_BACK_OFF_MS = 1000;
const MAX_BACK_OFF_MS = 10 * 60_000;
const RECENT_TURNS = 3;
/** The provider does not say by how much a request is too long, so each try takes off a good part. */
const WORTH_A_TRY = 0.7;
/** Roughly what an image costs, in characters of text. */
const IMAGE_CHARACTERS = 6000;

type Response = Pick<EventOf<"model.failed">, "recovery" | "changed" | "retryAt" | "compaction">;

/** What to do about a failed model request. `chance` lies between 0 and 1. */
export function respondTo(run: RunState, failure: ModelFailure, now: number, chance: number): Response {
  if (failure.kind === "too_long") return compact(run);
  if (!failure.retryable) return { recovery: recoveryOf("model_error") };

  const cause = failure.kind === "rate_limit" ? "rate_limit" : "unavailable";
  const isSpent = run.modelFailures >= MAX_RETRIES;
  const fallback = run.recovery.fallbackFrom === undefined ? run.fallback : undefined;
  if (fallback && (isSpent || (failure.retryAfterMs ?? 0) > MAX_BACK_OFF_MS)) {
    return { recovery: recoveryOf(cause, "fall_back"), changed: [{ condition: "model", detail: fallback.id }] };
  }
  if (isSpent) return { recovery: recoveryOf(cause, "stop") };

  // The jitter keeps runs that failed together from coming back together.
  const backOffMs = FIRST_BACK_OFF_MS * 2 ** run.modelFailures * (0.5 + chance / 2);
  const waitMs = Math.min(failure.retryAfterMs ?? backOffMs, MAX_BACK_OFF_MS);
  const detail = `${formatDuration(waitMs)} later${waitMs === failure.retryAfterMs ? ", as the provider asked" : ""}`;
  return {
    recovery: recoveryOf(cause),
    changed: [{ condition: "time", detail }],
    retryAt: new Date(now + waitMs).toISOString(),
  };
}

/** The mildest compaction that is worth a try, or else the one that takes off most. */
function compact(run: RunState): Response {
  const count = run.turns.length;
  const gone = run.turns.filter(({ shown }) => shown === "dropped").length;
  const old = Math.max(0, count - RECENT_TURNS);
  const allButLast = Math.max(0, count - 1);
  const mildestFirst: Compaction[] = [
    { shortened: old, dropped: gone },
    { shortened: allButLast, dropped: gone },
    { shortened: allButLast, dropped: Math.min(allButLast, gone + Math.ceil((count - gone) / 2)) },
    { shortened: allButLast, dropped: allButLast },
    { shortened: count, dropped: allButLast },
    { shortened: count, dropped: count },
  ];
  const before = sizeOf(run);
  const sized = mildestFirst.map((compaction) => ({
    compaction,
    size: sizeOf({ ...run, turns: compacted(run.turns, compaction) }),
  }));
  const isLastTry = run.recovery.compactions === MAX_COMPACTIONS - 1;
  const chosen =
    sized.find(({ size }) => !isLastTry && size <= before * WORTH_A_TRY) ??
    sized.reduce((least, each) => (each.size < least.size ? each : least));
  if (chosen.size >= before || run.recovery.compactions >= MAX_COMPACTIONS) {
    return { recovery: recoveryOf("context_too_long", "stop") };
  }
  const detail = `from ${before.toLocaleString("en")} to ${chosen.size.toLocaleString("en")} characters`;
  return {
    recovery: recoveryOf("context_too_long"),
    changed: [{ condition: "context", detail }],
    compaction: chosen.compaction,
  };
}

function sizeOf(run: RunState): number {
  return compileContext(run).messages.reduce((size, message) => {
    const images = message.role === "tool" ? message.results.flatMap((result) => result.images ?? []) : [];
    return size + JSON.stringify(message).length + images.length * IMAGE_CHARACTERS;
  }, 0);
}
