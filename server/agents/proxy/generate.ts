import { findPrice } from "@/server/models/prices";
import { countedUsage, tokensIn } from "@/server/models/usage";
import type { ModelFailure } from "@/server/run/values";
import type { Desk } from "../outside/desk";
import { dearestPrice, quoteOf } from "./bid";
import { forward, type Passage } from "./forward";
import { bytesOf, type InputGauge } from "./input-gauge";
import { text, type Fields } from "./json";
import type { Meter } from "./meter";
import type { Format } from "./operations";
import { outputLimitOf } from "./output-limit";
import { Refusal } from "./refusal";
import { ReplyReader } from "./reply-reader";
import type { RequestBody } from "./request-body";

/** Their reasoning is billed and not shown, so no estimate from the reply's text can be trusted. */
const HIDES_REASONING = /^openai\/(?!gpt-[34]|chatgpt)/;

/** What the requests of one process share. */
export interface Booth {
  desk: Desk;
  meter: Meter;
  gauge: InputGauge;
}

/** One metered request: reserve, send, relay, settle. */
export async function generate(booth: Booth, passage: Passage, format: Format, body: RequestBody): Promise<void> {
  const { desk, meter, gauge } = booth;
  const { settings } = desk.supplies;
  const { endpoint, operation, onPlan, signal } = passage;
  const input = gauge.measure(endpoint.id, body.json);
  if (!input) {
    throw new Refusal("refused", '"previous_response_id" names no reply to this process. Send the whole conversation.');
  }
  const tier = dearerTier(body.json);
  const price = tier ? undefined : await findPrice(endpoint, settings);
  const limit = outputLimitOf(format, endpoint.provider, body.json);
  const isFixed = operation.path.startsWith("/responses/compact");
  const dearest = price && format === "messages" ? dearestPrice(price, body.json) : price;
  const inputTokens = gauge.mostTokens(input);
  const quote = dearest && quoteOf({ endpoint, price: dearest, inputTokens, limit, isFixed, onPlan }, settings);
  const model = tier ? `${endpoint.id} (${tier})` : endpoint.id;
  const { requestId, loweredTo } = await meter.admit({ model, quote }, signal);

  const began = performance.now();
  const reader = new ReplyReader(format);
  const bytes = loweredTo === undefined ? body.bytes : Buffer.from(JSON.stringify(limit.loweredTo(loweredTo)));
  const { seen, explain, finish } = await forward(passage, bytes, (chunk) => reader.feed(chunk));
  const tally = reader.end();
  const status = seen?.status ?? 0;
  const fault = tally.ending && status < 300 ? undefined : explain(tally.error);

  if (fault && (status >= 300 || tally.isEmpty)) {
    meter.settle({ type: "proxy.failed", requestId, model, ...fault });
  } else {
    const guess = { inputTokens: input.carried + tokensIn(bytesOf(input)), outputTokens: tokensIn(tally.characters) };
    const usage = countedUsage(tally.tokens, () => guess, price);
    gauge.learn(input, usage, tally.responseId);
    meter.settle({
      type: "proxy.replied",
      requestId,
      model,
      reply: {
        parts: tally.parts(),
        ending: tally.ending ?? "cut_off",
        usage: fault ? { ...usage, estimated: true } : usage,
      },
      onPlan: onPlan || undefined,
      durationMs: Math.round(performance.now() - began),
      broken: fault?.failure.message,
      mayCostMore: fault !== undefined || (usage.estimated && HIDES_REASONING.test(model)) || undefined,
    });
  }
  if (fault && endsRun(desk, model, fault.failure, status)) {
    desk.note({ type: "agent.failed", stop: { reason: "model_error", detail: fault.failure.message } });
  }
  finish();
}

/** A tier that costs more than the list says. */
function dearerTier({ service_tier, serviceTier, speed }: Fields): string | undefined {
  return [service_tier, serviceTier, speed].map(text).find((tier) => /^(priority|fast)$/i.test(tier));
}

/** An agent can do without a helper model that the key may not use, but not without the key or the contract's model. */
function endsRun({ run }: Desk, model: string, { kind }: ModelFailure, status: number): boolean {
  if (run.stop) return false;
  if (kind === "no_credit" || (kind === "auth" && status !== 403)) return true;
  const hasAnswered = run.proxy.models.some(({ id }) => id === model);
  return (kind === "auth" || kind === "unknown_model") && model === run.model?.id && !hasAnswered;
}
