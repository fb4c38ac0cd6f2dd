import type { Contract } from "@/server/contract/contract";
import type { Ruling } from "@/server/run/evidence";

export interface Sentence extends Pick<Ruling, "section" | "sentence"> {
  /** From 1, the same for a judge and for a person. */
  number: number;
}

/** What a judge or a person may rule on: the sentences of `acceptance`, then those of `constraints`, once each. */
export function sentencesOf(contract: Contract): Sentence[] {
  return (["acceptance", "constraints"] as const)
    .flatMap((section) => [...new Set(contract[section].sentences)].map((sentence) => ({ section, sentence })))
    .map((each, index) => ({ number: index + 1, ...each }));
}
