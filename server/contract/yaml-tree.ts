import { isAlias, isMap, isScalar, isSeq, type ParsedNode, type Scalar, type YAMLMap } from "yaml";
import type { Finding, Span } from "./findings";
import { BANG_IN_TEXT, CURLY_QUOTES, ODD_SPACE, ODD_SPACES, STAR_IN_TEXT } from "./yaml-syntax";

/** The most that a contract may hold once its aliases are expanded. Each value counts as its length plus one. */
const MAX_EXPANDED_SIZE = 512 * 1024;

export interface TextNode {
  kind: "text";
  span: Span;
  text: string;
  /** Written with no quotes and no block indicator. */
  plain: boolean;
}
export interface Entry {
  key: TextNode;
  value: TreeNode;
  /** It came through `<<`, so an earlier entry with the same key overrides it. */
  merged: boolean;
}
export interface MapNode {
  kind: "map";
  span: Span;
  entries: Entry[];
}
/** YAML with its aliases and merge keys resolved. A `broken` node has been reported already. */
export type TreeNode =
  TextNode | MapNode | { kind: "list"; span: Span; items: TreeNode[] } | { kind: "broken"; span: Span };

interface Building {
  anchors: Map<string, { node: TreeNode; size: number }>;
  size: number;
  problems: Finding[];
}

const STANDARD_TAG = /^tag:yaml\.org,2002:(str|int|float|bool|null|map|seq)$/;
const IN_CURLY_QUOTES = /^([“„][^“”]*[”“]?|‘.*’)$/s;
// oxlint-disable-next-line no-control-regex
const NOT_TEXT = /[\0-\x08\x0b\x0c\x0e-\x1a\x1c-\x1f\x7f\p{Surrogate}]/u;

/** The tree is null when aliases make it too large to read. */
export function buildTree(root: ParsedNode | null): { tree: TreeNode | null; problems: Finding[] } {
  const building: Building = { anchors: new Map(), size: 0, problems: [] };
  const tree = build(root, [0, 0], building);
  return { tree: building.size > MAX_EXPANDED_SIZE ? null : tree, problems: building.problems };
}

export function isEmpty(node: TreeNode): boolean {
  return node.kind === "text" && (node.text.trim() === "" || (node.plain && /^(~|null)$/i.test(node.text)));
}

function build(source: ParsedNode | null, near: Span, building: Building): TreeNode {
  if (!source) return { kind: "text", span: near, text: "", plain: true };
  const span: Span = [source.range[0], source.range[1]];
  if (building.size > MAX_EXPANDED_SIZE) return { kind: "broken", span };
  if (isAlias(source)) return follow(source.source, span, building);
  if (source.tag && !STANDARD_TAG.test(source.tag)) return broken(span, BANG_IN_TEXT, building);

  const sizeBefore = building.size;
  let node: TreeNode = { kind: "broken", span };
  if (isScalar(source)) node = buildText(source, span, building);
  if (isMap(source)) node = buildMap(source, span, building);
  if (isSeq(source)) node = { kind: "list", span, items: source.items.map((item) => build(item, span, building)) };
  if (!grow(node.kind === "text" ? node.text.length + 1 : 1, span, building)) return { kind: "broken", span };
  if (source.anchor) building.anchors.set(source.anchor, { node, size: building.size - sizeBefore });
  return node;
}

function follow(name: string, span: Span, building: Building): TreeNode {
  const anchor = building.anchors.get(name);
  if (!anchor) return broken(span, `no anchor of this name is set above. ${STAR_IN_TEXT}`, building);
  return grow(anchor.size, span, building) ? anchor.node : { kind: "broken", span };
}

function grow(size: number, span: Span, building: Building): boolean {
  if (building.size > MAX_EXPANDED_SIZE) return false;
  building.size += size;
  if (building.size <= MAX_EXPANDED_SIZE) return true;
  const message = `aliases expand the contract to more than ${MAX_EXPANDED_SIZE / 1024} KiB. Use fewer of them.`;
  building.problems.push({ span, message });
  return false;
}

function buildText(source: Scalar.Parsed, span: Span, building: Building): TreeNode {
  const text = source.source;
  const plain = source.type === "PLAIN";
  if (plain && IN_CURLY_QUOTES.test(text)) return broken(span, CURLY_QUOTES, building);
  const code = NOT_TEXT.exec(text)?.[0].charCodeAt(0);
  if (code !== undefined) {
    const name = `U+${code.toString(16).toUpperCase().padStart(4, "0")}`;
    return broken(span, `this value holds ${name}, which is not text. Remove it.`, building);
  }
  return { kind: "text", span, text, plain };
}

function buildMap(source: YAMLMap.Parsed, span: Span, building: Building): MapNode {
  const own: Entry[] = [];
  const merged: Entry[] = [];
  for (const pair of source.items) {
    const key = build(pair.key, span, building);
    const value = build(pair.value, key.span, building);
    if (key.kind === "broken") continue;
    if (key.kind !== "text") broken(key.span, "a key must be a name. If this is text, put it in quotes.", building);
    else if (ODD_SPACES.test(key.text)) broken(key.span, ODD_SPACE, building);
    else if (key.text !== "<<") own.push({ key, value, merged: false });
    else for (const entry of entriesToMerge(value, building)) merged.push({ ...entry, merged: true });
  }
  return { kind: "map", span, entries: [...own, ...merged] };
}

function entriesToMerge(value: TreeNode, building: Building): Entry[] {
  return (value.kind === "list" ? value.items : [value]).flatMap((node) => {
    if (node.kind === "map") return node.entries;
    if (node.kind !== "broken") broken(node.span, '"<<" merges keys. Give it the alias of a map.', building);
    return [];
  });
}

function broken(span: Span, message: string, building: Building): TreeNode {
  building.problems.push({ span, message });
  return { kind: "broken", span };
}
