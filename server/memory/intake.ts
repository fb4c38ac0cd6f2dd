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
  if (run.memories.length === 0) return;
  await takeIn(journal, run).catch((error: unknown) =>
    log.warn({ runId: run.runId }, `Its notes reach memory later: ${messageOf(error)}`),
  );
}

/** Makes `memories` reflect a committed state of the run. Its place in the queue goes in the same transaction. */
async function takeIn({ database }: Journal, run: RunState): Promise<void> {
  const { runId, projectId } = run;
  const rows = rowsOf(run);
  const isForProject = rows.length > 0 && run.memories.some(({ scope }) => scope === "project");
  await database.prisma.$transaction(async (tx) => {
    if (isForProject) await lockShelf(tx, projectId);
    // Nothing, when someone else has done this, or the run has a newer verdict than this state knows.
    const claimed =
      await tx.$executeRaw`DELETE FROM memory_intake WHERE run_id = ${runId} AND head_seq <= ${run.head.seq}`;
    if (claimed === 0 || rows.length === 0) return;
    const added = await insertRows(tx, rows);
    if (run.superseded.length > 0) await dropOvertaken(tx, rows);
    if (isForProject) await placeAll(tx, rows, doubtAbout(run) ?? null, new Set(added));
    crashPoint("memory.in_transaction");
  });
}

/** A child's notes stand or fall with the run that they are handed to. A fork's first notes have their rows already. */
function rowsOf({ projectId, memories, parent, fork }: RunState): NewRow[] {
  const notes = parent ? [] : notesOf(memories).slice(fork?.memories.length);
  return notes.flatMap(({ source, ...note }) => {
    if (!source) return [];
    const scope = note.fate ? "run" : (note.scope ?? "run");
    const status = scope === "project" ? "merged" : (note.fate ?? "active");
    const { runId, seq, at } = source;
    return [{ ...columnsOf(note), projectId, runId, seq, notedAt: new Date(at), scope, status }];
  });
}

/** The stored rows of these notes on which no person has had a say. */
function untouched(rows: NewRow[]): { runId: { in: string[] }; changedBy: null } {
  return { runId: { in: [...new Set(rows.flatMap(({ runId }) => runId ?? []))] }, changedBy: null };
}

/** A run that was reopened may since have replaced notes that were taken in at its first finish. */
async function dropOvertaken(tx: Transaction, rows: NewRow[]): Promise<void> {
  const keyOf = ({ runId, seq }: Pick<NewRow, "runId" | "seq">): string => `${runId} ${seq}`;
  const fates = new Map(rows.filter(({ scope }) => scope === "run").map((row) => [keyOf(row), row.status]));
  for (const row of await tx.memory.findMany({ where: untouched(rows) })) {
    const status = fates.get(keyOf(row));
    if (!status || (row.scope === "run" && row.status === status)) continue;
    if (row.scope === "project") await withdraw(tx, row);
    await tx.memory.update({ where: { id: row.id }, data: { scope: "run", status, doubt: null, successorId: null } });
  }
}

async function placeAll(tx: Transaction, rows: NewRow[], doubt: string | null, added: Set<string>): Promise<void> {
  const where = { ...untouched(rows), scope: "project" };
  for (const { id } of await tx.memory.findMany({ where, orderBy: { number: "asc" }, select: { id: true } })) {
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
