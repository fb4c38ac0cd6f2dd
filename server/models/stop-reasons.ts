import type { ModelReply } from "@/server/run/values";

/** Gemini ends this way, and sends no call, when the model wrote one that it cannot pass on. */
export const DROPPED_CALL: RegExp = /^(malformed_function_call|unexpected_tool_call)$/i;

const ENDINGS: [RegExp, ModelReply["ending"]][] = [
  [/^(length|model_length|max_(output_)?tokens|model_context_window_exceeded)$/i, "cut_off"],
  // The provider stopped a reply that the model had not finished.
  [/^(pause_turn|server_timeout|schema_enforcement_failed|continuation|too_many_tool_calls)$/i, "cut_off"],
  [/refusal|filter|safety|recitation|prohibited|blocklist|spii|^language$/i, "refused"],
  [/^(eos|eos_token|end_turn|stop|stop_sequence|tool_use|tool_calls|function_call)$/i, "complete"],
  [DROPPED_CALL, "complete"],
];

/** What a provider's own word for the end of a reply means. Undefined for a word that is not known. */
export function endingNamed(reason: string): ModelReply["ending"] | undefined {
  return ENDINGS.find(([words]) => words.test(reason))?.[1];
}
