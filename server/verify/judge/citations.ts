import type { Ruling } from "@/server/run/evidence";
import { NoExhibit, type Exhibits } from "./exhibits";

export type Citation = Ruling["citations"][number];

/** In letters and digits. A shorter quote would be found almost anywhere. */
const MIN_QUOTE_CHARACTERS = 8;

/** Lines that every file's diff has, which therefore show nothing. */
const DIFF_HEADER = /^(diff --git |index |--- |\+\+\+ )/;

/** Why the citation is no evidence, or nothing when its quote is where it says. Only white space may differ. */
export async function faultOf(citation: Citation, exhibits: Exhibits): Promise<string | undefined> {
  const quote = squeezed(citation.quote);
  try {
    const texts = (await textsOf(citation, exhibits)).map(squeezed);
    if (!texts.some((text) => text.includes(quote))) {
      return `Its quote is not in the ${citation.source} ${JSON.stringify(citation.name)}. Copy it exactly.`;
    }
    const weight = quote.match(/[\p{L}\p{N}]/gu)?.length ?? 0;
    if (weight >= MIN_QUOTE_CHARACTERS || (quote !== "" && texts.includes(quote))) return undefined;
    return `Its quote is too short to show anything. Quote at least ${MIN_QUOTE_CHARACTERS} letters or digits.`;
  } catch (error) {
    if (error instanceof NoExhibit) return error.message;
    throw error;
  }
}

async function textsOf({ source, name }: Citation, exhibits: Exhibits): Promise<string[]> {
  switch (source) {
    case "file":
      return [await exhibits.file(name)];
    case "check":
      return [exhibits.checkOutput(name)];
    case "effect":
      return [exhibits.effect(name)];
    case "diff":
      return readingsOf(await exhibits.diffOf(name));
  }
}

/** A diff as it is printed, and its old and new lines without their markers. */
function readingsOf(diff: string): string[] {
  const [header = "", ...hunks] = diff.split(/\n@@ .*/);
  const lines = hunks.join("").split("\n");
  const without = (marker: string): string[] =>
    lines.filter((line) => !line.startsWith(marker)).map((line) => line.slice(1));
  const facts = header.split("\n").filter((line) => !DIFF_HEADER.test(line));
  return [[...facts, ...lines], without("-"), without("+")].map((reading) => reading.join("\n"));
}

function squeezed(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}
