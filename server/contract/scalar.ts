import { z } from "zod";

/** Why a value cannot be read, and what to write instead. */
export class Refusal {
  constructor(readonly message: string) {}
}

/** A field that is read from its source text. `shown` is what the JSON Schema tells editors about it. */
export function scalar<Value>(
  read: (text: string) => Value | Refusal,
  shown: Record<string, unknown> = {},
): z.ZodType<Value, string> {
  return z
    .string()
    .meta(shown)
    .transform((text, context) => {
      const value = read(text.trim());
      if (!(value instanceof Refusal)) return value;
      context.addIssue({ code: "custom", message: value.message });
      return z.NEVER;
    });
}
