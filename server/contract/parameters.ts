import { z } from "zod";
import { quote } from "./findings";
import { suggest } from "./nearest";
import { readFlag, readNumber } from "./quantities";
import { Refusal } from "./scalar";

export const PARAMETER_TYPES = ["text", "number", "integer", "boolean", "choice", "list"] as const;
export type ParameterType = (typeof PARAMETER_TYPES)[number];

export const MAX_PARAMETERS = 32;
/** The longest issue that GitHub takes. */
export const MAX_TEXT_CHARACTERS = 65_536;
const MAX_LIST_ITEMS = 200;
const MAX_VALUES_BYTES: number = 256 * 1024;
export const PARAMETER_NAME: RegExp = /^[a-z][\w-]{0,63}$/i;

export const parameterValueSchema = z.union([z.string(), z.number(), z.boolean(), z.array(z.string())]);
export type ParameterValue = z.infer<typeof parameterValueSchema>;

export const parameterValuesSchema = z.record(z.string(), parameterValueSchema);
export type ParameterValues = z.infer<typeof parameterValuesSchema>;

const parameterSchema = z.object({
  type: z.enum(PARAMETER_TYPES),
  description: z.string().optional(),
  required: z.boolean(),
  default: parameterValueSchema.optional(),
  /** All that a choice, or an item of a list, may be. */
  options: z.array(z.string()).optional(),
  /** Bounds on a number, on the characters of a text, or on the items of a list. */
  min: z.number().optional(),
  max: z.number().optional(),
});
export type Parameter = z.infer<typeof parameterSchema>;

export const parametersSchema = z.record(z.string(), parameterSchema);
export type Parameters = z.infer<typeof parametersSchema>;

export type CheckedParameters =
  { ok: true; values: ParameterValues } | { ok: false; problems: { name: string; message: string }[] };

/**
 * Gives each value its declared type and fills in the defaults. The result is in the order of the declaration, so
 * equal values have equal JSON. Null counts as absent.
 */
export function checkParameters(declared: Parameters = {}, given: Record<string, unknown> = {}): CheckedParameters {
  const names = Object.keys(declared);
  const problems = Object.keys(given)
    .filter((name) => !names.includes(name))
    .slice(0, MAX_PARAMETERS)
    .map((name) => {
      const fix = names.length > 0 ? suggest(name, names) : 'Declare it under "parameters", or leave it out.';
      return { name, message: `There is no parameter ${quote(name)}. ${fix}` };
    });
  const values: ParameterValues = {};
  for (const [name, parameter] of Object.entries(declared)) {
    const value = (Object.hasOwn(given, name) ? given[name] : undefined) ?? parameter.default;
    const read = value === undefined ? undefined : readValue(parameter, value);
    if (read instanceof Refusal) problems.push({ name, message: `The parameter "${name}": ${read.message}` });
    else if (read !== undefined) values[name] = read;
    else if (parameter.required) {
      problems.push({ name, message: `The parameter "${name}" is required. Give ${describeType(parameter)}.` });
    }
  }
  if (new TextEncoder().encode(JSON.stringify(values)).length > MAX_VALUES_BYTES) {
    const message = `The parameters take more than ${MAX_VALUES_BYTES / 1024} KiB together. Shorten them.`;
    problems.push({ name: "", message });
  }
  return problems.length > 0 ? { ok: false, problems } : { ok: true, values };
}

export function readValue(parameter: Parameter, value: unknown): ParameterValue | Refusal {
  if (parameter.type === "list") return readList(parameter, value);
  if (!isScalar(value)) return new Refusal(`this is not one value. Give ${describeType(parameter)}.`);
  switch (parameter.type) {
    case "text": {
      const text = String(value);
      return outOfRange(parameter, Array.from(text).length, MAX_TEXT_CHARACTERS, " characters") ?? text;
    }
    case "boolean":
      return readFlag(String(value).trim());
    case "choice":
      return readOption(String(value), parameter.options ?? []);
    case "number":
    case "integer": {
      const number = readNumber(String(value).trim());
      // Three zeros after a point are a thousand in much of the world.
      if (parameter.type === "integer" && (!Number.isSafeInteger(number) || /[.,]\d{3}/.test(String(value)))) {
        return new Refusal(`${quote(String(value))} is not a whole number of up to 15 digits. Write digits alone.`);
      }
      return number instanceof Refusal ? number : (outOfRange(parameter, number, Infinity, "") ?? number);
    }
  }
}

/** Such as "one of low, high". */
export function describeType({ type, options }: Parameter): string {
  if (type === "choice") return `one of ${options?.join(", ")}`;
  if (type === "list") return options ? `a list from ${options.join(", ")}` : "a list of texts";
  return { text: "a text", number: "a number", integer: "a whole number", boolean: "true or false" }[type];
}

/** Whether a value is wording that the contract's author did not write. */
export function holdsFreeText(declared: Parameters = {}, values: ParameterValues = {}): boolean {
  return Object.entries(declared).some(
    ([name, { type, options, default: usual }]) =>
      (type === "text" || (type === "list" && !options)) &&
      Object.hasOwn(values, name) &&
      JSON.stringify(values[name]) !== JSON.stringify(usual),
  );
}

/** Those of the values that `declared` has a place for. */
export function declaredAmong<Value>(declared: Parameters = {}, values: Record<string, Value> = {}): typeof values {
  return Object.fromEntries(Object.entries(values).filter(([name]) => Object.hasOwn(declared, name)));
}

/** For a try of the checks, which may come before there is any value. */
export function noneRequired(declared: Parameters | undefined): Parameters | undefined {
  const entries = Object.entries(declared ?? {}).map(([name, each]) => [name, { ...each, required: false }] as const);
  return declared && Object.fromEntries(entries);
}

export function showValue(value: ParameterValue): string {
  return Array.isArray(value) ? value.join(", ") : String(value);
}

function readList(parameter: Parameter, value: unknown): string[] | Refusal {
  const items: unknown[] = Array.isArray(value) ? value : [value];
  const refusal = outOfRange(parameter, items.length, MAX_LIST_ITEMS, " items");
  if (refusal) return refusal;
  if (!items.every(isScalar)) return new Refusal("an item of this list is not a text. Give a list of texts.");
  const { options } = parameter;
  const read = items.map((item) => (options ? readOption(String(item), options) : String(item)));
  return read.find((item) => item instanceof Refusal) ?? (read as string[]);
}

function readOption(text: string, options: string[]): string | Refusal {
  const typed = text.trim();
  const option =
    options.find((each) => each === typed) ?? options.find((each) => each.toLowerCase() === typed.toLowerCase());
  return option ?? new Refusal(`${quote(text)} is not an option. ${suggest(typed.slice(0, 100), options)}`);
}

function outOfRange({ min, max }: Parameter, size: number, ceiling: number, unit: string): Refusal | undefined {
  const most = Math.min(max ?? Infinity, ceiling);
  if (size > most) return new Refusal(`the most is ${most}${unit}, and this is ${size}.`);
  return size < (min ?? -Infinity) ? new Refusal(`the least is ${min}${unit}, and this is ${size}.`) : undefined;
}

function isScalar(value: unknown): value is string | number | boolean {
  return ["string", "number", "boolean"].includes(typeof value);
}
