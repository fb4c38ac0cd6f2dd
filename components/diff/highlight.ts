import type { Parser, Tree } from "@lezer/common";
import { highlightCode, tagHighlighter, tags } from "@lezer/highlight";
import type { DiffLine } from "./file-diffs";

export interface Token {
  text: string;
  /** A class name, or nothing for plain text. */
  colour: string;
}

const MAX_LINE_CHARACTERS = 1000;
/** An agent writes what is parsed, and a parser can be made to crawl. What is left then stays plain. */
const BUDGET_MS = 250;

// None is green or red, which mean added and removed.
const COLOURS = tagHighlighter([
  { tag: [tags.keyword, tags.self, tags.null], class: "text-code-keyword" },
  { tag: [tags.string, tags.regexp, tags.character], class: "text-code-string" },
  { tag: [tags.number, tags.bool, tags.atom, tags.escape], class: "text-code-number" },
  { tag: [tags.comment, tags.meta], class: "text-muted italic" },
  {
    tag: [
      tags.typeName,
      tags.className,
      tags.function(tags.variableName),
      tags.function(tags.propertyName),
      tags.definition(tags.propertyName),
    ],
    class: "text-code-name",
  },
]);

/** A patch holds only pieces of a file, so each side of each hunk is parsed by itself. */
export function highlight(parser: Parser, lines: DiffLine[], budgetMs: number = BUDGET_MS): Map<DiffLine, Token[]> {
  const tokens = new Map<DiffLine, Token[]>();
  const until = performance.now() + budgetMs;
  for (const side of hunksOf(lines).flatMap(sidesOf)) {
    const code = side.map(({ text }) => text).join("\n");
    const tree = parseBy(parser, code, until);
    if (!tree) break;
    const rows: Token[][] = [[]];
    const put = (text: string, colour: string): unknown => rows.at(-1)?.push({ text, colour });
    highlightCode(code, tree, COLOURS, put, () => rows.push([]));
    side.forEach((line, index) => line.text.length <= MAX_LINE_CHARACTERS && tokens.set(line, rows[index] ?? []));
  }
  return tokens;
}

function hunksOf(lines: DiffLine[]): DiffLine[][] {
  const hunks: DiffLine[][] = [[]];
  for (const line of lines) {
    if (line.kind !== "note") hunks.at(-1)?.push(line);
    else if (line.text.startsWith("@@")) hunks.push([]);
  }
  return hunks;
}

/** The new side comes last, so that it colours the lines which both have. */
function sidesOf(hunk: DiffLine[]): DiffLine[][] {
  const after = hunk.filter(({ kind }) => kind !== "removed");
  return after.length === hunk.length ? [after] : [hunk.filter(({ kind }) => kind !== "added"), after];
}

function parseBy(parser: Parser, code: string, until: number): Tree | undefined {
  const parse = parser.startParse(code);
  while (performance.now() < until) {
    const tree = parse.advance();
    if (tree) return tree;
  }
  return undefined;
}
