import { BelayError, messageOf } from "@/server/base/errors";
import type { Journal } from "@/server/journal/journal";
import { readRun } from "@/server/journal/read";
import { crashPoint } from "@/server/machine/crash-points";
import { log } from "@/server/machine/log";
import { notesOf } from "@/server/run/memory";
import type { RunState } from "@/server/run/state";
import { place, withdraw } from "./place";
import { columnsOf, insertRows, type NewRow } from "./rows";
import { lockShelf, type Transaction } from "./shelf";
import { doubtAbout } from "./trust";

/**
 * Takes in what a crash, a ruling or a review has left in the queue. Every reader calls it first, so none sees a
 * memory that a committed event has withdrawn, or misses one that it has let in.
 */
export async function catchUp(journal: Journal, projectId: string, notes: "all" | "for_project"): Promise<void> {
  const { rows } = await journal.database.pool.query<{ id: string; headSeq: number }>(
    `SELECT run_id AS id, head_seq AS "headSeq" FROM memory_intake WHERE project_id = $1 AND (for_project OR $2)`,
    [projectId, notes === "all"],
  );
  for (const row of rows) {
    try {
      await takeIn(journal, await readRun(journal, row));
    } catch (error) {
      // One damaged journal must not stop every other run of the project.
      if (!(error instanceof BelayError)) throw error;
      log.warn({ runId: row.id }, `Its notes cannot reach memory: ${error.message}`);
    }
  }
}

/** With the state in hand, which saves the next reader the fold. After a failure the run stays in the queue. */
export async function takeInAtFinish(journal: Journal, run: RunState): Promise<void> {
  await takeIn(journal, run).catch((error: unknown) =>
    log.warn({ runId: run.runId }, `Its notes reach memory later: ${messageOf(error)}`),
  );
}

/** Makes `memories` reflect a committed state of the run. Its place in the queue goes in the same transaction. */
async function takeIn({ database }: Journal, run: RunState): Promise<void> {
  const { runId, projectId } = run;
  if (run.memories.length === 0) return;
  const isForProject = run.memories.some(({ scope }) => scope === "project");
  await database.prisma.$transaction(async (tx) => {
    if (isForProject) await lockShelf(tx, projectId);
    // Nothing, when someone else has done this, or the run has a newer verdict than this state knows.
    const claimed =
      await tx.$executeRaw`DELETE FROM memory_intake WHERE run_id = ${runId} AND head_seq <= ${run.head.seq}`;
    if (claimed === 0) return;
    const rows = await rowsOf(tx, run);
    const added = await insertRows(tx, rows);
    if (run.superseded.length > 0) await dropOvertaken(tx, runId, rows);
    if (isForProject) await placeAll(tx, run, new Set(added));
    crashPoint("memory.in_transaction");
  });
}

/** A fork's first notes are its parent's, and have their rows there. */
async function rowsOf(tx: Transaction, { runId, projectId, head, memories }: RunState): Promise<NewRow[]> {
  const events = await tx.$queryRaw<{ seq: number; body: string }[]>`
    SELECT seq, body FROM events WHERE run_id = ${runId} AND type = 'memory.recorded' AND seq <= ${head.seq} ORDER BY seq`;
  const notes = notesOf(memories).slice(memories.length - events.length);
  return events.map(({ seq, body }, index) => {
    const note = notes[index]!;
    const scope = note.fate ? "run" : (note.scope ?? "run");
    const status = scope === "project" ? "merged" : (note.fate ?? "active");
    const notedAt = new Date((JSON.parse(body) as { at: string }).at);
    return { ...columnsOf(note), projectId, runId, seq, notedAt, scope, status };
  });
}

/** A run that was reopened may since have replaced notes that were taken in at its first finish. */
async function dropOvertaken(tx: Transaction, runId: string, rows: NewRow[]): Promise<void> {
  const fates = new Map(rows.filter(({ scope }) => scope === "run").map(({ seq, status }) => [seq, status]));
  for (const row of await tx.memory.findMany({ where: { runId, changedBy: null } })) {
    const status = fates.get(row.seq);
    if (!status || (row.scope === "run" && row.status === status)) continue;
    if (row.scope === "project") await withdraw(tx, row);
    await tx.memory.update({ where: { id: row.id }, data: { scope: "run", status, doubt: null, successorId: null } });
  }
}

async function placeAll(tx: Transaction, run: RunState, added: Set<string>): Promise<void> {
  const doubt = doubtAbout(run) ?? null;
  const where = { runId: run.runId, scope: "project", changedBy: null };
  for (const { id } of await tx.memory.findMany({ where, orderBy: { seq: "asc" }, select: { id: true } })) {
    // Afresh, as placing the one before may have changed it.
    const before = await tx.memory.findUniqueOrThrow({ where: { id } });
    const row = await tx.memory.update({ where: { id }, data: { doubt } });
    if (added.has(id) || (before.doubt !== null && doubt === null && row.status !== "superseded")) await place(tx, row);
    else if (before.doubt === null && doubt !== null) {
      await withdraw(tx, row);
      if (row.status !== "superseded") await place(tx, row);
    }
  }
}
