/** A fault in a contract's text. Lines and columns count from 1. */
export interface Problem {
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
  message: string;
}

export const MAX_PROBLEMS = 100;
const LONGEST_QUOTE = 60;

/** Start and end offsets in the contract's text. */
export type Span = readonly [number, number];

export interface Finding {
  span: Span;
  message: string;
}

/** A value as a message shows it: on one line, and short. */
export function quote(text: string): string {
  const shown = Array.from(text.slice(0, 2 * LONGEST_QUOTE + 1));
  return JSON.stringify(shown.length > LONGEST_QUOTE ? `${shown.slice(0, LONGEST_QUOTE).join("")}…` : text);
}

/** The findings in line order, each once, although an alias may lead to one many times. */
export function toProblems(text: string, findings: Finding[]): Problem[] {
  const distinct = [...new Map(findings.map((found) => [`${found.span[0]} ${found.message}`, found])).values()];
  distinct.sort((a, b) => a.span[0] - b.span[0]);
  const shown = distinct.slice(0, MAX_PROBLEMS);
  const next = distinct[MAX_PROBLEMS];
  if (next) shown.push({ span: next.span, message: `${distinct.length - MAX_PROBLEMS} more from here on, not shown.` });
  return shown.map(({ span: [start, end], message }) => {
    const from = positionOf(text, start);
    const to = positionOf(text, start + text.slice(start, end).trimEnd().length);
    return { ...from, endLine: to.line, endColumn: to.column, message };
  });
}

function positionOf(text: string, offset: number): { line: number; column: number } {
  const lines = text.slice(0, offset).split("\n");
  return { line: lines.length, column: (lines.at(-1)?.length ?? 0) + 1 };
}
