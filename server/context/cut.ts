import { bytesOf } from "./budget";
import type { Part } from "./part";
import { asData, holdsData } from "./untrusted";

const SHRINK_BY = 0.9;

/** The text within `bytes`, cut between lines where it has any, under its own heading. Empty if not even that fits. */
export function cutTo(text: string, bytes: number, { cut, rest }: Pick<Part, "cut" | "rest">): string {
  if (cut === "never" || bytesOf(text) <= bytes) return text;
  const heading = /^#.*\n+/.exec(text)?.[0] ?? "";
  const body = text.slice(heading.length);
  const keeping = (characters: number): string => {
    const ofHead = { end: characters, middle: Math.ceil(characters / 2), start: 0 }[cut];
    const head = headOf(body, ofHead);
    const tail = tailOf(body, characters - ofHead);
    const gap = `[${body.length - head.length - tail.length} characters are left out here.${rest ? ` ${rest}` : ""}]`;
    const kept = [head, gap, tail].filter(Boolean).join("\n");
    // The cut may have taken one end of a fence.
    return heading + (holdsData(body) ? asData(kept, "a part of the brief that quotes outside content") : kept);
  };
  for (let characters = Math.min(body.length, Math.floor(bytes)); ; characters = Math.floor(characters * SHRINK_BY)) {
    const shorter = keeping(Math.max(0, characters));
    if (bytesOf(shorter) <= bytes) return shorter;
    if (characters <= 0) return "";
  }
}

function headOf(text: string, characters: number): string {
  const lineEnd = text.lastIndexOf("\n", characters);
  return text.slice(0, lineEnd > characters / 2 ? lineEnd : characters);
}

function tailOf(text: string, characters: number): string {
  const start = text.length - characters;
  const lineStart = text.indexOf("\n", start - 1) + 1;
  return text.slice(lineStart > 0 && lineStart < start + characters / 2 ? lineStart : start);
}

/** Shares `room` out evenly. What a small size does not need goes to the larger ones. */
export function sharesOf(sizes: number[], room: number): number[] {
  let left = Math.max(0, room);
  let most = Infinity;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    most = Math.floor(left / (sizes.length - index));
    if (size > most) break;
    left -= size;
  }
  return sizes.map((size) => Math.min(size, most));
}
