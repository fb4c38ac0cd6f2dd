import { z } from "zod";
import { readChoice, readOutputPattern, readPathPattern, readVariableName } from "./names";
import { readCount, readFlag, readPort, readTimeoutMs } from "./quantities";
import { scalar } from "./scalar";

export const ANY_SCALAR = { type: ["string", "number", "boolean"] };
export const QUANTITY = { type: ["number", "string"] };

export const text = scalar((value) => value, ANY_SCALAR);
export const path = scalar(readPathPattern, ANY_SCALAR);
/** A path or glob of files to read, where `!` would have nothing to take away from. */
export const filePattern = scalar(readOutputPattern, ANY_SCALAR);
export const flag = scalar(readFlag, { type: "boolean" });
export const count = scalar(readCount, { type: "integer", minimum: 1 });
export const port = scalar(readPort, { type: "integer", minimum: 1, maximum: 65_535 });
export const duration = scalar(readTimeoutMs, QUANTITY);

export function choice<Name extends string>(names: readonly Name[]): z.ZodType<Name, string> {
  return scalar((value) => readChoice(value, names), { enum: names });
}

/** Variables for a sandbox. `refusal` is for a value that names a secret. */
export function variables(refusal: string): z.ZodType<Record<string, string>> {
  const value = z
    .string()
    .meta(ANY_SCALAR)
    .refine((each) => !/\$\{[{\s]*secrets\b/i.test(each), refusal);
  return z.record(scalar(readVariableName), value);
}

/** A list, which may be written as its only item. */
export function list<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[]> {
  return z.union([z.array(item), item]).transform((value) => [value].flat() as z.output<Item>[]);
}

export function optional<Value extends z.ZodType>(value: Value, description: string): z.ZodOptional<Value> {
  return value.optional().describe(description);
}

/** Refuses keys that are each valid, but not together. The problem is placed at `key`, or else at the whole item. */
export function conflict(context: z.RefinementCtx, key: string | undefined, message: string): void {
  context.addIssue({ code: "custom", path: key ? [key] : [], message });
}
