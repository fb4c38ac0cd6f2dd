import type { Endpoint } from "./providers";

/** By the start of a model's id; the first match holds. Some servers refuse a limit above the model's own. */
const LIMITS: [RegExp, number][] = [
  [/^openai\/(gpt-3|gpt-4(-|$)|gpt-4o-2024-05)/, 4096],
  [/^openai\/(chatgpt-|gpt-4o|gpt-4\.5|.*-chat)/, 16_384],
  [/^google\/(models\/)?(gemini-(1|2\.0)|gemma)/, 8192],
  [/^compatible\//, 8192],
];
const OTHERS = 32_000;

/** The longest reply that Belay asks of a priced model whose SDK does not know its limit. */
export function usualOutputLimit({ id }: Endpoint): number {
  return LIMITS.find(([pattern]) => pattern.test(id))?.[1] ?? OTHERS;
}
