import { BelayError } from "@/server/base/errors";
import type { Journal } from "@/server/journal/journal";
import { reviewSchema } from "@/server/run/records";
import type { RunState } from "@/server/run/state";
import { currentRounds } from "@/server/workflow/state";
import { readChild, type Parenting } from "../children";

/** The run of a stage takes a review only while a `deliver` stage waits for one. */
export async function requireOffered({ database }: Journal, { runId, parent }: RunState): Promise<void> {
  if (parent?.role !== "stage") return;
  const row = await database.prisma.run.findUnique({ where: { id: runId }, select: { offered: true } });
  if (row?.offered) return;
  throw new BelayError(
    "conflict",
    `${runId} is a stage that no delivery waits for, so it takes no review. Review its workflow, ${parent.runId}.`,
  );
}

/** Whoever has reviewed the very files that a finished workflow ends with is not asked a second time. */
export async function takeOverReview({ journal, lease }: Parenting): Promise<void> {
  const { workflow, tree, finished, contract } = lease.run;
  if (!workflow) return;
  const offered = currentRounds(workflow).findLast(
    ({ action }) => action?.request.kind === "deliver" && workflow.results[action.request.runId ?? ""]?.tree === tree,
  )?.action?.request.runId;
  if (offered === undefined) return;
  const { review, audit } = await readChild(journal, offered);
  if (!review || audit?.decision === "rejected") return;
  // What went wrong after an acceptance, such as a health check, is news.
  const isWhole = contract.approvalRequired.sentences.every((sentence) => review.approved?.includes(sentence));
  if (review.decision === "accepted" && (finished?.stop || !isWhole)) return;
  lease.record({ type: "review.recorded", ...reviewSchema.parse(review), via: offered });
}
