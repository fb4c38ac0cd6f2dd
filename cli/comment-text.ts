import type { ReviewComment } from "@/server/run/records";

/** As compilers and grep write a place. A time of day is none. */
const PLACE = /^(?!\d+:)([^\s:]+):([1-9]\d{0,8}):\s+(?=\S)/;

export function commentIn(written: string): ReviewComment {
  const [place, path, line] = PLACE.exec(written) ?? [];
  return place ? { path, line: Number(line), text: written.slice(place.length) } : { text: written };
}
