import { tokensIn } from "@/server/context/budget";
import { waysToCompact } from "@/server/context/compactions";
import { compileContext } from "@/server/context/compile";
import type { ToolDescription } from "@/server/models/model";
import { formatDuration } from "@/server/receipt/figures";
import type { EventOf } from "@/server/run/events";
import { recoveryOf } from "@/server/run/recovery";
import type { RunState } from "@/server/run/state";
import type { ModelFailure } from "@/server/run/values";

const MAX_RETRIES = 5;
export const MAX_COMPACTIONS = 4;
const FIRST_BACK_OFF_MS = 1000;
const MAX_BACK_OFF_MS = 10 * 60_000;
/** The provider does not say by how much a request is too long, so each try takes off a good part. */
const WORTH_A_TRY = 0.7;

type Response = Pick<EventOf<"model.failed">, "recovery" | "changed" | "retryAt" | "compaction">;

/** What to do about a failed model request. `chance` lies between 0 and 1. */
export function respondTo(
  run: RunState,
  failure: ModelFailure,
  now: number,
  chance: number,
  tools: ToolDescription[] = [],
): Response {
  if (failure.kind === "too_long") return compact(run, tools);
  const { kind: cause } = failure;
  if (cause !== "rate_limit" && cause !== "unavailable") return { recovery: recoveryOf("model_error") };

  const isSpent = !failure.retryable || run.modelFailures >= MAX_RETRIES;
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
function compact(run: RunState, tools: ToolDescription[]): Response {
  const { bytes, budget, start } = compileContext(run, tools);
  const refusedTokens = tokensIn(bytes, budget);
  const easyBytes = start.uncutBytes + (bytes - start.uncutBytes) * WORTH_A_TRY;
  const ways = [...waysToCompact(run, tools, { easyBytes, refusedTokens })];
  const isLastTry = run.recovery.compactions === MAX_COMPACTIONS - 1;
  const { compaction, context } =
    ways.find((way) => !isLastTry && way.context.bytes <= easyBytes) ??
    ways.reduce((least, way) => (way.context.bytes < least.context.bytes ? way : least));
  if (context.bytes >= bytes || run.recovery.compactions >= MAX_COMPACTIONS) {
    return { recovery: recoveryOf("context_too_long", "stop") };
  }
  const detail = `from about ${refusedTokens.toLocaleString("en")} to ${tokensIn(context.bytes, budget).toLocaleString("en")} tokens`;
  return { recovery: recoveryOf("context_too_long"), changed: [{ condition: "context", detail }], compaction };
}
