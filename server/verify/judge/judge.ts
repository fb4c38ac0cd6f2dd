import { setTimeout as pause } from "node:timers/promises";
import { paidReply, type PaidResult, type Unaffordable } from "@/server/agents/paid-reply";
import type { Journal } from "@/server/journal/journal";
import type { Recorder } from "@/server/journal/lease";
import type { LastExchange } from "@/server/models/allowance";
import type { Message, Model } from "@/server/models/model";
import { budgetStop } from "@/server/run/stops";
import type { ModelReply } from "@/server/run/values";
import type { SnapshotStore } from "@/server/workspace/store";
import { Exhibits } from "./exhibits";
import { Hearing } from "./hearing";
import { JUDGE_PROMPT } from "./prompt";
import { judgedSentencesOf } from "./sentences";
import { JUDGE_TOOLS } from "./tools";

/** In one verification. */
export const MAX_JUDGE_TURNS = 20;
export const JUDGE_FAILED = "The judge's model failed.";
const MAX_RETRIES = 3;
const FIRST_BACK_OFF_MS = 1000;
/** The judge holds a worker while it waits. */
const MAX_BACK_OFF_MS = 20_000;

interface JudgeInput {
  recorder: Recorder;
  journal: Journal;
  model: Model;
  store: SnapshotStore;
  signal: AbortSignal;
}

/**
 * Records one ruling for each sentence of the verification under way. One that the judge does not settle is `undecided`,
 * unless the run has to wait at a cap.
 */
export async function judgeSentences(input: JudgeInput): Promise<void> {
  const { recorder, store } = input;
  const { contract, verifying, judge, effects } = recorder.run;
  if (!verifying || !judge) throw new Error("A judge rules only during a verification of a run that has one.");
  const sentences = judgedSentencesOf(contract);
  if (sentences.length === 0) return;

  const by = { kind: "judge", name: judge.id, scripted: judge.scripted } as const;
  const hearing = new Hearing(await Exhibits.of(store, verifying, effects), sentences, (finding) =>
    recorder.record({ type: "sentence.ruled", ruling: { ...finding, by } }),
  );
  const cause = await converse(input, hearing);
  if (cause && !recorder.run.cap) hearing.close(cause);
}

/** Resolves with the cause when it ends with sentences still open. */
async function converse(input: JudgeInput, hearing: Hearing): Promise<string | undefined> {
  const { recorder, signal } = input;
  const { contract, parameters } = recorder.run;
  const messages: Message[] = [{ role: "user", text: await hearing.opening(contract.objective, parameters) }];
  const journalled = recorder.run.judgeReplies.values();
  let last: LastExchange | undefined;
  for (let turnsLeft = MAX_JUDGE_TURNS - 1; turnsLeft >= 0; turnsLeft--) {
    const reply: ModelReply | undefined = journalled.next().value;
    const result: PaidResult | Unaffordable = reply
      ? { ok: true, reply, durationMs: 0, reservation: undefined }
      : await ask(input, messages, last);
    if (result === "cap") return "The project's cap is met.";
    if (result === "usd") return budgetStop(recorder.run, "usd").detail;
    if (!result.ok) return `${JUDGE_FAILED} ${result.failure.message}`;
    last = result;
    const { parts, ending } = result.reply;
    if (ending === "refused") return "The judge's model refused to answer.";

    const results = [];
    for (const call of parts.filter((part) => part.type === "call")) {
      signal.throwIfAborted();
      results.push({ callId: call.id, name: call.name, ...(await hearing.answer(call)) });
    }
    if (hearing.open.length === 0) return undefined;
    if (parts.length > 0) messages.push({ role: "assistant", parts });
    if (results.length > 0) messages.push({ role: "tool", results });
    if (results.length === 0 || turnsLeft <= 2) {
      const text = `Only a call of \`rule\` counts. Still open: ${hearing.open.join(", ")}. Replies left: ${turnsLeft}.`;
      messages.push({ role: "user", text });
    }
  }
  return `The judge gave no valid ruling in ${MAX_JUDGE_TURNS} turns.`;
}

async function ask(
  input: JudgeInput,
  messages: Message[],
  last: LastExchange | undefined,
): Promise<PaidResult | Unaffordable> {
  const { recorder, model, signal } = input;
  const request = {
    turn: recorder.run.judgeTurns + 1,
    system: JUDGE_PROMPT,
    messages: [...messages],
    tools: JUDGE_TOOLS,
  };
  for (let retries = 0; ; retries++) {
    const result = await paidReply(input, model, { request, last }, signal);
    if (typeof result === "string") return result;
    if (result.ok) {
      recorder.record({ type: "judge.replied", reply: result.reply, durationMs: result.durationMs });
      return result;
    }
    const { retryable, retryAfterMs = FIRST_BACK_OFF_MS * 2 ** retries } = result.failure;
    if (!retryable || retries >= MAX_RETRIES) return result;
    // The timer rejects with an error of its own; the caller gets the reason it gave.
    await pause(Math.min(retryAfterMs, MAX_BACK_OFF_MS), undefined, { signal }).catch(() => signal.throwIfAborted());
  }
}
