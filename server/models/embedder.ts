import type { EmbeddingModel } from "ai";
import { sha256 } from "@/server/base/digest";
import { BelayError, messageOf } from "@/server/base/errors";
import type { Settings } from "@/server/machine/settings";
import type { Embedder } from "./embedding";
import { quote, rootCause } from "./failures";
import { findEndpoint, type Endpoint } from "./providers";

const MAX_SECONDS = 15;
const MAX_DIMENSIONS = 4096;

function embedderIdOf({ env }: Settings): string | undefined {
  return env.BELAY_EMBEDDER?.trim() || undefined;
}

/** Undefined when none is set. Throws when the setting is wrong. */
export async function openEmbedder(settings: Settings): Promise<Embedder | undefined> {
  const id = embedderIdOf(settings);
  if (id === undefined) return undefined;
  if (id.toLowerCase() === "local") return (await import("./local-embedder")).localEmbedder(settings);
  if (!/^(openai|google|compatible)\//.test(id)) {
    throw new BelayError("bad_input", "BELAY_EMBEDDER must be local, openai/MODEL, google/MODEL or compatible/MODEL.");
  }
  const endpoint = findEndpoint(id, settings);
  const model = await loadModel(endpoint);
  return {
    id,
    key: `${id}@${sha256(endpoint.baseUrl).slice(0, 8)}`,
    async embed(values, signal) {
      const limit = AbortSignal.timeout(MAX_SECONDS * 1000);
      try {
        return (await model.doEmbed({ values, abortSignal: AbortSignal.any([signal, limit]) })).embeddings;
      } catch (error) {
        signal.throwIfAborted();
        const cause = limit.aborted ? `no answer in ${MAX_SECONDS} s` : quote(endpoint, causeOf(error));
        const fix = `Check the model's name, ${endpoint.urlVariable} and ${endpoint.keyVariable}.`;
        throw new BelayError("setup", `${id} gave no vectors (${cause}). ${fix}`);
      }
    },
  };
}

/** The vectors at length 1, so that a product is a cosine. Throws when the embedder's answer makes no sense. */
export async function unitVectors(embedder: Embedder, texts: string[], signal: AbortSignal): Promise<Float32Array[]> {
  const vectors = (await embedder.embed(texts, signal)).map((vector) => Float32Array.from(vector));
  const dimensions = vectors[0]?.length ?? 0;
  const fault = (what: string): BelayError =>
    new BelayError("setup", `${embedder.id} gave ${what}. Use another embedding model.`);
  if (vectors.length !== texts.length) throw fault(`${vectors.length} vectors for ${texts.length} texts`);
  if (dimensions > MAX_DIMENSIONS) throw fault(`${dimensions} dimensions, and the limit is ${MAX_DIMENSIONS}`);
  return vectors.map((vector) => {
    const length = Math.hypot(...vector);
    if (vector.length !== dimensions) throw fault("vectors of unequal lengths");
    if (length === 0 || !Number.isFinite(length)) throw fault("a vector that is empty, zero or not finite");
    return vector.map((value) => value / length);
  });
}

type SdkEmbedder = Extract<EmbeddingModel, { specificationVersion: "v3" }>;

/** A redirect would take the key to a server that the operator did not name. */
const fetch: typeof globalThis.fetch = (url, init) => globalThis.fetch(url, { ...init, redirect: "error" });

async function loadModel({ provider, name, baseUrl: baseURL, key: apiKey }: Endpoint): Promise<SdkEmbedder> {
  const options = { baseURL, apiKey, fetch };
  if (provider === "openai") return (await import("@ai-sdk/openai")).createOpenAI(options).embeddingModel(name);
  if (provider === "google")
    return (await import("@ai-sdk/google")).createGoogleGenerativeAI(options).embeddingModel(name);
  const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
  return createOpenAICompatible({ ...options, name: provider }).embeddingModel(name);
}

function causeOf(error: unknown): string {
  const { statusCode } = error as { statusCode?: number };
  return statusCode === undefined ? messageOf(rootCause(error)) : `HTTP ${statusCode}: ${messageOf(error)}`;
}
