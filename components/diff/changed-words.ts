import { diffWordsWithSpace } from "diff";
import type { DiffLine } from "./file-diffs";

export interface Piece {
  text: string;
  changed: boolean;
}

const MAX_LINE_CHARACTERS = 400;
const MAX_EDITED_WORDS = 30;

/** The words that differ, for each run of removed lines that is followed by as many added ones. */
export function changedWords(lines: DiffLine[]): Map<DiffLine, Piece[]> {
  const pieces = new Map<DiffLine, Piece[]>();
  const kinds = lines.map(({ kind }) => kind.charAt(0)).join("");
  for (const { 0: both, 1: removed = "", index } of kinds.matchAll(/(r+)a*/g)) {
    if (both.length !== removed.length * 2) continue;
    for (let offset = index; offset < index + removed.length; offset += 1) {
      const [before, after] = [lines[offset], lines[offset + removed.length]];
      if (before && after) compare(before, after, pieces);
    }
  }
  return pieces;
}

function compare(before: DiffLine, after: DiffLine, pieces: Map<DiffLine, Piece[]>): void {
  const longest = Math.max(before.text.length, after.text.length);
  if (longest > MAX_LINE_CHARACTERS) return;
  const words = diffWordsWithSpace(before.text, after.text, { maxEditLength: MAX_EDITED_WORDS }) ?? [];
  const shared = words.reduce((sum, { added, removed, value }) => sum + (added || removed ? 0 : value.length), 0);
  // Marks all over two unlike lines would say nothing.
  if (shared < longest / 2) return;
  pieces.set(
    before,
    words.filter(({ added }) => !added).map(({ value, removed }) => ({ text: value, changed: removed })),
  );
  pieces.set(
    after,
    words.filter(({ removed }) => !removed).map(({ value, added }) => ({ text: value, changed: added })),
  );
}
