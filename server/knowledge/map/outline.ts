import type { Parser, SyntaxNode, Tree } from "@lezer/common";
import { oneLine } from "@/server/base/visible";
import { pace } from "@/server/workspace/pace";
import { extensionOf, languageOf, type Language } from "./languages";

const MAX_PARSE_MS = 3000;
const STEPS_BETWEEN_LOOKS = 200;
const MAX_NESTING = 12;
const MAX_DEFINITIONS = 5000;
const SIGNATURE_CHARACTERS = 140;

export interface Definition {
  name: string;
  /** From 1. */
  line: number;
  lastLine: number;
  /** The line that names it. */
  signature: string;
  /** How many definitions it lies in. */
  depth: number;
  isPublic: boolean;
}

/** `problem` ends a sentence that starts with the file's name. */
export type Outline = { ok: true; definitions: Definition[] } | { ok: false; problem: string };

function hasOutline(path: string): boolean {
  return languageOf(path) !== undefined || /^(md|mdx|markdown)$/.test(extensionOf(path));
}

/** A source file's definitions, or a Markdown file's headings. The parsers read on past a syntax error. */
export async function outlineOf(path: string, text: string): Promise<Outline> {
  if (!hasOutline(path)) return { ok: false, problem: "is in no language that Belay can outline" };
  const language = languageOf(path);
  if (!language) return { ok: true, definitions: headingsOf(text) };
  const tree = await parse(await language.load(extensionOf(path)), text);
  return tree
    ? { ok: true, definitions: definitionsIn(tree, text, language) }
    : { ok: false, problem: "is too intricate to parse" };
}

/** In slices, so that other runs get their turn. */
async function parse(parser: Parser, text: string): Promise<Tree | undefined> {
  const deadline = performance.now() + MAX_PARSE_MS;
  const parsing = parser.startParse(text);
  try {
    for (let step = 1; ; step++) {
      const tree = parsing.advance();
      if (tree) return tree;
      if (step % STEPS_BETWEEN_LOOKS !== 0) continue;
      if (performance.now() > deadline) return undefined;
      await pace();
    }
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

function definitionsIn(tree: Tree, text: string, language: Language): Definition[] {
  const starts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  const found: Definition[] = [];
  const define = (node: SyntaxNode, name: SyntaxNode, depth: number): void => {
    const line = lineAt(starts, name.from);
    // Never from the middle of a string, where the rest of a secret would go unrecognised.
    const from = [starts[line - 1]!, node.from, name.from].find(
      (at) => at >= starts[line - 1]! && name.from - at <= SIGNATURE_CHARACTERS,
    )!;
    const whole = text.slice(from, Math.min(starts[line] ?? text.length, name.to + 2 * SIGNATURE_CHARACTERS));
    const signature = oneLine(whole.replace(/[{:;]\s*$/, ""), SIGNATURE_CHARACTERS);
    const written = text.slice(name.from, name.to);
    // A name for something imported is not where that thing is defined.
    if (!/^[#~$\p{L}_][$\p{L}\p{N}_]*$/u.test(written) || /= require\(/.test(signature)) return;
    const isPublic = language.isPublic(written, signature);
    found.push({ name: written, line, lastLine: lineAt(starts, node.to - 1), signature, depth, isPublic });
  };
  const visit = (parent: SyntaxNode, depth: number, nesting: number): void => {
    for (let node = parent.firstChild; node && found.length < MAX_DEFINITIONS; node = node.nextSibling) {
      const special = language.nameOf?.(node, text);
      const holders = Object.hasOwn(language.defines, node.name) ? language.defines[node.name]! : [];
      const names = special ? [special] : holders.flatMap((type) => node!.getChildren(type));
      // Only a list of variables defines several. A later name of the same type is a parent's or a result's.
      for (const name of /Variable|(Const|Var)Spec/.test(node.name) ? names : names.slice(0, 1))
        define(node, name, depth);
      if (nesting < MAX_NESTING && language.holds.includes(node.name))
        visit(node, depth + Math.sign(names.length), nesting + 1);
    }
  };
  visit(tree.topNode, 0, 0);
  return found;
}

function lineAt(starts: number[], position: number): number {
  let [low, high] = [0, starts.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (starts[middle]! <= position) low = middle + 1;
    else high = middle;
  }
  return low;
}

function headingsOf(text: string): Definition[] {
  let isCode = false;
  return text.split("\n").flatMap((written, index) => {
    if (/^\s*(```|~~~)/.test(written)) isCode = !isCode;
    if (isCode || !/^#{1,6} /.test(written)) return [];
    const signature = oneLine(written, SIGNATURE_CHARACTERS);
    return [{ name: signature, line: index + 1, lastLine: index + 1, signature, depth: 0, isPublic: false }];
  });
}
