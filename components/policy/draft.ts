import "@/components/api/no-eval";
import { applyPatch, structuredPatch } from "diff";
import { z } from "zod";
import { ended } from "@/components/diff/file-diffs";

/** Unsaved text, with the version that it began from. */
export const draftSchema = z.object({ text: z.string(), base: z.object({ version: z.number(), text: z.string() }) });
export type Draft = z.infer<typeof draftSchema>;

const MAX_EDIT_LINES = 2000;

/** The editor knows one kind of line ending. */
export function asEdited(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** The draft with what was saved meanwhile worked in. Undefined if both changed the same place. */
export function merged({ text, base }: Draft, theirs: string): string | undefined {
  const [from = "", to = "", mine = ""] = [base.text, theirs, text].map((each) => ended(asEdited(each)));
  const patch = structuredPatch("", "", from, to, undefined, undefined, { context: 2, maxEditLength: MAX_EDIT_LINES });
  // Rules look alike, so a change that fits in two places might land in the wrong one.
  const fitsOnce = patch?.hunks.every(({ lines }) => {
    const old = lines.filter((line) => !line.startsWith("+")).map((line) => line.slice(1));
    const place = `\n${old.join("\n")}\n`;
    return [from, mine].every((each) => `\n${each}`.indexOf(place) === `\n${each}`.lastIndexOf(place));
  });
  return (patch && fitsOnce && applyPatch(mine, patch)) || undefined;
}
