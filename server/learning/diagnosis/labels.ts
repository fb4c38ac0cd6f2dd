import type { RunDiagnosis } from "@/server/database/generated/client";
import type { Diagnosis } from "@/server/run/diagnosis";
import { patternKey } from "./cluster";

export type Labels = Pick<RunDiagnosis, "byRules" | "byModel" | "byPerson">;
type Standing = Pick<RunDiagnosis, "cause" | "signature" | "patternKey" | "labelledBy">;

/** A person's label stands before a model's, and that before the rules'. */
export function standingIn({ byRules, byModel, byPerson }: Labels): Diagnosis {
  return JSON.parse(byPerson ?? byModel ?? byRules) as Diagnosis;
}

/** For words of a diagnosis that are shown apart from its label. */
export function credited(words: string, { labelledBy }: Diagnosis): string {
  return labelledBy.kind === "model" ? `Model-labelled: ${words}` : words;
}

/** The labels, with the columns that patterns are counted by. */
export function columnsOf({ byRules, byModel, byPerson }: Labels): Labels & Standing {
  const labels = { byRules, byModel, byPerson };
  const { cause, signature, labelledBy: by } = standingIn(labels);
  const labelledBy = by.kind === "model" && by.scripted ? "scripted" : by.kind;
  return { ...labels, cause, signature, patternKey: patternKey({ cause, signature }), labelledBy };
}
