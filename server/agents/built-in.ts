import { sha256 } from "@/server/base/digest";
import { compileContext, SYSTEM_PROMPT } from "@/server/context/compile";
import { loadImages } from "@/server/context/images";
import { BUILT_IN_DESCRIPTIONS, offeredTo } from "@/server/gateway/registry";
import type { Workplace } from "@/server/gateway/tool";
import type { Model } from "@/server/models/model";
import { keepWithinContext } from "./context-limit";
import { respondTo } from "./model-recovery";
import { paidReply } from "./paid-reply";

/** Changes whenever the prompt or a tool's description does. */
export const HARNESS_VERSION: string = `built-in-${sha256(JSON.stringify([SYSTEM_PROMPT, BUILT_IN_DESCRIPTIONS])).slice(0, 12)}`;

/** One turn of the built-in agent. Its calls are only journalled here; the gateway makes them. */
export async function takeTurn(
  { recorder, settings, journal }: Pick<Workplace, "recorder" | "settings" | "journal">,
  model: Model,
  turn: number,
  signal: AbortSignal,
): Promise<void> {
  const tools = offeredTo(recorder.run, settings);
  const limiting = keepWithinContext(recorder.run, tools);
  if (limiting) recorder.record(limiting);
  if (recorder.run.stop) return;
  const context = compileContext(recorder.run);
  const images = recorder.run.hasImages ? await loadImages(context.messages, journal.blobs) : undefined;
  const request = { turn, ...context, images, tools };
  const result = await paidReply({ recorder, journal }, model, { request, last: recorder.run.turns.at(-1) }, signal);
  if (result === "cap") return;
  if (result === "usd") return recorder.record({ type: "budget.exhausted", budget: "usd" });
  if (result.ok) {
    recorder.record({ type: "model.replied", turn, reply: result.reply, durationMs: result.durationMs });
  } else {
    const { failure } = result;
    recorder.record({ type: "model.failed", failure, ...respondTo(recorder.run, failure, Date.now(), Math.random()) });
  }
}
