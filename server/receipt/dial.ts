import { settingWords } from "@/server/run/dial";
import type { Receipt } from "./receipt";

/** Under which setting the dial accepted a result, and what a person has said of it since. */
export function dialSentences({ dial, audit }: NonNullable<Receipt["review"]>): string[] {
  if (!dial) return [];
  return [
    `Under ${settingWords(dial)}.`,
    ...(dial.tolerated.length > 0 ? [`That setting let these risks pass: ${dial.tolerated.join(", ")}.`] : []),
    ...(audit ? [`${audit.by} audited it and ${audit.decision} it${audit.reason ? `: ${audit.reason}` : "."}`] : []),
  ];
}
