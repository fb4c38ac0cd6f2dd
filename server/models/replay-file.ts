import { readFile, stat } from "node:fs/promises";
import { isAbsolute, resolve } from "node:path";
import { type Alias, Composer, type Document, isMap, isNode, isScalar, visit } from "yaml";
import { z } from "zod";
import { decodeStrictly, plainText } from "@/server/base/decode";
import { BelayError, codeOf, messageOf } from "@/server/base/errors";
import { type Problem, toProblems } from "@/server/contract/findings";
import { syntaxProblems, tokensWithin } from "@/server/contract/yaml-syntax";
import { MAX_ARGUMENT_DEPTH, nestsTooDeeply } from "./calls";

export const MAX_REPLAY_BYTES = 4 * 1024 * 1024;
const MAX_REPLAY_DELAY_MS = 3_600_000;
/** Bounds what YAML aliases may expand to. */
const MAX_REPLAY_ALIASES = 10_000;
const MAX_ALIASES_IN_ALL = 50_000;

type Anchored = NonNullable<ReturnType<Alias["resolve"]>>;

const callSchema = z.strictObject(
  {
    tool: z.string('"tool" must be the name of a tool.').min(1),
    args: z
      .record(z.string(), z.unknown(), '"args" must be a mapping, such as {path: a.txt}.')
      .refine((args) => !nestsTooDeeply(args), `"args" may nest at most ${MAX_ARGUMENT_DEPTH} levels.`)
      .nullish(),
  },
  'A call is a mapping with "tool" and "args".',
);

const turnOf = <Call extends z.ZodType>(call: Call) =>
  z.strictObject(
    {
      text: z.string('"text" must be a string. Put it in quotes.').nullish(),
      calls: z.array(call, '"calls" must be a list.').nullish(),
      delay_ms: z
        .number(`"delay_ms" must be a number from 0 to ${MAX_REPLAY_DELAY_MS}.`)
        .min(0)
        .max(MAX_REPLAY_DELAY_MS)
        .nullish(),
    },
    'A turn is a mapping with "text", "calls" or "delay_ms".',
  );

/** For `delegate`, `child` holds the turns of the subagent. */
const turnSchema = turnOf(
  callSchema
    .extend({ child: z.array(turnOf(callSchema), '"child" must be a list of turns.').optional() })
    .refine(({ tool, child }) => !child || tool === "delegate", 'Only a call of delegate can have a "child".'),
);
export type ReplayTurn = z.infer<typeof turnSchema>;

const KEYS = ["turns", "stages", "text", "calls", "delay_ms", "tool", "args", "child"];
const SHAPE = 'A replay file is a list of turns, or a mapping with that list under "turns".';
const listSchema = z.array(turnSchema, SHAPE);
const mappingSchema = z.strictObject({ turns: listSchema }, SHAPE).transform(({ turns }) => turns);
const stagesSchema = z.strictObject(
  {
    stages: z.record(
      z.string(),
      z.array(turnSchema, "A stage's turns are a list."),
      '"stages" maps each name to a list of turns.',
    ),
  },
  SHAPE,
);

export async function readReplayFile(
  file: string,
  directory: string | undefined,
  stage?: string,
): Promise<ReplayTurn[]> {
  const { bytes, path } = await readReplayBytes(file, directory);
  return parseReplayBytes(bytes, path, stage);
}

export async function readReplayBytes(
  file: string,
  directory: string | undefined,
): Promise<{ bytes: Uint8Array; path: string }> {
  if (!/^\P{Cc}+$/u.test(file)) throw refusal("replay/ names no usable file. Write it as replay/FILE.");
  if (directory === undefined && !isAbsolute(file)) {
    throw refusal(
      `The replay file ${file} is relative, but this contract has no folder. Give an absolute path, as in replay//path/to/turns.yaml.`,
    );
  }
  const path = resolve(directory ?? "/", file);
  return { bytes: await readBounded(path), path };
}

export function parseReplayBytes(bytes: Uint8Array, path: string, stage?: string): ReplayTurn[] {
  if (bytes.length > MAX_REPLAY_BYTES) throw tooLarge(path);
  const text = decodeStrictly(bytes);
  if (text === undefined) throw refusal(`The replay file ${path} is not UTF-8 or UTF-16 text. Save it as UTF-8.`);
  return parseReplay(plainText(text), path, stage);
}

async function readBounded(path: string): Promise<Buffer> {
  const unreadable = (error: unknown): never => {
    const cause = codeOf(error) === "ENOENT" ? "does not exist" : `cannot be read (${codeOf(error)})`;
    throw refusal(`The replay file ${path} ${cause}. Check the path; a relative one starts at the contract's folder.`);
  };
  const facts = await stat(path).catch(unreadable);
  if (!facts.isFile()) throw refusal(`${path} is not a file. Name a YAML or JSON file after replay/.`);
  if (facts.size > MAX_REPLAY_BYTES) throw tooLarge(path);
  return readFile(path).catch(unreadable);
}

