import {
  type Document,
  isAlias,
  isCollection,
  isMap,
  isNode,
  isScalar,
  isSeq,
  type Node,
  Pair,
  parseDocument,
  Scalar,
  type ToStringOptions,
  visit,
  YAMLMap,
  YAMLSeq,
} from "yaml";
import { BelayError } from "@/server/base/errors";
import { toProblems } from "./findings";
import { keepLayout } from "./keep-layout";
import { outlineAt } from "./outline";
import { readYaml } from "./parse";
import { isEmpty, type TreeNode } from "./yaml-tree";

// Edits a contract's text in place. As for the parser, keys match in any case, and a list may be written as its only item.

/** Keys, and positions in lists. */
export type Path = readonly (string | number)[];
export type Data = string | Data[] | { [key: string]: Data };

/** `inline` writes a list or map in brackets. `rename` gives the path's last key another name, in its place. */
export type Edit = { path: Path } & ({ set: Data; inline?: boolean } | { remove: true } | { rename: string });

export type Editable =
  | {
      ok: true;
      /** The source with no BOM and with LF, into which the tree's spans point. */
      text: string;
      tree: TreeNode;
      /** Top-level keys whose values use anchors, so that an edit to one place would reach others. */
      shared: string[];
    }
  | { ok: false; cause: string };

/** The parser would take these, unquoted, for nothing or for a mistake. */
const NEEDS_QUOTES = /^null$|^[“„‘-]/i;

export function openForEditing(source: string): Editable {
  const { text, tree, problems } = readYaml(source);
  const [problem] = toProblems(text, problems);
  if (problem || !tree) return { ok: false, cause: `Line ${problem?.line}: ${problem?.message}` };
  if (tree.kind !== "map" && !isEmpty(tree)) return { ok: false, cause: 'It is not made of "key: value" lines.' };
  const { contents, errors } = documentOf(text);
  if (errors.length > 0) return { ok: false, cause: 'It has more than one "---" line.' };
  const pairs = isMap(contents) ? contents.items : [];
  if (pairs.some(({ key }) => nameOf(key) === "<<"))
    return { ok: false, cause: 'Its top level merges keys with "<<".' };
  const shared = pairs.filter(({ key, value }) => usesAnchors(key) || usesAnchors(value)).map(({ key }) => nameOf(key));
  return { ok: true, text, tree, shared };
}

export function childOf(node: TreeNode | undefined, step: string | number): TreeNode | undefined {
  if (typeof step === "number") return itemsOf(node)[step];
  const entries = node?.kind === "map" ? node.entries : [];
  const exact = entries.find(({ key }) => key.text === step);
  return (exact ?? entries.find(({ key }) => key.text.trim().toLowerCase() === step))?.value;
}

export function itemsOf(node: TreeNode | undefined): TreeNode[] {
  if (node?.kind === "list") return node.items;
  return node && !(node.kind === "text" && node.text === "") ? [node] : [];
}

export function dataOf(node: TreeNode): Data {
  if (node.kind === "list") return node.items.map(dataOf);
  if (node.kind !== "map") return node.kind === "text" && !(node.plain && isEmpty(node)) ? node.text : "";
  const entries = node.entries.filter(({ key, value }) => childOf(node, key.text) === value);
  return Object.fromEntries(entries.map(({ key, value }) => [key.text, dataOf(value)]));
}

/** Makes what is missing on the way. The position after a list's last adds an item. */
export function setAt(source: string, path: Path, value: Data): string {
  return applyEdits(source, [{ path, set: value }]);
}

/** A map or list that this leaves empty goes too. */
export function removeAt(source: string, path: Path): string {
  return applyEdits(source, [{ path, remove: true }]);
}

