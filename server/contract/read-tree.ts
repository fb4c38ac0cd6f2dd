import { z } from "zod";
import { type Finding, quote, type Span } from "./findings";
import { readInlineSchema, valueOf } from "./inline-schema";
import { fieldPath, type Shapes, shapesOf } from "./shapes";
import { explainUnknownKey, homesOf, likelyKey } from "./unknown-key";
import { asksForNothing, WORKFLOW_KEYS } from "./workflow-keys";
import { EXTENSION_KEY, writtenSchema } from "./written";
import { COLON_IN_TEXT } from "./yaml-syntax";
import { type Entry, isEmpty, type MapNode, type TextNode, type TreeNode } from "./yaml-tree";

/** A value that was read, with its field (such as `acceptance.run`) and its place in the text. */
export interface Placed {
  field: string;
  value: unknown;
  node: TreeNode;
}

export type KeyExplainer = (key: string, parent: string, validKeys: string[]) => string;

export interface Reading {
  problems: Finding[];
  placed: Placed[];
  /** For a file that is no contract. */
  explainKey?: KeyExplainer | undefined;
}

/**
 * Walks the tree along the written schema, so that each fault is reported at its own place. The value has the
 * schema's own spelling of keys, and leaves out whatever is empty or was refused.
 */
export function readTree(root: TreeNode): Reading & { value: unknown } {
  const reading: Reading = { problems: [], placed: [] };
  if (root.kind === "text" || root.kind === "list") {
    const cause = isEmpty(root) ? "the contract is empty" : 'the contract is not made of "key: value" lines';
    refuse(root.span, `${cause}. Start with "objective: " and what to achieve.`, reading);
    return { ...reading, value: undefined };
  }
  return { value: read(root, writtenSchema, "", reading), ...reading };
}

/** As `readTree`, for a part of a contract that stands in a file of its own. */
export function readField(
  node: TreeNode,
  schema: z.ZodType,
  field: string,
  explainKey?: KeyExplainer,
): Reading & { value: unknown } {
  const reading: Reading = { problems: [], placed: [], explainKey };
  return { value: read(node, schema, field, reading), ...reading };
}

function read(node: TreeNode, schema: z.ZodType, field: string, reading: Reading): unknown {
  const shapes = shapesOf(schema);
  // A parameter's default may well be "", which is not the same as none.
  if (shapes.item && field.endsWith(".default") && node.kind === "text" && !node.plain && isEmpty(node)) return [];
  if (node.kind === "broken" || isEmpty(node)) return undefined;
  const { item, object, record, scalar } = shapes;
  if (item) {
    const items = node.kind === "list" ? node.items : [node];
    return items.map((each) => read(each, item, field, reading)).filter((value) => value !== undefined);
  }
  let value: unknown;
  if (node.kind === "text" && scalar) value = readScalar(node, scalar, field, reading);
  else if (node.kind === "map" && shapes.inlineSchema) value = readInlineSchema(node, field, reading.problems);
  else if (node.kind === "map" && shapes.inlineData) value = valueOf(node);
  else if (node.kind === "map" && record) value = readRecord(node, record, field, reading);
  else if (node.kind === "map" && object && !(scalar && isSplitSentence(node, field, Object.keys(object.shape)))) {
    value = readObject(node, shapes, field, reading);
  } else refuse(node.span, explainWrongShape(node, shapes, field), reading);
  if (value !== undefined) reading.placed.push({ field, value, node });
  return value;
}

function readScalar(node: TextNode, schema: z.ZodType, field: string, reading: Reading): string | undefined {
  const issue = schema.safeParse(node.text).error?.issues[0];
  return issue ? refuse(node.span, `${field}: ${issue.message}`, reading) : node.text;
}