/** Reads YAML or JSON. `path` only names the file in errors. `stage` picks from a file for a whole workflow. */
export function parseReplay(text: string, path: string, stage?: string): ReplayTurn[] {
  const refusalAt = (offset: number, message: string): BelayError => {
    const [{ line, column }] = toProblems(text, [{ span: [offset, offset], message }]) as [Problem];
    return refusal(`${path}:${line}:${column} ${message.replace(/\s+/g, " ")}`);
  };
  const document = documentIn(text, refusalAt);

  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: MAX_REPLAY_ALIASES });
  } catch (error) {
    const cause = messageOf(error).replace(/^Excessive.*/, `aliases repeat one value over ${MAX_REPLAY_ALIASES} times`);
    throw refusalAt(0, `${cause}. Write the turns out without that alias.`);
  }

  const mapping = document.has("stages")
    ? stagesSchema.transform(({ stages }) => new Map(Object.entries(stages)))
    : mappingSchema;
  const parsed = (isMap(document.contents) ? mapping : listSchema).safeParse(value);
  if (!parsed.success) {
    // A misspelt key also shows up as a missing one, and is the more useful of the two.
    const { issues } = parsed.error;
    const unknown = issues.find((issue) => issue.code === "unrecognized_keys");
    const issue = unknown ?? issues[0]!;
    const key = unknown?.keys[0];
    const meant = KEYS.find((each) => each !== key && each === key?.toLowerCase());
    const fix = meant ? `Did you mean "${meant}"?` : issue.message;
    const message = key === undefined ? issue.message : `unknown key ${JSON.stringify(key)}. ${fix}`;
    throw refusalAt(offsetOf(document, issue.path, key), message);
  }
  const turns = Array.isArray(parsed.data) ? parsed.data : parsed.data.get(stage ?? "");
  if (!turns) {
    const cause = stage
      ? `has no turns for the stage "${stage}". Add them.`
      : "is for a workflow. Give a contract a list of turns.";
    throw refusalAt(offsetOf(document, [], "stages"), `"stages" ${cause}`);
  }
  if (expandedSize(turns, MAX_REPLAY_BYTES) > MAX_REPLAY_BYTES) throw tooLarge(path);
  return turns;
}

/** The library compares each key, and each alias, with all before it, which would take minutes in a large file. */
function documentIn(text: string, refusalAt: (offset: number, message: string) => BelayError): Document {
  const tokens = tokensWithin(text, { depth: 2 * MAX_ARGUMENT_DEPTH, tokens: Infinity });
  if (!Array.isArray(tokens)) {
    throw refusalAt(tokens.span[0], `"args" may nest at most ${MAX_ARGUMENT_DEPTH} levels. Look for an open bracket.`);
  }
  const composer = new Composer({ logLevel: "error", merge: true, uniqueKeys: false });
  const [document, second] = composer.compose(tokens, true, text.length) as Iterable<Document.Parsed>;
  const [problem] = syntaxProblems(text, [document!]);
  if (problem) throw refusalAt(problem.span[0], problem.message);
  if (second) throw refusalAt(second.range[0], "a second YAML document starts here. Keep one in a file.");

  let aliases = 0;
  const anchored = new Map<string, Anchored>();
  const noteAnchor = (_: unknown, node: Anchored): void => void (node.anchor && anchored.set(node.anchor, node));
  visit(document!, {
    Scalar: noteAnchor,
    Seq: noteAnchor,
    Alias(_, alias) {
      if (++aliases <= MAX_ALIASES_IN_ALL) return pointAt(alias, anchored.get(alias.source));
      throw refusalAt(alias.range?.[0] ?? 0, `the file has more than ${MAX_ALIASES_IN_ALL} aliases. Write some out.`);
    },
    Map(_, map) {
      noteAnchor(_, map);
      const seen = new Set<unknown>();
      for (const key of map.items.map((pair) => pair.key).filter((each) => isScalar(each))) {
        if (seen.has(key.value)) throw refusalAt(key.range?.[0] ?? 0, "this key is repeated. Keep one, or merge them.");
        seen.add(key.value);
      }
    },
  });
  return document!;
}

/** Leaves the library one node to search, and it still counts the uses. */
function pointAt(alias: Alias, target: Anchored | undefined): void {
  const search = alias.resolve.bind(alias);
  alias.resolve = (document, context) =>
    context ? search(document, { ...context, aliasResolveCache: target ? [target] : [] }) : target;
}

/** Where the value at `path`, or its `key`, starts. Falls back to the nearest enclosing value. */
function offsetOf(document: Document, path: PropertyKey[], key?: string): number {
  const node = document.getIn(path, true);
  if (key !== undefined && isMap(node)) {
    const found = node.items.find((pair) => isScalar(pair.key) && String(pair.key.value) === key)?.key;
    if (isNode(found) && found.range) return found.range[0];
  }
  if (isNode(node) && node.range) return node.range[0];
  return path.length > 0 ? offsetOf(document, path.slice(0, -1)) : 0;
}

/** Roughly the size with every alias written out. Stops counting above `limit`. */
function expandedSize(value: unknown, limit: number): number {
  if (typeof value === "string") return value.length + 1;
  if (typeof value !== "object" || value === null) return 1;
  let size = 1;
  for (const [key, inner] of Object.entries(value)) {
    if (size > limit) break;
    size += (Array.isArray(value) ? 0 : key.length) + expandedSize(inner, limit - size);
  }
  return size;
}

function tooLarge(path: string): BelayError {
  return refusal(`The replay file ${path} holds more than ${MAX_REPLAY_BYTES / 1024 / 1024} MiB. Shorten it.`);
}

function refusal(message: string): BelayError {
  return new BelayError("bad_input", message);
}
