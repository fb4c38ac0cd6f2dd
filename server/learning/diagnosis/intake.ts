import { messageOf } from "@/server/base/errors";
import { isOutage } from "@/server/base/outage";
import type { Journal } from "@/server/journal/journal";
import { log } from "@/server/machine/log";
import { takeIn } from "./store";

const BATCH = 50;
/** How long a reader works on the queue before it answers with what there is. */
const READER_MS = 1000;
const SET_ASIDE_MS = 3_600_000;
/** A run that is due later than this has been set aside. One that a worker has claimed is due sooner. */
const CLAIM_MS = 60_000;

/** Takes in a project's queued runs for about a second. Gives how many are then still missing from its patterns. */
export async function catchUp(journal: Journal, projectId: string): Promise<number> {
  const { diagnosisIntake } = journal.database.prisma;
  const deadline = Date.now() + READER_MS;
  const where = { projectId, dueAt: { lt: new Date(Date.now() + CLAIM_MS) } };
  for (let isMore = true; isMore && Date.now() < deadline;) {
    const queued = await diagnosisIntake.findMany({ where, orderBy: { dueAt: "desc" }, take: BATCH });
    for (const [index, { runId }] of queued.entries()) {
      if (index === 0 || Date.now() < deadline) await takeInOrSetAside(journal, runId);
    }
    isMore = queued.length === BATCH;
  }
  return diagnosisIntake.count({ where: { projectId } });
}

/** One damaged journal must not keep the others out. It is tried again after an hour. */
export async function takeInOrSetAside(journal: Journal, runId: string): Promise<void> {
  try {
    await takeIn(journal, runId);
  } catch (error) {
    if (isOutage(error)) throw error;
    log.warn({ runId }, `It has no diagnosis: ${messageOf(error)}`);
    const data = { dueAt: new Date(Date.now() + SET_ASIDE_MS) };
    await journal.database.prisma.diagnosisIntake.updateMany({ where: { runId }, data });
  }
}
