import { isMap, isScalar, isSeq, parseDocument, type YAMLMap } from "yaml";
import { MAX_CONTRACT_BYTES } from "./decode";
import { missingFields, outlineAt, type Outline } from "./outline";

export interface Suggestion {
  kind: "key" | "value";
  label: string;
  description: string;
  /** What takes the place of the word at the cursor. */
  insert: string;
}

/** Stands for the word at the cursor, so that the YAML parser can say where that is. */
const MARK = "belayCursorMark";
const WORD_BEFORE = /[\w-]{0,64}$/;
const BEFORE_VALUE = /:[ \t]+$/;
const BEFORE_KEY = /(^[ \t]*(- +)*|[{[,][ \t]*)$/;

interface Place {
  /** From the top, without list positions. */
  keys: string[];
  /** The map in which the mark is a key. */
  map?: YAMLMap;
  isItem?: boolean;
}

/** The keys and values that the schema allows at the cursor, and that begin as the word from `from` does. */
export function suggestAt(text: string, cursor: number): { from: number; suggestions: Suggestion[] } {
  const line = text.slice(text.slice(0, cursor).lastIndexOf("\n") + 1, cursor);
  const word = (WORD_BEFORE.exec(line.slice(-64))?.[0] ?? "").replace(/^-+/, "");
  const from = cursor - word.length;
  if (text.length > MAX_CONTRACT_BYTES) return { from, suggestions: [] };
  const lead = line.slice(0, line.length - word.length);
  const rest = text.slice(cursor).replace(/^[\w-]+/, "");
  const placeOf = (mark: string): Place | undefined =>
    find(parseDocument(text.slice(0, from) + mark + rest, { schema: "failsafe", uniqueKeys: false }).contents, []);

  const hasColon = rest.startsWith(":");
  const isKey = BEFORE_KEY.test(lead.slice(-200));
  const asKey = isKey ? placeOf(hasColon ? MARK : `${MARK}: x`) : undefined;
  const asValue = !hasColon && (isKey || BEFORE_VALUE.test(lead.slice(-200))) ? placeOf(MARK) : undefined;
  const all = [
    ...(asKey?.map ? keysOf(asKey.keys, asKey.map, hasColon) : []),
    ...(asValue && !asValue.map && (!isKey || asValue.isItem) ? valuesOf(outlineAt(asValue.keys)) : []),
  ];
  return { from, suggestions: all.filter(({ label }) => label.startsWith(word.toLowerCase())) };
}

function find(node: unknown, keys: string[], isItem = false): Place | undefined {
  if (isScalar(node)) return node.value === MARK && node.type === "PLAIN" ? { keys, isItem } : undefined;
  if (isSeq(node)) return node.items.map((item) => find(item, keys, true)).find(Boolean);
  if (!isMap(node)) return undefined;
  return node.items
    .map(({ key, value }) => (textOf(key) === MARK ? { keys, map: node } : find(value, [...keys, textOf(key)])))
    .find(Boolean);
}

function textOf(key: unknown): string {
  return isScalar(key) ? String(key.value) : "";
}

function keysOf(keys: string[], map: YAMLMap, hasColon: boolean): Suggestion[] {
  const outline = outlineAt(keys);
  const present = map.items.map(({ key }) => textOf(key).trim().toLowerCase());
  return missingFields(outline, present).map(([label, { description }]) => ({
    kind: "key",
    label,
    description,
    insert: hasColon ? label : `${label}: `,
  }));
}

function valuesOf(outline: Outline | undefined): Suggestion[] {
  const { choices = [], description = "" } = outline ?? {};
  return choices.map((label) => ({ kind: "value", label, description, insert: label }));
}
