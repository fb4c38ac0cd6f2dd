import { matchAt, readingsAt, resumptionsAt, SPECIAL } from "./readings";

/** Fewer characters at a cut say little about a secret, and would often be ordinary text. */
const MIN_AT_CUT = 4;
const MIN_AT_ELLIPSIS = 8;

/** What `base/bounded-text.ts` puts in the place of the middle of a long text. */
export const CUT = /\n\[\d+ bytes? left out\]\n/g;
/** A cut, or the mark of `oneLine`, perhaps after the first half of an escape. */
const BEFORE_CUT = /(?:[%\\&][#\w%\\]{0,10})?(?=(…)|\n\[\d+ bytes? left out\])/y;

export const IS_SPECIAL: Uint8Array = new Uint8Array(0x10000);
for (const character of SPECIAL) IS_SPECIAL[character.charCodeAt(0)] = 1;

/** Where the text from `start` stops spelling the form from `from`, if it spells all of it, or enough before a cut. */
export function endOfMatch(form: string, from: number, text: string, start: number): number | undefined {
  let [index, at] = [from, start];
  while (index < form.length && !IS_SPECIAL[text.charCodeAt(at)]) {
    if (text.charCodeAt(at++) !== form.charCodeAt(index++)) return undefined;
  }
  return index === form.length ? at : search(form, from, text, [index, at]);
}

/** As `endOfMatch`, for the rest of a form whose start was cut away. The text at `start` means `first`. */
export function endOfRemnant(form: string, first: string, text: string, start: number): number | undefined {
  let longest: number | undefined;
  const last = form.length - MIN_AT_CUT;
  for (let from = form.indexOf(first, 1); from !== -1 && from <= last; from = form.indexOf(first, from + 1)) {
    const end = endOfMatch(form, from, text, start);
    if (end !== undefined) longest = Math.max(longest ?? end, end);
  }
  return longest;
}

type State = [index: number, at: number, afterBreak?: boolean];

/** Text such as `%25` or `\\` can be read in several ways, so each is followed. */
function search(form: string, from: number, text: string, first: State): number | undefined {
  const open = [first];
  const seen = new Set<number>();
  let longest: number | undefined;
  for (let state = open.pop(); state; state = open.pop()) {
    const [index, at, afterBreak = false] = state;
    const key = (at * (form.length + 1) + index) * 2 + Number(afterBreak);
    if (seen.has(key)) continue;
    seen.add(key);

    const end = index === form.length ? at : endAtCut(text, at, index - from);
    if (end !== undefined) longest = Math.max(longest ?? end, end);
    if (index === form.length) continue;
    for (const [meaning, next] of readingsAt(text, at)) {
      if (form.startsWith(meaning, index)) open.push([index + meaning.length, next]);
    }
    if (index > from && !afterBreak) for (const next of resumptionsAt(text, at)) open.push([index, next, true]);
  }
  return longest;
}

function endAtCut(text: string, at: number, matched: number): number | undefined {
  const cut = matched >= MIN_AT_CUT && matchAt(BEFORE_CUT, text, at);
  return cut && (!cut[1] || matched >= MIN_AT_ELLIPSIS) ? at + cut[0].length : undefined;
}