/** One after the other, with the text read and printed once. `noun` is what a refusal calls the text. */
export function applyEdits(source: string, edits: Edit[], noun: string = "contract"): string {
  const opened = openForEditing(source);
  if (!opened.ok) throw new BelayError("bad_input", `The ${noun} cannot be edited. ${opened.cause}`);
  const { text } = opened;
  const document = documentOf(text);
  const style = styleOf(text);
  // The printer puts a blank line of its own above a closing comment.
  const print = (): string =>
    withOwnPadding(document, text)
      .toString(style)
      .replace(/\n\n((?:#.*\n)+)$/, "\n$1");
  const before = print();
  const wasEmpty = !isMap(document.contents);
  for (const edit of edits) {
    const shared = sharedPart(document.contents, edit);
    if (shared) {
      const fix = "Edit it by hand, or write them out.";
      throw new BelayError("bad_input", `The ${noun}'s "${shared.join(".")}" uses YAML anchors. ${fix}`);
    }
    document.contents = (changed(document.contents, edit) ?? null) as Node | null;
  }
  if (!document.contents) return [document.commentBefore, document.comment].flatMap(commentLines).join("");
  const after = print();
  if (after === before) return source;
  if (wasEmpty) return after;
  const kept = keepLayout(text, before, after);
  return substanceOf(kept) === substanceOf(after) ? kept : after;
}

function changed(root: unknown, edit: Edit): unknown {
  if ("remove" in edit) return without(root, edit.path);
  if ("set" in edit) {
    const fresh = nodeOf(edit.set);
    return put(root, edit.path, [], isCollection(fresh) && edit.inline ? Object.assign(fresh, { flow: true }) : fresh);
  }
  const map = edit.path.slice(0, -1).reduce(nodeAt, root);
  const pair = isMap(map) ? pairOf(map, String(edit.path.at(-1))) : undefined;
  if (pair) pair.key = withCommentsOf(pair.key, scalarOf(edit.rename));
  return root;
}

function nodeAt(node: unknown, step: string | number): unknown {
  if (typeof step === "number") return isSeq(node) ? node.items[step] : step === 0 ? node : undefined;
  return isMap(node) ? pairOf(node, step)?.value : undefined;
}

/** The start of the edit's path that other places share, so that the edit would reach them too or miss its own. */
function sharedPart(root: unknown, edit: Edit): Path | undefined {
  let node = root;
  for (const [depth, step] of edit.path.entries()) {
    node = nodeAt(node, step);
    const isLast = depth === edit.path.length - 1;
    if (isLast ? !("rename" in edit) && usesAnchors(node) : isShared(node)) return edit.path.slice(0, depth + 1);
  }
  return undefined;
}

function isShared(node: unknown): boolean {
  if (isMap(node) && node.items.some(({ key }) => nameOf(key) === "<<")) return true;
  return isNode(node) && (isAlias(node) || node.anchor !== undefined);
}

/** The values and the comments, whatever their layout. */
function substanceOf(text: string): string | undefined {
  const { tree, problems } = readYaml(text);
  if (!tree || problems.length > 0) return undefined;
  return JSON.stringify([dataOf(tree), documentOf(text).toString().replace(/\s/g, "")]);
}

function commentLines(comment: string | null): string[] {
  return comment?.split("\n").map((line) => `#${line}\n`) ?? [];
}

function put(node: unknown, [step, ...rest]: Path, keys: string[], value: Node): Node {
  if (step === undefined) return withCommentsOf(node, value);
  if (typeof step === "number") {
    const isBlank = !isNode(node) || (isScalar(node) && !node.value);
    if (!isSeq(node) && !isBlank && step === 0) return put(node, rest, keys, value);
    const list = isSeq(node) ? node : isBlank ? withCommentsOf(node, new YAMLSeq()) : listOf([node]);
    if (list.items.length === 0) list.flow = false;
    const at = Math.min(step, list.items.length);
    list.items[at] = put(list.items[at], rest, keys, value);
    return list;
  }
  const map = isMap(node) ? node : withCommentsOf(node, new YAMLMap());
  const pair = pairOf(map, step) ?? addPair(map, step, keys);
  pair.value = put(pair.value, rest, [...keys, step], value);
  return map;
}

function without(node: unknown, [step, ...rest]: Path): unknown {
  if (step === undefined) return undefined;
  if (typeof step === "number" && !isSeq(node)) return step === 0 ? without(node, rest) : node;
  if (isSeq(node) && typeof step === "number" && step < node.items.length) {
    const left = without(node.items[step], rest);
    node.items.splice(step, 1, ...(left === undefined ? [] : [left]));
    return node.items.length > 0 ? node : undefined;
  }
  const pair = isMap(node) ? pairOf(node, String(step)) : undefined;
  if (!isMap(node) || !pair) return node;
  const left = without(pair.value, rest);
  if (left === undefined) node.items.splice(node.items.indexOf(pair), 1);
  else pair.value = left;
  return node.items.length > 0 ? node : undefined;
}

/** A new key goes after the last of those that the reference lists before it. */
function addPair(map: YAMLMap, key: string, keys: string[]): Pair {
  const order = Object.keys(outlineAt(keys)?.fields ?? {});
  const later = order.includes(key) ? order.slice(order.indexOf(key) + 1) : [];
  const at = map.items.findLastIndex((pair) => !later.includes(nameOf(pair.key))) + 1;
  const pair = new Pair(scalarOf(key));
  const isSpaced = map.items.some((each) => isNode(each.key) && each.key.spaceBefore);
  pair.key.spaceBefore = keys.length === 0 && at > 0 && isSpaced;
  map.items.splice(at, 0, pair);
  return pair;
}

function pairOf(map: YAMLMap, step: string): Pair | undefined {
  return (
    map.items.find(({ key }) => isScalar(key) && key.value === step) ??
    map.items.find(({ key }) => nameOf(key) === step)
  );
}

function nameOf(key: unknown): string {
  return isScalar(key) ? String(key.value).trim().toLowerCase() : "";
}

function nodeOf(value: Data): Node {
  if (typeof value === "string") return scalarOf(value);
  if (Array.isArray(value)) return listOf(value.map(nodeOf));
  const map = new YAMLMap();
  map.items = Object.entries(value).map(([key, each]) => new Pair(scalarOf(key), nodeOf(each)));
  return map;
}

function listOf(items: unknown[]): YAMLSeq {
  return Object.assign(new YAMLSeq(), { items });
}

function scalarOf(text: string): Scalar {
  const scalar = new Scalar(text);
  // A block keeps neither blank text nor space at its edges in every position.
  const hasLooseEdges = text.includes("\n") && /^\s|[ \t]\n?$|\n\n$/.test(text);
  if (text === "" || hasLooseEdges || NEEDS_QUOTES.test(text)) scalar.type = Scalar.QUOTE_DOUBLE;
  else if (text.includes("\n")) scalar.type = Scalar.BLOCK_LITERAL;
  return scalar;
}

function withCommentsOf<Fresh extends Node>(old: unknown, fresh: Fresh): Fresh {
  if (!isNode(old)) return fresh;
  const { comment, commentBefore, spaceBefore } = old;
  return Object.assign(fresh, { comment, commentBefore, spaceBefore });
}

function usesAnchors(node: unknown): boolean {
  let found = false;
  if (isNode(node)) visit(node, { Node: (_key, each) => void (found ||= isShared(each)) });
  return found;
}

function documentOf(text: string): Document {
  return parseDocument(text, { schema: "failsafe", customTags: ["null"], uniqueKeys: false });
}

/** As near to the author's own layout as the printer goes. */
function styleOf(text: string): ToStringOptions {
  return {
    lineWidth: 0,
    doubleQuotedMinMultiLineLength: Infinity,
    indent: /^\w.*:\n( {2,8})\S/m.exec(text)?.[1]?.length ?? 2,
    indentSeq: !/^\w.*:\n- /m.test(text),
  };
}

/** The printer has one setting for the space inside all brackets, and `{ needs: [a] }` mixes both. */
function withOwnPadding(document: Document, text: string): Document {
  visit(document, {
    Collection(_key, node) {
      const isPadded = node.range && node.items.length > 0 ? text[node.range[0] + 1] === " " : isMap(node);
      const { toString } = isMap(node) ? YAMLMap.prototype : YAMLSeq.prototype;
      node.toString = (context, ...rest) =>
        toString.call(node, context && { ...context, flowCollectionPadding: isPadded ? " " : "" }, ...rest);
    },
  });
  return document;
}
