import type { Contract } from "@/server/contract/contract";
import type { Ruling } from "@/server/run/evidence";

export interface Sentence extends Pick<Ruling, "section" | "sentence"> {
  /** From 1, the same for a judge and for a person. */
  number: number;
}

/** What a judge or a person may rule on: the sentences of `acceptance`, then those of `constraints`, once each. */
export function sentencesOf(contract: Contract): Sentence[] {
  return judgedSentencesOf(contract).filter(({ section }) => section !== "approval_required");
}

/** A judge also rules on those of `approval_required`. A person answers these by accepting the result, or not. */
export function judgedSentencesOf({ acceptance, constraints, approvalRequired }: Contract): Sentence[] {
  const sections = [
    ["acceptance", acceptance],
    ["constraints", constraints],
    ["approval_required", approvalRequired],
  ] as const;
  return sections
    .flatMap(([section, { sentences }]) => [...new Set(sentences)].map((sentence) => ({ section, sentence })))
    .map((each, index) => ({ number: index + 1, ...each }));
}
