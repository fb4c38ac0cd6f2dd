import { BelayError } from "@/server/base/errors";
import { CAUSE_WORDS, type Cause, type LabelCounts, type Trait } from "@/server/run/diagnosis";
import { catchUp } from "../diagnosis/intake";
import { credited, standingIn } from "../diagnosis/labels";
import { findPattern, rowsOfPattern, sharedBy, type Pattern } from "../diagnosis/patterns";
import type { Reading } from "./past-runs";

const MAX_EXAMPLES = 3;

/** What drafts are made from. Its words come from traces, and so from agents, tools and repositories. */
export interface Evidence {
  key: string;
  cause: Exclude<Cause, "infrastructure">;
  signature: string;
  runs: number;
  labels: LabelCounts;
  /** The summaries of the latest diagnoses. */
  examples: string[];
  shared: Trait[];
}

export function titleOf(pattern: Pick<Pattern, "cause" | "signature" | "runs" | "labels">): string {
  return `${CAUSE_WORDS[pattern.cause]}${modelMarkOf(pattern)}: ${pattern.signature}`;
}

/** Empty unless a model's labels put runs in the pattern. */
export function modelMarkOf({ runs, labels: { model, scripted } }: Pick<Pattern, "runs" | "labels">): string {
  if (model === 0) return "";
  return `, ${model < runs ? "partly " : ""}model-labelled${scripted > 0 ? " (scripted)" : ""}`;
}

/** Of the project's own work. Trials teach the improvement loop, and not the ladder. */
export async function evidenceOf({ journal, projectId }: Reading, key: string): Promise<Evidence> {
  const { database } = journal;
  await catchUp(journal, projectId);
  const { cause, signature, runs, labels } = await findPattern(database, { projectId, key });
  if (cause === "infrastructure") {
    throw new BelayError("bad_input", "This pattern is no failure of the agent, so no lesson can prevent it.");
  }
  const rows = await rowsOfPattern(database, { projectId, key });
  const summaries = rows.map(standingIn).map((diagnosis) => credited(diagnosis.summary, diagnosis));
  const examples = [...new Set(summaries)].slice(0, MAX_EXAMPLES);
  return { key, cause, signature, runs, labels, examples, shared: sharedBy(rows) };
}
