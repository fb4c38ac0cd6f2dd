import { BelayError } from "@/server/base/errors";
import { CAUSE_WORDS, type Cause, type Trait } from "@/server/run/diagnosis";
import { catchUp } from "../diagnosis/intake";
import { diagnosedRunOf, findPattern, rowsOfPattern, sharedBy, type Pattern } from "../diagnosis/patterns";
import type { Reading } from "./past-runs";

const MAX_EXAMPLES = 3;

/** What drafts are made from. Its words come from traces, and so from agents, tools and repositories. */
export interface Evidence {
  key: string;
  cause: Exclude<Cause, "infrastructure">;
  signature: string;
  runs: number;
  /** The summaries of the latest diagnoses. */
  examples: string[];
  shared: Trait[];
}

export function titleOf({ cause, signature }: Pick<Pattern, "cause" | "signature">): string {
  return `${CAUSE_WORDS[cause]}: ${signature}`;
}

/** Of the project's own work. Trials teach the improvement loop, and not the ladder. */
export async function evidenceOf({ journal, projectId }: Reading, key: string): Promise<Evidence> {
  const { database } = journal;
  await catchUp(journal, projectId);
  const { cause, signature, runs } = await findPattern(database, { projectId, key });
  if (cause === "infrastructure") {
    throw new BelayError("bad_input", "This pattern is no failure of the agent, so no lesson can prevent it.");
  }
  const rows = await rowsOfPattern(database, { projectId, key });
  const examples = [...new Set(rows.map((row) => diagnosedRunOf(row).summary))].slice(0, MAX_EXAMPLES);
  return { key, cause, signature, runs, examples, shared: sharedBy(rows) };
}
