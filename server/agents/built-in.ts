import { sha256 } from "@/server/base/digest";
import { compileContext, SYSTEM_PROMPT } from "@/server/context/compile";
import { loadImages } from "@/server/context/images";
import { BUILT_IN_DESCRIPTIONS, offeredTo } from "@/server/gateway/registry";
import type { Workplace } from "@/server/gateway/tool";
import type { Model } from "@/server/models/model";
import type { ModelFailure } from "@/server/run/values";
import { paidReply } from "./paid-reply";

/** Changes whenever the prompt or a tool's description does. */
export const HARNESS_VERSION: string = `built-in-${sha256(JSON.stringify([SYSTEM_PROMPT, BUILT_IN_DESCRIPTIONS])).slice(0, 12)}`;

const MAX_RETRIES = 5;
const FIRST_BACK_OFF_MS = 1000;
const MAX_BACK_OFF_MS = 10 * 60_000;

/** One turn of the built-in agent. Its calls are only journalled here; the gateway makes them. */
export async function takeTurn(
  { recorder, settings, journal }: Pick<Workplace, "recorder" | "settings" | "journal">,
  model: Model,
  turn: number,
  signal: AbortSignal,
): Promise<void> {
  const context = compileContext(recorder.run);
  const images = recorder.run.hasImages ? await loadImages(context.messages, journal.blobs) : undefined;
  const request = { turn, ...context, images, tools: offeredTo(recorder.run, settings) };
  const result = await paidReply({ recorder, journal }, model, { request, last: recorder.run.turns.at(-1) }, signal);
  if (result === "cap") return;
  if (result === "usd") return recorder.record({ type: "budget.exhausted", budget: "usd" });
  if (result.ok) {
    recorder.record({ type: "model.replied", turn, reply: result.reply, durationMs: result.durationMs });
  } else {
    const { failure } = result;
    recorder.record({ type: "model.failed", failure, retryAt: retryTime(failure, recorder.run.modelFailures) });
  }
}

function retryTime(failure: ModelFailure, failuresBefore: number): string | undefined {
  if (!failure.retryable || failuresBefore >= MAX_RETRIES) return undefined;
  // The jitter keeps runs that failed together from coming back together.
  const backOffMs = FIRST_BACK_OFF_MS * 2 ** failuresBefore * (0.5 + Math.random() / 2);
  return new Date(Date.now() + Math.min(failure.retryAfterMs ?? backOffMs, MAX_BACK_OFF_MS)).toISOString();
}
