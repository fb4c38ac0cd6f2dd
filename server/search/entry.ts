import { receiptOf, type Receipt } from "@/server/receipt/receipt";
import { commentLine } from "@/server/run/follow-up";
import type { Review, Verdict } from "@/server/run/records";
import type { RunState } from "@/server/run/state";

const MAX_TEXT_CHARACTERS = 100_000;

/** All that a receipt can be found by. */
export interface Entry {
  organisationId: string;
  projectId: string;
  verdict: Verdict;
  review: Review["decision"] | null;
  /** The names that its agent goes by, and its models. */
  agents: string[];
  /** Each changed file, and the old name of a renamed one. */
  paths: string[];
  text: string;
  finishedAt: string;
  changed: number;
  notVerified: number;
}

/** Null for a run that has no receipt, as after a raise has reopened it. */
export function entryOf(run: RunState): Entry | null {
  const receipt = receiptOf(run);
  if (!receipt) return null;
  const paths = receipt.changed.flatMap(({ path, from }) => (from === undefined ? [path] : [path, from]));
  return {
    organisationId: run.organisationId,
    projectId: run.projectId,
    verdict: receipt.verdict,
    review: receipt.review?.decision ?? null,
    agents: agentsOf(receipt),
    paths,
    text: [...sentencesOf(receipt), ...paths].filter(Boolean).join("\n").slice(0, MAX_TEXT_CHARACTERS),
    finishedAt: receipt.finishedAt,
    changed: receipt.changed.length,
    notVerified: receipt.notVerified.length,
  };
}

function agentsOf({ agent, model, models = [], fallback, attested }: Receipt): string[] {
  const name = agent?.name ?? (model ? "built-in" : attested && "attested");
  return [name, model?.id, fallback?.id, ...models.map(({ id }) => id)].flatMap((each) => each ?? []);
}

/** What matters most comes first, and so is the last to be cut. */
function sentencesOf(receipt: Receipt): (string | null | undefined)[] {
  const { review } = receipt;
  return [
    receipt.runId,
    receipt.name,
    receipt.author,
    review?.by,
    review?.reason,
    receipt.objective,
    receipt.stop?.detail,
    ...(review?.comments ?? []).map(commentLine),
    ...receipt.verified.map(({ name }) => name),
    ...receipt.notVerified.flatMap(({ name, reason }) => [name, reason]),
    ...receipt.judged.flatMap(({ sentence, reason }) => [sentence, reason]),
    ...receipt.decisions.flatMap(({ text, reason }) => [text, reason]),
    ...receipt.risks.map(({ text }) => text),
    ...receipt.effects.flatMap(({ tool, detail }) => [tool, detail]),
    ...receipt.approvals.flatMap(({ tool, reason }) => [tool, reason]),
  ];
}