function readObject(node: MapNode, shapes: Shapes, field: string, reading: Reading): object | undefined {
  const shape = shapes.object?.shape ?? {};
  const keys = Object.keys(shape);
  const value: Record<string, unknown> = {};
  // Keys that are present, if only misspelt or refused, and so are not reported as missing too.
  const given = new Set<string | undefined>();
  const problemsBefore = reading.problems.length;
  const entries = distinctEntries(node, (text) => text.trim().toLowerCase(), reading);
  for (const [key, entry] of entries) {
    const path = fieldPath(field, key);
    if (EXTENSION_KEY.test(path)) continue;
    if (WORKFLOW_KEYS.includes(path) && !keys.includes(key)) {
      if (asksForNothing(entry.value)) continue;
      refuse(entry.key.span, `"${path}" makes this a workflow, and a single contract is needed here.`, reading);
      given.add("objective");
      continue;
    }
    const schema = keys.includes(key) ? shape[key] : undefined;
    if (schema) {
      value[key] = read(entry.value, schema, path, reading);
      if (!isEmpty(entry.value)) given.add(key);
    } else {
      refuse(entry.key.span, (reading.explainKey ?? explainUnknownKey)(entry.key.text, field, keys), reading);
      given.add(likelyKey(key, keys));
    }
  }
  // An item with no key of its kind is something else, and the unknown key's message has said what.
  if (field && given.size === 1 && given.has(undefined)) return undefined;
  const start = node.entries[0]?.key.span ?? node.span;
  for (const key of keys.filter((name) => !(shape[name] instanceof z.ZodOptional) && !given.has(name))) {
    const cause = field ? `this item of ${field} has no "${key}". Add it` : `the contract has no "${key}". Add it`;
    const isItem = shapes.scalar && !field.includes(".");
    const fix = isItem
      ? ", or put the item in quotes if it is a sentence."
      : field
        ? "."
        : ", and say what to achieve.";
    refuse(start, cause + fix, reading);
  }
  const isWhole = reading.problems.length === problemsBefore && !node.entries.some((entry) => isBroken(entry.value));
  for (const { code, path, message } of (isWhole && shapes.object?.safeParse(value).error?.issues) || []) {
    if (code === "custom") refuse(entries.get(String(path[0]))?.key.span ?? start, `${field}: ${message}`, reading);
  }
  return value;
}

function isBroken(node: TreeNode): boolean {
  if (node.kind === "map") return node.entries.some(({ value }) => isBroken(value));
  return node.kind === "list" ? node.items.some(isBroken) : node.kind === "broken";
}

function readRecord(node: MapNode, schema: NonNullable<Shapes["record"]>, field: string, reading: Reading): object {
  const values: [string, unknown][] = [];
  for (const [name, { key, value }] of distinctEntries(node, (text) => text.trim(), reading)) {
    if (readScalar(key, schema.keyType, field, reading) === undefined) continue;
    // A variable may well be "" or the word null, so only a key with nothing after it is absent.
    const written = value.kind === "text" && !(value.plain && value.text === "");
    const path = fieldPath(field, name);
    const text = written
      ? readScalar(value, shapesOf(schema.valueType).scalar ?? schema.valueType, path, reading)
      : read(value, schema.valueType, path, reading);
    if (text === undefined) continue;
    values.push([name, text]);
    reading.placed.push({ field: path, value: text, node: value });
  }
  return Object.fromEntries(values);
}

function distinctEntries(node: MapNode, nameOf: (key: string) => string, reading: Reading): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  for (const entry of node.entries) {
    const name = nameOf(entry.key.text);
    if (!entries.has(name)) entries.set(name, entry);
    else if (!entry.merged) {
      refuse(entry.key.span, `the key ${quote(entry.key.text)} is repeated. Keep one, or merge them.`, reading);
    }
  }
  return entries;
}

/** `- Note: keep it short` is a map with one key to YAML, and a sentence to its author. */
function isSplitSentence({ entries: [entry, second] }: MapNode, field: string, keys: string[]): boolean {
  if (!entry || second || !entry.key.plain) return false;
  const key = entry.key.text;
  // Deeper down, the text is a path or a command, and one word before a colon is meant as a key.
  if (field.includes(".") && /^\w+$/.test(key)) return false;
  return !likelyKey(key, keys) && (key !== key.toLowerCase() || homesOf(key).length === 0);
}

function explainWrongShape(node: TreeNode, shapes: Shapes, field: string): string {
  if (shapes.scalar) {
    if (node.kind === "map") return `${field}: ${COLON_IN_TEXT}`;
    return `${field}: a list cannot go here. Write one value, in quotes if it starts with "[".`;
  }
  const example = shapes.object ? `${Object.keys(shapes.object.shape)[0]}: …` : "NAME: value";
  return `${field} takes keys and values. Write them on indented lines below it, such as "${example}".`;
}

function refuse(span: Span, message: string, reading: Reading): undefined {
  reading.problems.push({ span, message });
  return undefined;
}
