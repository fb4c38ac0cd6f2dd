import { BelayError } from "@/server/base/errors";
import { commentLine, MAX_COMMENTS, MAX_COMMENTS_CHARACTERS } from "./follow-up";
import type { ReviewComment } from "./records";

/** "old" counts lines in the base, and is for a line that the result removed. */
export const SIDES = ["new", "old"] as const;
export type Side = (typeof SIDES)[number];

interface Stored {
  tree: string;
  path: string | null;
  line: number | null;
  side: string;
  text: string;
  authorName: string;
}

/** A stored comment as a follow-up gets it. A `line` there is always one of the files that it starts from, `tree`. */
export function handedOn({ path, line, side, text, ...stored }: Stored, tree: string): ReviewComment {
  const by = stored.authorName;
  if (path === null) return { text, by };
  if (line === null) return { text, path, by };
  if (side === "old") return { text: `(On removed line ${line} of the base) ${text}`, path, by };
  return stored.tree === tree
    ? { text, path, line, by }
    : { text: `(On line ${line} of an earlier result) ${text}`, path, by };
}

/** What fits a follow-up's brief. */
export function requireRoomFor(comments: ReviewComment[]): void {
  if (comments.length > MAX_COMMENTS) {
    throw new BelayError("bad_input", `A review can have ${MAX_COMMENTS} comments. Merge or delete some.`);
  }
  if (comments.map(commentLine).join("").length > MAX_COMMENTS_CHARACTERS) {
    throw new BelayError(
      "bad_input",
      `The comments of a review can have ${MAX_COMMENTS_CHARACTERS} characters in all. Shorten or delete some.`,
    );
  }
}
