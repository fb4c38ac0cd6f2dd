import { posix } from "node:path";
import { distance } from "fastest-levenshtein";

const PATHS_SHOWN = 5;
const MAX_NAME_CHARACTERS = 255;
const LINES_COMPARED = 40;
const LINES_SHOWN = 20;
const LINE_CHARACTERS = 200;
const MAX_LINES_SEARCHED = 50_000;
/** Below this share of words in common, lines are not worth showing. */
const LEAST_LIKENESS = 0.4;

/** The paths that a missing one may stand for: the same name elsewhere, another extension or case, or a slip. */
export function nearestPaths(wanted: string, paths: Iterable<string>): string[] {
  const name = posix.basename(wanted).toLowerCase();
  if (name.length > MAX_NAME_CHARACTERS) return [];
  const stem = stemOf(name);
  const slack = Math.max(1, Math.floor(stem.length / 3));
  const found: { path: string; edits: number; apart: number }[] = [];
  for (const path of paths) {
    const other = path.slice(path.lastIndexOf("/") + 1).toLowerCase();
    const isComparable = Math.abs(other.length - name.length) <= slack;
    const edits = other === name ? 0 : stemOf(other) === stem ? 1 : isComparable ? distance(name, other) : Infinity;
    const isSwap = edits === 2 && [...other].toSorted().join("") === [...name].toSorted().join("");
    if ((edits <= slack || isSwap) && path !== wanted) found.push({ path, edits, apart: distance(wanted, path) });
  }
  return found
    .toSorted((a, b) => a.edits - b.edits || a.apart - b.apart)
    .slice(0, PATHS_SHOWN)
    .map(({ path }) => path);
}

function stemOf(name: string): string {
  const dot = name.lastIndexOf(".");
  return dot > 0 ? name.slice(0, dot) : name;
}

/** The lines of `text` that are most like `wanted`, as they are now. `first` counts from 1. */
export function closestLines(text: string, wanted: string): { first: number; lines: string[] } | undefined {
  const sought = wanted.trim().split(/\r?\n/, LINES_COMPARED).map(wordsOf);
  const lines = text.split(/\r?\n/, MAX_LINES_SEARCHED);
  const total = sought.reduce((sum, words) => sum + words.size, 0);
  const places = new Map<string, number[]>();
  for (const [place, words] of sought.entries()) {
    for (const word of words) places.set(word, [...(places.get(word) ?? []), place]);
  }
  // Each word of the file votes for the lines at which a match would have to start.
  const votes = new Uint32Array(lines.length);
  for (const [index, line] of lines.entries()) {
    for (const word of wordsOf(line)) {
      for (const place of places.get(word) ?? []) if (index >= place) votes[index - place]! += 1;
    }
  }
  const start = votes.reduce((best, count, index) => (count > votes[best]! ? index : best), 0);
  if (total === 0 || votes[start]! < total * LEAST_LIKENESS) return undefined;
  const from = Math.max(0, start - 1);
  const shown = lines.slice(from, start + Math.min(sought.length + 1, LINES_SHOWN));
  if (shown.at(-1) === "") shown.pop();
  return { first: from + 1, lines: shown };
}

function wordsOf(line: string): Set<string> {
  return new Set(line.slice(0, LINE_CHARACTERS).match(/[\p{L}\p{N}_]+|\S/gu));
}
