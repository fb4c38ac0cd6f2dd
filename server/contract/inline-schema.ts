import { type Finding, quote, type Span } from "./findings";
import { nearest } from "./nearest";
import type { TreeNode } from "./yaml-tree";

// A validator compiles a schema with eval, which pages may not do. This finds the faults that people make by hand.

const TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"];

const KEYWORDS = {
  schema:
    "items additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties propertyNames not if then else contentSchema",
  schemas: "allOf anyOf oneOf prefixItems",
  namedSchemas: "properties patternProperties dependentSchemas $defs definitions",
  number: "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf",
  count: "minLength maxLength minItems maxItems minContains maxContains minProperties maxProperties",
  flag: "uniqueItems readOnly writeOnly deprecated nullable",
  text: "$schema $id $anchor $dynamicAnchor $comment format contentEncoding contentMediaType",
  list: "enum examples",
  names: "required",
  type: "type",
  pattern: "pattern",
  reference: "$ref $dynamicRef",
  any: "const default title description dependentRequired dependencies",
};
type Takes = keyof typeof KEYWORDS;

const TAKES = new Map(
  Object.entries(KEYWORDS).flatMap(([takes, words]) => words.split(" ").map((word) => [word, takes as Takes] as const)),
);

type Refuse = (span: Span, message: string) => void;

export function readInlineSchema(node: TreeNode, field: string, problems: Finding[]): unknown {
  checkSchema(node, (span, message) => problems.push({ span, message: `${field}: ${message}` }));
  return valueOf(node);
}

export function valueOf(node: TreeNode): unknown {
  if (node.kind === "list") return node.items.map(valueOf);
  if (node.kind === "map") {
    const merged = node.entries.filter((entry) => entry.merged).toReversed();
    const entries = [...merged, ...node.entries.filter((entry) => !entry.merged)];
    return Object.fromEntries(entries.map(({ key, value }) => [key.text, valueOf(value)]));
  }
  if (node.kind === "broken") return null;
  const { text, plain } = node;
  if (!plain) return text;
  if (/^(|~|null|Null|NULL)$/.test(text)) return null;
  if (/^(true|True|TRUE|false|False|FALSE)$/.test(text)) return text.toLowerCase() === "true";
  return /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i.test(text) && Number.isFinite(Number(text)) ? Number(text) : text;
}

function checkSchema(node: TreeNode, refuse: Refuse): void {
  if (node.kind === "broken" || (node.kind === "text" && typeof valueOf(node) === "boolean")) return;
  if (node.kind !== "map") return refuse(node.span, 'a schema goes here. Write it like "{ type: string }".');
  const seen = new Set<string>();
  for (const { key, value, merged } of node.entries) {
    if (seen.has(key.text) && !merged) refuse(key.span, `the key ${quote(key.text)} is repeated. Keep one.`);
    seen.add(key.text);
    const takes = TAKES.get(key.text);
    const wanted = takes && value.kind !== "broken" && faultOf(key.text, takes, value, refuse);
    if (wanted) refuse(value.span, `"${key.text}" takes ${wanted}.`);
    if (!takes && !key.text.startsWith("x-")) refuse(key.span, explainUnknown(key.text));
  }
}

/** What the keyword takes, when the value is not that. */
function faultOf(keyword: string, takes: Takes, node: TreeNode, refuse: Refuse): string | false {
  const children =
    node.kind === "list" ? node.items : node.kind === "map" ? node.entries.map(({ value }) => value) : [];
  const value = node.kind === "text" ? valueOf(node) : undefined;
  switch (takes) {
    case "schema":
      for (const each of keyword === "items" && node.kind === "list" ? children : [node]) checkSchema(each, refuse);
      return false;
    case "schemas":
    case "namedSchemas":
      if (node.kind !== (takes === "schemas" ? "list" : "map")) {
        return takes === "schemas" ? "a list of schemas" : "names, each with a schema";
      }
      for (const child of children) checkSchema(child, refuse);
      return false;
    case "number":
      return typeof value !== "number" && "a number, with no quotes";
    case "count":
      return !(Number.isInteger(value) && Number(value) >= 0) && "a whole number, with no quotes";
    case "flag":
      return typeof value !== "boolean" && "true or false";
    case "text":
      return typeof value !== "string" && "text";
    case "list":
      return node.kind !== "list" && "a list";
    case "names":
      return (
        (node.kind !== "list" || children.some((child) => typeof valueOf(child) !== "string")) &&
        'a list of names, such as [id, "2026"], beside "properties"'
      );
    case "type":
      return (
        ![valueOf(node)].flat().every((type) => TYPES.includes(type as string)) &&
        'object, array, string, number, integer, boolean or "null" in quotes'
      );
    case "pattern":
      return !isPattern(value) && "a regular expression. This one does not compile";
    case "reference":
      return !String(value).startsWith("#") && 'a place in this schema, such as "#/$defs/item". Nothing is fetched';
    case "any":
      return false;
  }
}

function isPattern(value: unknown): boolean {
  try {
    return typeof value === "string" && new RegExp(value, "u").unicode;
  } catch {
    return false;
  }
}

function explainUnknown(key: string): string {
  const byLowerCase = new Map([...TAKES.keys()].map((word) => [word.toLowerCase(), word]));
  const likely = byLowerCase.get(nearest(key, [...byLowerCase.keys()]) ?? "");
  const fix = likely ? `Did you mean "${likely}"?` : 'If it names a property, put it under "properties".';
  return `${quote(key)} is no JSON Schema keyword, so it would check nothing. ${fix}`;
}
