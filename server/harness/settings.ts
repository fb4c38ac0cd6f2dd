import { z } from "zod";
import { conflict, flag, list, text } from "@/server/contract/fields";
import { quote, toProblems, type Finding } from "@/server/contract/findings";
import { suggest } from "@/server/contract/nearest";
import { readYaml } from "@/server/contract/parse";
import { readCount, readTimeoutMs } from "@/server/contract/quantities";
import { readField } from "@/server/contract/read-tree";
import { Refusal, scalar } from "@/server/contract/scalar";
import { inlineSchema } from "@/server/contract/shapes";
import { toolPattern } from "@/server/contract/written-rule";
import { isEmpty, type Entry } from "@/server/contract/yaml-tree";
import type { Hook, ScriptTool, SubagentSettings } from "@/server/run/harness";
import { MAX_SUBAGENTS, MAX_SUBAGENTS_AT_ONCE } from "@/server/run/subagents";
import type { HarnessProblem } from "./files";
import { whyOutside } from "./outside";

// The three kinds of YAML file in a harness: a tool's, a hook's and the subagents'.

export const MAX_DESCRIPTION_CHARACTERS = 4000;
const MAX_COMMAND_CHARACTERS = 8000;
const MAX_INSTRUCTION_CHARACTERS = 8000;
const TOOL_SECONDS = { usual: 120, most: 3600 };
const HOOK_SECONDS = { usual: 10, most: 60 };
const OUTPUT_BYTES = { usual: 32_000, most: 1_000_000 };
const FIELD = "harness";

export type Read<Value> = { value: Value; problems?: undefined } | { value?: undefined; problems: HarnessProblem[] };

function textOfUpTo(most: number): z.ZodType<string, string> {
  return scalar((value) => (value.length > most ? new Refusal(`this is over ${most} characters. Shorten it.`) : value));
}

function upTo(read: (text: string) => number | Refusal, most: number, shown: string): z.ZodType<number, string> {
  return scalar((value) => {
    const amount = read(value);
    return amount instanceof Refusal || amount <= most ? amount : new Refusal(`the most is ${shown}.`);
  });
}

const countUpTo = (most: number): z.ZodType<number, string> => upTo(readCount, most, String(most));
const timeUpTo = (seconds: number): z.ZodType<number, string> => upTo(readTimeoutMs, seconds * 1000, `${seconds}s`);
const command = textOfUpTo(MAX_COMMAND_CHARACTERS);

const toolSchema = z
  .strictObject({
    description: textOfUpTo(MAX_DESCRIPTION_CHARACTERS),
    input: inlineSchema.optional(),
    run: command,
    timeout: timeUpTo(TOOL_SECONDS.most).optional(),
    output_bytes: countUpTo(OUTPUT_BYTES.most).optional(),
  })
  .superRefine(({ input }, context) => {
    if ((input?.type ?? "object") === "object") return;
    conflict(context, "input", 'arguments have names. Write "type: object", with each under "properties".');
  });

const hookSchema = z
  .strictObject({
    description: text.optional(),
    tools: list(toolPattern).optional(),
    before: command.optional(),
    after: command.optional(),
    timeout: timeUpTo(HOOK_SECONDS.most).optional(),
  })
  .superRefine(({ before, after, tools }, context) => {
    if (!before && !after) conflict(context, undefined, 'give a command as "before" or "after", or both.');
    if (tools?.length === 0) conflict(context, "tools", 'name a tool, or leave "tools" out for all of them.');
  });

const subagentsSchema = z.strictObject({
  enabled: flag.optional(),
  instructions: textOfUpTo(MAX_INSTRUCTION_CHARACTERS).optional(),
  tools: list(toolPattern).optional(),
  read_only: flag.optional(),
  at_once: countUpTo(MAX_SUBAGENTS_AT_ONCE).optional(),
  per_run: countUpTo(MAX_SUBAGENTS).optional(),
});

export function readTool(path: string, source: string, name: string): Read<ScriptTool> {
  return readSettings(path, source, toolSchema, ({ description, input, run, timeout, output_bytes: bytes }) => ({
    name,
    description,
    input: { type: "object", ...(input ?? { properties: {} }) },
    run,
    timeoutMs: timeout ?? TOOL_SECONDS.usual * 1000,
    outputBytes: bytes ?? OUTPUT_BYTES.usual,
  }));
}

export function readHook(path: string, source: string, name: string): Read<Hook> {
  return readSettings(path, source, hookSchema, ({ tools = ["*"], before, after, timeout }) => ({
    name,
    tools,
    before,
    after,
    timeoutMs: timeout ?? HOOK_SECONDS.usual * 1000,
  }));
}

export function readSubagents(path: string, source: string): Read<SubagentSettings> {
  return readSettings(path, source, subagentsSchema, ({ read_only, at_once, per_run, ...same }) => ({
    ...same,
    readOnly: read_only,
    atOnce: at_once,
    perRun: per_run,
  }));
}

function readSettings<Schema extends z.ZodObject, Value>(
  path: string,
  source: string,
  schema: Schema,
  normalise: (written: z.output<Schema>) => Value,
): Read<Value> {
  const { text: plain, tree, problems: syntax } = readYaml(source, "settings file");
  const refused = (findings: Finding[]): Read<Value> => ({
    problems: toProblems(plain, findings).map(({ line, column, message }) => ({
      path,
      line,
      column,
      reason: aboutFile(message),
    })),
  });
  if (!tree || syntax.length > 0) return refused(syntax);
  const keys = Object.keys(schema.shape);
  if (tree.kind !== "map" && !isEmpty(tree)) {
    return refused([{ span: tree.span, message: `write "key: value" lines, with these keys: ${keys.join(", ")}.` }]);
  }
  const entries = tree.kind === "map" ? tree.entries : [];
  const isKnown = ({ key }: Entry): boolean => keys.includes(key.text.trim().toLowerCase());
  const unknown = entries
    .filter((entry) => !isKnown(entry))
    .map(({ key: { span, text: key } }) => ({
      span,
      message: `unknown key ${quote(key)}. ${whyOutside(key) ?? suggest(key, keys)}`,
    }));
  if (unknown.length > 0) return refused(unknown);
  const { value, problems } = readField({ kind: "map", span: tree.span, entries }, schema, FIELD);
  if (problems.length > 0) return refused(problems);
  const parsed = schema.safeParse(value ?? {});
  if (parsed.success) return { value: normalise(parsed.data) };
  return refused(parsed.error.issues.map(({ message }) => ({ span: tree.span, message })));
}

/** The reader words its findings for a field of a contract. */
function aboutFile(message: string): string {
  return message.replace(new RegExp(`^${FIELD}(\\.|: )`), "").replace(`this item of ${FIELD}`, "the file");
}
