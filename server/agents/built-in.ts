import { sha256 } from "@/server/base/digest";
import { compileContext, type Context } from "@/server/context/compile";
import { loadImages } from "@/server/context/images";
import { toolsThatFit } from "@/server/context/small-window";
import { SYSTEM_PROMPT } from "@/server/context/system-prompt";
import { BUILT_IN_DESCRIPTIONS, offeredTo } from "@/server/gateway/registry";
import type { Model } from "@/server/models/model";
import type { RequestMark } from "@/server/run/context-events";
import type { RunState } from "@/server/run/state";
import { keepWithinContext, replyRoom } from "./context-limit";
import { respondTo } from "./model-recovery";
import { paidReply } from "./paid-reply";
import { withSummary, type Asker } from "./summariser";

/** Changes whenever the prompt or a tool's description does. */
export const HARNESS_VERSION: string = `built-in-${sha256(JSON.stringify([SYSTEM_PROMPT, BUILT_IN_DESCRIPTIONS])).slice(0, 12)}`;

/** One turn of the built-in agent. Its calls are only journalled here; the gateway makes them. */
export async function takeTurn(asker: Asker, model: Model, turn: number, signal: AbortSignal): Promise<void> {
  const { recorder, settings, journal } = asker;
  const tools = toolsThatFit(recorder.run, offeredTo(recorder.run, settings));
  let context = compileContext(recorder.run, tools);
  const limiting = keepWithinContext(recorder.run, context);
  if (limiting?.type === "model.failed") return recorder.record(limiting);
  if (limiting) {
    const compacted = await withSummary(asker, { model, tools }, limiting, signal);
    if (compacted === "cap") return;
    recorder.record(compacted);
    context = compileContext(recorder.run, tools);
  }
  const { system, messages } = context;
  const images = recorder.run.hasImages ? await loadImages(messages, journal.blobs) : undefined;
  const room = replyRoom(context);
  const maxOutputTokens = room < (model.tariff?.outputLimit ?? 0) ? room : undefined;
  const request = { turn, system, messages, images, tools, maxOutputTokens };
  const result = await paidReply({ recorder, journal }, model, { request, last: recorder.run.turns.at(-1) }, signal);
  if (result === "cap") return;
  if (result === "usd") return recorder.record({ type: "budget.exhausted", budget: "usd" });
  if (result.ok) {
    recorder.record({
      type: "model.replied",
      turn,
      reply: result.reply,
      durationMs: result.durationMs,
      request: markOf(recorder.run, context),
    });
  } else {
    const { failure } = result;
    recorder.record({
      type: "model.failed",
      failure,
      ...respondTo(recorder.run, failure, Date.now(), Math.random(), tools),
    });
  }
}

function markOf(run: RunState, { digest, bytes, start }: Context): RequestMark {
  const tools = start.tools.map(({ name }) => name);
  return { digest, bytes, ...(tools.join() !== run.context.toolNames?.join() && { tools }) };
}
