import { Composer, CST, type Document, isScalar, Lexer, type ParsedNode, Parser, visit, type YAMLError } from "yaml";
import type { Finding, Span } from "./findings";

const MAX_DEPTH = 32;
const MAX_TOKENS = 50_000;

export const COLON_IN_TEXT = 'YAML reads ": " in unquoted text as the end of a key. Put the whole text in quotes.';
export const STAR_IN_TEXT = 'YAML reads a leading "*" as an alias. Put the value in quotes, as in "*.ts".';
export const BANG_IN_TEXT = 'YAML reads a leading "!" as a tag and drops it. Put the value in quotes.';
export const CURLY_QUOTES = "curly quotes are not quotes in YAML. Use straight ones (\" or ').";
export const ODD_SPACE = "this line has a no-break or invisible space, which YAML reads as text. Use plain spaces.";
export const ODD_SPACES = /[\u00a0\u2000-\u200b\u202f\u3000\ufeff]/;

const TAB_INDENT = "this line is indented with a tab. Use spaces.";
const TOO_MUCH = {
  depth: `the contract is nested more than ${MAX_DEPTH} levels deep. Look for a bracket that is not closed.`,
  tokens: `the contract has more than ${MAX_TOKENS} YAML tokens. Use globs in place of long lists.`,
};

type Syntax = { ok: true; root: ParsedNode | null } | { ok: false; problems: Finding[] };

/** Stops where the text passes a limit, before any recursion or any error for each token can be costly. */
export function tokensWithin(
  text: string,
  most: { depth: number; tokens: number },
): CST.Token[] | { passed: "depth" | "tokens"; span: Span } {
  const parser = new Parser();
  const tokens: CST.Token[] = [];
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    const { stack } = parser;
    const isTooDeep = stack.length > most.depth && stack.filter(CST.isCollection).length > most.depth;
    const passed = isTooDeep ? "depth" : ++count > most.tokens ? "tokens" : undefined;
    if (passed) return { passed, span: [parser.offset - 1, parser.offset] };
  }
  return [...tokens, ...parser.end()];
}

/** The one document in the text. Every scalar in it is a string, so `1.10` and `true` stay as they were written. */
export function parseYaml(text: string): Syntax {
  const tokens = tokensWithin(text, { depth: MAX_DEPTH, tokens: MAX_TOKENS });
  if (!Array.isArray(tokens)) return { ok: false, problems: [{ span: tokens.span, message: TOO_MUCH[tokens.passed] }] };

  const documents = [...new Composer({ schema: "failsafe", uniqueKeys: false }).compose(tokens, true, text.length)];
  const problems = syntaxProblems(text, documents);
  if (problems.length > 0) return { ok: false, problems };

  const [first, second] = documents.filter(({ contents }) => contents && !(isScalar(contents) && !contents.value));
  if (!second) return { ok: true, root: first?.contents ?? null };
  const message = "a second YAML document starts here. Keep one contract in a file.";
  return { ok: false, problems: [{ span: [second.range[0], second.range[0] + 3], message }] };
}

/** The parser's errors, each as its cause and its fix. */
export function syntaxProblems(text: string, documents: Document[]): Finding[] {
  const errors = documents.flatMap((document) => document.errors);
  return errors.length === 0 ? [] : (foreignLines(text) ?? explainErrors(text, errors, openQuotesIn(text, documents)));
}

/** These lines throw the parser off, so that its errors point at other lines. */
function foreignLines(text: string): Finding[] | undefined {
  const kinds: [RegExp, string][] = [[/^```.*/gm, "this line is a Markdown code fence. Remove it."]];
  // Tabs may indent JSON, and a script in YAML may have a line that starts with two slashes.
  if (/^\s*(\{|\/\/)/.test(text))
    kinds.push([/^[ \t]*\/[/*].*/gm, 'only "#" starts a comment here. Remove this line.']);
  else kinds.push([/^\t+(?=[^\s#])/gm, TAB_INDENT]);
  const findings = kinds.flatMap(([pattern, message]) =>
    [...text.matchAll(pattern)].map(({ index, 0: match }): Finding => ({
      span: [index, index + match.length],
      message,
    })),
  );
  return findings.length > 0 ? findings : undefined;
}

/** The start of each quote that is never closed, by the offset at which the parser gave up on it. */
function openQuotesIn(text: string, documents: Document[]): Map<number, number> {
  const starts = new Map<number, number>();
  for (const document of documents) {
    visit(document, {
      Scalar: (_, { type, range }) => {
        if (range && type?.startsWith("QUOTE") && text[range[0]] !== text[range[1] - 1]) starts.set(range[1], range[0]);
      },
    });
  }
  return starts;
}

/** One fault sets off several errors, so only the first on each line is kept. */
function explainErrors(text: string, errors: YAMLError[], openQuotes: Map<number, number>): Finding[] {
  const findings: Finding[] = [];
  let lineEnd = -1;
  for (const error of errors.toSorted((a, b) => a.pos[0] - b.pos[0])) {
    const start = Math.min(openQuotes.get(error.pos[0]) ?? error.pos[0], text.length);
    if (start <= lineEnd) continue;
    const lineStart = start === 0 ? 0 : text.lastIndexOf("\n", start - 1) + 1;
    const lineBreak = text.indexOf("\n", start);
    lineEnd = lineBreak === -1 ? text.length : lineBreak;
    findings.push({
      span: [start, lineEnd],
      message: explain(error, text.slice(lineStart, lineEnd), text.slice(start, lineEnd)),
    });
  }
  return findings;
}

function explain(error: YAMLError, line: string, rest: string): string {
  if (error.code === "TAB_AS_INDENT") return TAB_INDENT;
  if (ODD_SPACES.test(line)) return ODD_SPACE;
  if (/(^ *|[:\-[,] )[“‘„]/.test(line)) return CURLY_QUOTES;
  if (/(^ *|[:\-[,] |\[)\*/.test(line)) return STAR_IN_TEXT;
  if (/[:-] !/.test(line)) return BANG_IN_TEXT;
  if (error.message.startsWith("Unexpected scalar at node end")) {
    return "text goes on after a closing quote or bracket. Put the whole text in single quotes.";
  }
  switch (error.code) {
    case "BLOCK_AS_IMPLICIT_KEY":
      return /:( |$)/.test(rest)
        ? COLON_IN_TEXT
        : 'the next line is indented too far, or carries on this text with ": " in it. Line it up, or quote the text.';
    case "BAD_SCALAR_START":
      return `unquoted text cannot start with ${JSON.stringify(rest.charAt(0))}. Put the whole text in quotes.`;
    case "BAD_DQ_ESCAPE":
      return "a backslash in double quotes starts an escape. Use single quotes, or write two backslashes.";
    case "MULTILINE_IMPLICIT_KEY":
      return 'this line is not "key: value". Put a colon and a space after the key, or indent the line.';
    default:
      return `this is not valid YAML: ${error.message.slice(0, 160).replace(/\s+/g, " ")}. Check the indentation, quotes and brackets.`;
  }
}
