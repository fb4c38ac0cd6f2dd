import type { RunState } from "@/server/run/state";
import { modelOf } from "@/server/run/turns";
import type { ModelFacts } from "@/server/run/values";

/** For a model that the price list does not know. If its window is smaller, its refusals teach Belay so. */
const ASSUMED_WINDOW = 128_000;
/** One refusal of a small request must not starve the rest of the run. */
const LEAST_LEARNT_WINDOW = 8192;
const COMPACT_ABOVE = 0.8;
const MAX_REPLY_TOKENS = 8192;
const REPLY_SHARE = 1 / 8;
/** On the safe side for code, until the provider has counted a request. */
const FIRST_TOKENS_PER_BYTE = 1 / 3;

/** A window, and what it means for a request's size. */
export interface Budget {
  window: number;
  /** Kept free for the reply. */
  replyTokens: number;
  tokensPerByte: number;
  /** A larger request is compacted first. */
  easyBytes: number;
  /** A larger request is never sent. */
  mostBytes: number;
}

export function windowOf(run: RunState): number {
  return Math.min(statedWindow(run), Math.max(LEAST_LEARNT_WINDOW, run.context.refusedTokens ?? Infinity));
}

export function statedWindow(run: RunState): number {
  return run.contract.agent.contextTokens ?? windowOfModel(modelOf(run));
}

export function windowOfModel(model: ModelFacts | undefined): number {
  return model?.window ?? ASSUMED_WINDOW;
}

export function budgetOf({ context }: RunState, window: number): Budget {
  const { tokensPerByte = FIRST_TOKENS_PER_BYTE } = context;
  const replyTokens = Math.min(MAX_REPLY_TOKENS, Math.floor(window * REPLY_SHARE));
  return {
    window,
    replyTokens,
    tokensPerByte,
    easyBytes: Math.floor((window * COMPACT_ABOVE) / tokensPerByte),
    mostBytes: Math.floor((window - replyTokens) / tokensPerByte),
  };
}

export function tokensIn(bytes: number, { tokensPerByte }: Budget): number {
  return Math.ceil(bytes * tokensPerByte);
}

/** As it is sent: in UTF-8, with JSON's escapes. */
export function bytesOf(text: string): number {
  return text === "" ? 0 : Buffer.byteLength(JSON.stringify(text));
}
