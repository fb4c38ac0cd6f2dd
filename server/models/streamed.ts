import type { ModelFailure } from "@/server/run/values";
import { callIdsFor } from "./calls";
import { Exchange, MAX_STREAM_BYTES } from "./exchange";
import { explainFailure, failure, GREW_PAST, mayBeBilled } from "./failures";
import { withImageFallback } from "./image-fallback";
import type { Model, ModelRequest, ModelResult } from "./model";
import type { Price } from "./prices";
import { callOptionsOf } from "./prompt";
import type { Endpoint } from "./providers";
import { ReplyDraft } from "./reply-draft";
import type { Sdk } from "./sdk";
import { usageOf } from "./usage";

export const MAX_REPLY_CHARACTERS = 2_000_000;
export const MAX_REPLY_CALLS = 256;

interface Source {
  endpoint: Endpoint;
  sdk: Sdk;
  price: Price | undefined;
  outputLimit: number;
  idleSeconds: number;
}

/** A model behind a provider's streaming API. */
export function streamedModel(source: Source): Model {
  return withImageFallback({
    tariff: { model: source.endpoint.id, price: source.price, outputLimit: source.outputLimit },
    async reply(request, signal) {
      signal.throwIfAborted();
      const exchange = new Exchange(source.idleSeconds, signal);
      try {
        return await readReply(source, request, exchange);
      } catch (error) {
        signal.throwIfAborted();
        const cause = failureOf(source, exchange, error);
        return { ok: false, failure: cause, mayBeBilled: mayBeBilled(cause, exchange.response(), error) };
      } finally {
        exchange.close();
      }
    },
  });
}

async function readReply(source: Source, request: ModelRequest, exchange: Exchange): Promise<ModelResult> {
  const { endpoint, sdk, price } = source;
  const options = { ...callOptionsOf(request, sdk), abortSignal: exchange.signal };
  const reader = (await sdk.model(exchange.fetch).doStream(options)).stream.getReader();
  const draft = new ReplyDraft();
  while (!draft.finish) {
    const { done, value: part } = await reader.read();
    if (done) break;
    if (part.type === "error") throw part.error;
    draft.add(part);
    if (draft.characters > MAX_REPLY_CHARACTERS) {
      return { ok: false, failure: runaway(endpoint, `${MAX_REPLY_CHARACTERS} characters`), mayBeBilled: true };
    }
    if (draft.calls > MAX_REPLY_CALLS)
      return { ok: false, failure: runaway(endpoint, `${MAX_REPLY_CALLS} calls`), mayBeBilled: true };
  }

  const ending = draft.ending();
  if (!ending) {
    const reason = draft.finish?.finishReason.raw;
    throw new Error(reason ? `it ended with "${reason}"` : "the stream ended before the reply did");
  }
  const usage = usageOf({ reported: draft.finish?.usage, request, replyCharacters: draft.characters, price });
  return { ok: true, reply: { parts: draft.parts(callIdsFor(request)), ending, usage } };
}

function failureOf({ endpoint, idleSeconds }: Source, exchange: Exchange, error: unknown): ModelFailure {
  switch (exchange.endedBy) {
    case "silence":
      return failure(
        "unavailable",
        `${endpoint.id} sent nothing for ${idleSeconds} s. Try again, or raise BELAY_MODEL_IDLE_SECONDS for a slow model.`,
      );
    case "size":
      return runaway(endpoint, `${MAX_STREAM_BYTES / 1024 / 1024} MiB of stream`);
    case undefined:
      return explainFailure(endpoint, exchange.response(), error);
  }
}

/** Not retried: each try would be paid for in full. */
function runaway({ id }: Endpoint, limit: string): ModelFailure {
  return failure(
    "rejected",
    `The reply of ${id} ${GREW_PAST} ${limit}. Limit the server's output, or use another model.`,
  );
}
