import { diffArrays } from "diff";

/** Past this many differing lines, line endings are paired by position. */
const MAX_ALIGNED_LINES = 500;

export interface Span {
  start: number;
  end: number;
}

export interface Matches {
  /** In order, and without overlap. */
  spans: Span[];
  /** Another match begins inside the first. */
  overlapping: boolean;
}

export function findExact(text: string, old: string): Matches {
  const spans: Span[] = [];
  for (let at = text.indexOf(old); at !== -1; at = text.indexOf(old, at + old.length)) {
    spans.push({ start: at, end: at + old.length });
  }
  const [first] = spans;
  const second = first ? text.indexOf(old, first.start + 1) : -1;
  return { spans, overlapping: first !== undefined && second !== -1 && second < first.end };
}

/** Matches LF and CRLF alike. */
export function findAnyEndings(text: string, old: string): Matches {
  const matches = findExact(withLf(text), withLf(old));
  let dropped = 0;
  let nextCrlf = text.indexOf("\r\n");
  const inText = (position: number): number => {
    for (; nextCrlf !== -1 && nextCrlf < position + dropped; dropped++) nextCrlf = text.indexOf("\r\n", nextCrlf + 2);
    return position + dropped;
  };
  return { ...matches, spans: matches.spans.map(({ start, end }) => ({ start: inText(start), end: inText(end) })) };
}

export function replaceSpans(text: string, spans: Span[], replacement: (span: Span) => string): string {
  const pieces = spans.map((span, index) => text.slice(spans[index - 1]?.end ?? 0, span.start) + replacement(span));
  return pieces.join("") + text.slice(spans.at(-1)?.end ?? 0);
}

/**
 * Prepares the replacement for spans that match `old`. A line that stays keeps its ending, and a new line takes the
 * ending of the one that it replaces or follows.
 */
export function withLocalEndings(text: string, old: string, replacement: string): (span: Span) => string {
  const lines = withLf(replacement).split("\n");
  if (lines.length === 1 || !text.includes("\r\n")) return () => lines.join("\n");
  const origins = alignLines(withLf(old).split("\n"), lines);
  const lastNewline = text.lastIndexOf("\n");
  let newlineAfter = -1;
  return ({ start, end }) => {
    if (newlineAfter < end) newlineAfter = end > lastNewline ? lastNewline : text.indexOf("\n", end);
    const endings = text.slice(start, end).match(/\r?\n/g) ?? [];
    const lastEnding = text[newlineAfter - 1] === "\r" ? "\r\n" : "\n";
    const endingOf = (index: number): string => endings[origins[index] ?? 0] ?? lastEnding;
    return lines.map((line, index) => (index === lines.length - 1 ? line : line + endingOf(index))).join("");
  };
}

/** For each new line, the index of the old line that it comes from. */
function alignLines(before: string[], after: string[]): number[] {
  // The empty text after a final newline is no line.
  const lastLine = Math.max(0, before.length - (before.at(-1) === "" ? 2 : 1));
  const parts = diffArrays(before, after, { maxEditLength: MAX_ALIGNED_LINES });
  if (!parts) return after.map((_, index) => Math.min(index, lastLine));
  const origins: number[] = [];
  let next = 0;
  let replaced = 0;
  for (const { added, removed, count } of parts) {
    for (let line = 0; line < count && !removed; line++) {
      origins.push(Math.min(lastLine, added ? Math.max(0, Math.min(next - replaced + line, next - 1)) : next + line));
    }
    replaced = removed ? count : 0;
    if (!added) next += count;
  }
  return origins;
}

function withLf(text: string): string {
  return text.replaceAll("\r\n", "\n");
}
