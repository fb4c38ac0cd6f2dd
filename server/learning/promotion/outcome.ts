import type { Journal } from "@/server/journal/journal";
import type { CanaryOutcome } from "@/server/run/canary";
import type { RunSummary } from "@/server/run/summary";
import { outcomeOf, readEnded } from "../evals/outcome";

type Excuse = Extract<CanaryOutcome, "fault" | "cancelled">;

/** What a run says about its version as it now stands. Null while it is under way, also after a raise. */
export async function readOutcome(journal: Journal, runId: string): Promise<CanaryOutcome | null> {
  const run = await journal.database.prisma.run.findUniqueOrThrow({
    where: { id: runId },
    select: { status: true, verdict: true, review: true, summary: true },
  });
  if (run.status !== "finished") return null;
  const isVerified = run.verdict === "verified";
  // First, since people also reject a run that an outage has ended.
  const excuse = isVerified ? undefined : await excuseOf(journal, runId);
  if (excuse) return excuse;
  const { audit } = JSON.parse(run.summary) as RunSummary;
  if ((run.review !== null && run.review !== "accepted") || audit === "rejected") return "rejected";
  if (await journal.database.prisma.delivery.count({ where: { runId, state: "reverted" } })) return "rejected";
  return isVerified ? "passed" : "failed";
}

/** By the rule of an eval's trials. A workflow is excused when every stage that was not verified is. */
async function excuseOf(journal: Journal, runId: string): Promise<Excuse | undefined> {
  const ended = await readEnded(journal, runId, "last");
  const { state } = outcomeOf(ended, { purpose: "measure" }, ended.run.contract.budget.usd);
  if (state === "skipped") return "cancelled";
  if (state === "fault") return "fault";
  if (!ended.run.workflow) return undefined;
  const stages = await journal.database.prisma.run.findMany({
    where: { parentId: runId, status: "finished", verdict: { not: "verified" } },
    select: { id: true },
  });
  const excuses: (Excuse | undefined)[] = [];
  for (const { id } of stages) excuses.push(await excuseOf(journal, id));
  return excuses.includes("fault") && !excuses.includes(undefined) ? "fault" : undefined;
}
