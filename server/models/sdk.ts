import type { LanguageModel } from "ai";
import type { Endpoint } from "./providers";

/**
 * Belay calls a provider's model directly, below `streamText`. That layer retries, validates and runs tools, logs
 * warnings and drops the raw text of calls, all of which Belay must do itself.
 */
export type SdkModel = Extract<LanguageModel, { specificationVersion: "v3" }>;
export type SdkOptions = Parameters<SdkModel["doStream"]>[0];
export type SdkMessage = SdkOptions["prompt"][number];
export type SdkStreamPart =
  Awaited<ReturnType<SdkModel["doStream"]>>["stream"] extends ReadableStream<infer Part> ? Part : never;
export type SdkFinish = Extract<SdkStreamPart, { type: "finish" }>;

/** One provider's SDK, and what Belay asks of that provider alone. */
export interface Sdk {
  model(fetch: typeof globalThis.fetch): SdkModel;
  options?: Pick<SdkOptions, "maxOutputTokens" | "providerOptions">;
  /** The longest reply that the model gives, where the SDK knows it. */
  outputLimit?: number | undefined;
  toolOptions?: { strict: boolean };
  /** Whether a tool's result can hold images. Otherwise they follow it, in a user message. */
  imagesInResults?: boolean;
  /** Marks a message as the end of a prefix to cache. */
  cacheBreakpoint?: SdkMessage["providerOptions"];
}

/** Anthropic requires a limit. For a name it does not know, the SDK picks one too small for a file or too large to be accepted. */
export const UNKNOWN_MODEL_OUTPUT_TOKENS = 32_000;

/** Always passes the URL and the key, so that no SDK falls back to `process.env`. */
export async function loadSdk({ provider, name, baseUrl: baseURL, key: apiKey }: Endpoint): Promise<Sdk> {
  switch (provider) {
    case "anthropic": {
      const { createAnthropic } = await import("@ai-sdk/anthropic");
      const { getModelCapabilities } = await import("@ai-sdk/anthropic/internal");
      const sdkKnowsLimit = getModelCapabilities(name).isKnownModel || /claude-[23]/.test(name);
      return {
        model: (fetch) => createAnthropic({ baseURL, apiKey, fetch }).messages(name),
        options: sdkKnowsLimit ? {} : { maxOutputTokens: UNKNOWN_MODEL_OUTPUT_TOKENS },
        outputLimit: sdkKnowsLimit ? getModelCapabilities(name).maxOutputTokens : undefined,
        imagesInResults: true,
        cacheBreakpoint: { anthropic: { cacheControl: { type: "ephemeral" } } },
      };
    }
    case "openai": {
      const { createOpenAI } = await import("@ai-sdk/openai");
      return {
        model: (fetch) => createOpenAI({ baseURL, apiKey, fetch }).responses(name),
        // With nothing stored, the SDK asks reasoning models for their reasoning in encrypted form.
        options: { providerOptions: { openai: { store: false } } },
        // The Responses API is strict by default, which makes every optional argument required.
        toolOptions: { strict: false },
        imagesInResults: true,
      };
    }
    case "google": {
      const { createGoogleGenerativeAI } = await import("@ai-sdk/google");
      return { model: (fetch) => createGoogleGenerativeAI({ baseURL, apiKey, fetch }).languageModel(name) };
    }
    case "compatible": {
      const { createOpenAICompatible } = await import("@ai-sdk/openai-compatible");
      // The SDK files Gemini's thought signatures under this name, but only sends back those filed under "google".
      const settings = { name: "google", baseURL, apiKey, includeUsage: true, supportsStructuredOutputs: true };
      return { model: (fetch) => createOpenAICompatible({ ...settings, fetch }).chatModel(name) };
    }
  }
}
