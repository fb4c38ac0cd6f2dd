import type { Reservation } from "@/server/run/spend";
import type { ModelReply, ReplyPart } from "@/server/run/values";
import type { Message, ModelRequest, Tariff } from "./model";
import type { Price } from "./prices";

/** What providers put around a request and around each piece of it, such as their own instructions on tools. */
export const TOKENS_PER_REQUEST = 600;
const TOKENS_PER_PIECE = 40;
export const TOKENS_PER_IMAGE = 5000;
/** How many more tokens another model's tokeniser may make of the same text. */
const OTHER_TOKENISER = 2;

export const USEFUL_REPLY_TOKENS = 500;
const AMPLE_REPLY_TOKENS = 8000;

/** The last reply in a request's conversation, with the reservation that it settled. */
export interface LastExchange {
  reply: ModelReply;
  reservation?: Reservation | undefined;
}

/** What a request can cost at most, for any output limit from `leastTokens` to `mostTokens`. */
export interface Quote extends Pick<Reservation, "model" | "inputTokens" | "preambleTokens"> {
  inputUsd: number;
  usdPerOutputToken: number;
  leastTokens: number;
  mostTokens: number;
}

export function quoteFor(tariff: Tariff, price: Price, request: ModelRequest, last: LastExchange | undefined): Quote {
  const preambleTokens = preambleOf(request);
  const inputTokens = inputOf(tariff.model, request, preambleTokens, last);
  const mostTokens = Math.min(tariff.outputLimit, request.maxOutputTokens ?? Infinity);
  // A reply that was cut off would be cut off again at the same limit.
  const cutAt = last?.reply.ending === "cut_off" ? last.reply.usage.outputTokens : 0;
  return {
    model: tariff.model,
    inputTokens,
    preambleTokens,
    ...ratesAt(price, inputTokens, mostTokens),
    leastTokens: Math.min(mostTokens, Math.max(USEFUL_REPLY_TOKENS, 2 * cutAt)),
    mostTokens,
  };
}

export function ratesAt(
  price: Price,
  inputTokens: number,
  mostTokens: number,
): Pick<Quote, "inputUsd" | "usdPerOutputToken"> {
  const cost = (tokens: Partial<Parameters<Price>[0]>): number =>
    price({ inputTokens, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0, ...tokens }) ?? 0;
  // The price picks the long-context tier by the input, for the output too.
  const uncachedUsd = cost({});
  return {
    inputUsd: Math.max(uncachedUsd, cost({ cacheWriteTokens: inputTokens }), cost({ cacheReadTokens: inputTokens })),
    usdPerOutputToken: (cost({ outputTokens: mostTokens }) - uncachedUsd) / mostTokens,
  };
}

/** A reservation of at most `leftUsd`, or undefined when not even a useful reply fits. */
export function reservationWithin(quote: Quote, leftUsd: number): Reservation | undefined {
  const { model, inputTokens, preambleTokens, inputUsd, usdPerOutputToken, leastTokens, mostTokens } = quote;
  if (leftUsd < inputUsd) return undefined;
  const affordable = usdPerOutputToken > 0 ? Math.floor((leftUsd - inputUsd) / usdPerOutputToken) : Infinity;
  if (affordable < leastTokens) return undefined;
  // While there is plenty, half is kept back: for a retry if this reply is lost, and for other runs under the same cap.
  const share = Math.max(Math.floor(affordable / 2), AMPLE_REPLY_TOKENS, leastTokens);
  const outputTokens = Math.min(mostTokens, affordable, share);
  const usd = Math.min(leftUsd, inputUsd + outputTokens * usdPerOutputToken);
  return { usd, model, inputTokens, preambleTokens, outputTokens };
}

/** Reads only the messages since the last reply, because its usage has counted the rest. */
function inputOf(model: string, { messages }: ModelRequest, preamble: number, last: LastExchange | undefined): number {
  const replyAt = messages.findLastIndex(({ role }) => role === "assistant");
  const reply = messages[replyAt];
  if (!last?.reservation || reply?.role !== "assistant" || reply.parts !== last.reply.parts) {
    return preamble + sum(messages.slice(1), tokensOf);
  }
  const { inputTokens, outputTokens } = last.reply.usage;
  const counted = inputTokens * (last.reservation.model === model ? 1 : OTHER_TOKENISER);
  const grown = Math.max(0, preamble - last.reservation.preambleTokens);
  // Hidden reasoning goes back too, and only the usage knows its size.
  return counted + grown + Math.max(outputTokens, tokensOf(reply)) + sum(messages.slice(replyAt + 1), tokensOf);
}

/** Prompts and schemas are prose and JSON, at three or four bytes a token, so two is safe. */
function preambleOf({ system, tools, messages: [brief] }: ModelRequest): number {
  const fixed = Math.ceil(Buffer.byteLength(system + JSON.stringify(tools)) / 2);
  return TOKENS_PER_REQUEST + fixed + (brief ? tokensOf(brief) : 0);
}

function tokensOf(message: Message): number {
  switch (message.role) {
    case "user":
      return tokensIn(message.text);
    case "assistant":
      return sum(message.parts, (part) => tokensIn(textIn(part)));
    case "tool":
      return sum(message.results, ({ output, images = [] }) => tokensIn(output) + images.length * TOKENS_PER_IMAGE);
  }
}

function textIn(part: ReplyPart): string {
  return part.type === "call" ? `${part.name}${JSON.stringify(part.args)}` : part.text;
}

/** A conversation may hold anything, and no token is shorter than a byte. */
function tokensIn(text: string): number {
  return TOKENS_PER_PIECE + Buffer.byteLength(text);
}

function sum<Item>(items: Item[], amountOf: (item: Item) => number): number {
  return items.reduce((total, item) => total + amountOf(item), 0);
}
