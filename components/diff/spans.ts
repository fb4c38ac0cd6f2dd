import { visible } from "@/server/base/visible";
import type { Piece } from "./changed-words";
import type { Token } from "./highlight";

export type Span = Piece & Token;

/** A line, cut wherever its colour or its mark of change begins or ends. A last CR is left for the row to show. */
export function spansOf(line: string, pieces: Piece[] | undefined, tokens: Token[] | undefined): Span[] {
  const text = line.endsWith("\r") ? line.slice(0, -1) : line;
  // Whether a character hides depends on its neighbours, so a line with a hidden one is not cut at all.
  if (visible(text) !== text) return [{ text: visible(text), changed: false, colour: "" }];
  const marks = ends(pieces ?? []);
  const colours = ends(tokens ?? []);
  const spans: Span[] = [];
  for (let at = 0, mark = 0, colour = 0; at < text.length;) {
    while ((marks[mark] ?? Infinity) <= at) mark += 1;
    while ((colours[colour] ?? Infinity) <= at) colour += 1;
    const end = Math.min(marks[mark] ?? Infinity, colours[colour] ?? Infinity, text.length);
    spans.push({
      text: text.slice(at, end),
      changed: pieces?.[mark]?.changed ?? false,
      colour: tokens?.[colour]?.colour ?? "",
    });
    at = end;
  }
  return spans;
}

function ends(parts: { text: string }[]): number[] {
  let end = 0;
  return parts.map(({ text }) => (end += text.length));
}
