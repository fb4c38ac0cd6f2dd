import { boundText } from "@/server/base/bounded-text";
import { BelayError } from "@/server/base/errors";
import { budgetOf, tokensIn, windowOf, windowOfModel } from "@/server/context/budget";
import { compileContext } from "@/server/context/compile";
import { summaryRequest } from "@/server/context/summary-request";
import { DIGEST } from "@/server/contract/agent";
import type { Workplace } from "@/server/gateway/tool";
import type { Model, ToolDescription } from "@/server/models/model";
import { openModel } from "@/server/models/open";
import { textOf } from "@/server/run/calls";
import type { Compacted } from "@/server/run/context-events";
import { compacted } from "@/server/run/fold-context";
import type { RunState } from "@/server/run/state";
import { droppedCount, modelOf } from "@/server/run/turns";
import type { ModelFacts } from "@/server/run/values";
import { paidReply } from "./paid-reply";

/** Less room than this is not worth a request. */
const LEAST_SUMMARY_BYTES = 800;
/** For the heading and the words around a summary. */
const FRAME_BYTES = 400;

export type Asker = Pick<Workplace, "recorder" | "settings" | "journal">;

/**
 * The compaction with a model's summary of the turns that it leaves out. Without one, the compiler puts a digest in
 * their place, so any failure is only a warning. With "cap", the journal already says that the run waits.
 */
export async function withSummary(
  asker: Asker,
  agent: { model: Model; tools: ToolDescription[] },
  planned: Compacted,
  signal: AbortSignal,
): Promise<Compacted | "cap"> {
  const { run } = asker.recorder;
  const facts = summariserOf(run);
  const contextAfter = (event: Compacted): ReturnType<typeof compileContext> =>
    compileContext({ ...run, ...compacted(run, event) }, agent.tools);
  const { summaryRoom } = contextAfter(planned).start.opening;
  const { dropped } = planned.compaction;
  if (!facts || dropped <= droppedCount(run.turns) || summaryRoom < LEAST_SUMMARY_BYTES) return planned;

  const failed = (cause: string, event = planned): Compacted => {
    const message = `${facts.id} gave no summary, so a digest of calls stands for the earlier turns. ${cause}`;
    return { ...event, warning: { name: "summariser_failed", message } };
  };
  const ownWindow = Math.min(windowOfModel(run.summariser), run.contract.agent.contextTokens ?? Infinity);
  const budget = budgetOf(run, run.summariser ? ownWindow : windowOf(run));
  const request = summaryRequest(run, dropped, { inputBytes: budget.easyBytes, bytes: summaryRoom - FRAME_BYTES });
  let result;
  try {
    const model = run.summariser ? await openModel(facts, { ...asker, blobs: asker.journal.blobs }) : agent.model;
    const maxOutputTokens = Math.min(budget.replyTokens, model.tariff?.outputLimit ?? Infinity);
    result = await paidReply(asker, model, { request: { ...request, maxOutputTokens }, last: undefined }, signal);
  } catch (error) {
    // Such as a worker that lacks its key. Once money is reserved, the fault is not the summariser's.
    if (!(error instanceof BelayError) || asker.recorder.run.reservation) throw error;
    return failed(error.message);
  }
  if (result === "cap") return result;
  if (result === "usd") return failed("The budget has no room for its request.");
  if (!result.ok) return failed(result.failure.message);

  const paid = { ...planned, usage: result.reply.usage };
  const text = boundText(textOf(result.reply).trim(), summaryRoom);
  if (text === "" || result.reply.ending === "refused") return failed("Its reply was empty or refused.", paid);
  const event = { ...paid, summary: { text, by: facts.id, isUntrusted: run.untrustedTools.length > 0 } };
  const after = contextAfter(event);
  if (after.bytes > after.budget.mostBytes) return failed("The window has no room for it.", paid);
  return { ...event, toTokens: tokensIn(after.bytes, after.budget) };
}

function summariserOf(run: RunState): ModelFacts | undefined {
  const facts = run.summariser ?? modelOf(run);
  return run.contract.agent.summariser === DIGEST || facts?.scripted ? undefined : facts;
}
