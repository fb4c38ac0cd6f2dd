import { z } from "zod";
import { choice, conflict, flag, list, optional, text } from "./fields";
import { quote } from "./findings";
import { type Parameter, PARAMETER_NAME, PARAMETER_TYPES, type Parameters, readValue } from "./parameters";
import { readNumber } from "./quantities";
import { Refusal, scalar } from "./scalar";

const bound = scalar(readNumber, { type: "number" });

/** What people who know JSON Schema or GitHub's workflows write. */
const OTHER_NAMES = new Map([
  ["string", "text"],
  ["int", "integer"],
  ["bool", "boolean"],
  ["enum", "choice"],
  ["array", "list"],
]);

const typeName = choice(PARAMETER_TYPES);
const type = scalar(
  (value) => {
    const read = typeName.safeParse(OTHER_NAMES.get(value.toLowerCase()) ?? value);
    return read.data ?? new Refusal(read.error?.issues[0]?.message ?? "");
  },
  { enum: PARAMETER_TYPES },
);

const keys = z.strictObject({
  type: optional(type, "What it takes. Default: `choice` if there are `options`, else `text`."),
  description: optional(text, "What it means, for the form and for the agent."),
  default: optional(list(text), "The value when none is given."),
  required: optional(flag, "Refuse a start without it. Default: true, unless it has a `default`."),
  options: optional(list(text), "All that a `choice`, or an item of a `list`, may be."),
  min: optional(bound, "The least number, characters of a text, or items of a list."),
  max: optional(bound, "The most of the same."),
});
type Written = z.output<typeof keys>;

const parameter = keys.superRefine((written, context) => {
  const read = parameterOf(written);
  if ("key" in read) conflict(context, read.key, read.message);
});

const name = scalar((value) =>
  PARAMETER_NAME.test(value) && !(value in {})
    ? value
    : new Refusal(`${quote(value)} cannot be a name. Use up to 64 letters, digits, "_" and "-", with a letter first.`),
);

/** The key `parameters`, of a contract or a workflow. `title: text` is short for `title: { type: text }`. */
export const writtenParametersSchema = z.record(name, z.union([type, parameter]));

/** Undefined when none is declared. */
export function normaliseParameters(written: z.output<typeof writtenParametersSchema> = {}): Parameters | undefined {
  const entries = Object.entries(written).flatMap(([key, each]) => {
    const read = parameterOf(typeof each === "string" ? { type: each } : each);
    return "key" in read ? [] : [[key, read] as const];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

function parameterOf(written: Written): Parameter | { key: keyof Written; message: string } {
  const { description, options, min, max, default: usual } = written;
  const kind = written.type ?? (options ? "choice" : "text");
  if (kind === "choice" && !options?.length) return { key: "type", message: 'a choice needs "options". List them.' };
  if (options && kind !== "choice" && kind !== "list") {
    return { key: "options", message: 'only a choice or a list has "options". Write "type: choice".' };
  }
  if ((min ?? max) !== undefined && (kind === "choice" || kind === "boolean")) {
    return { key: min === undefined ? "max" : "min", message: `a ${kind} has no bounds. Remove this one.` };
  }
  if ((min ?? -Infinity) > (max ?? Infinity)) return { key: "min", message: '"min" is above "max". Swap them.' };
  const read: Parameter = {
    type: kind,
    ...(description !== undefined && { description }),
    required: written.required ?? usual === undefined,
    ...(options && { options }),
    ...(min !== undefined && { min }),
    ...(max !== undefined && { max }),
  };
  if (usual === undefined) return read;
  const value = readValue(read, kind !== "list" && usual.length <= 1 ? (usual[0] ?? "") : usual);
  return value instanceof Refusal ? { key: "default", message: value.message } : { ...read, default: value };
}
