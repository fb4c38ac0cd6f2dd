import { messageOf } from "@/server/base/errors";
import { isOutage } from "@/server/base/outage";
import type { Prisma } from "@/server/database/generated/client";
import type { Journal } from "@/server/journal/journal";
import { log } from "@/server/machine/log";
import { dimensionsOf, measure } from "./facts";
import { readFamily } from "./family";
import { rollUp } from "./roll-up";
import { usageOf } from "./usage";

const BATCH = 25;
/** How long a reader works on the queue before it answers with what there is. */
const READER_MS = 500;
/** With the organisation, the key of an advisory lock. */
const LOCK_CLASS = 13;

// Newest first, so that a long back-fill does not hold up today's runs.
const QUEUED = `
  SELECT run_id AS id, metrics_intake.head_seq AS "headSeq", number FROM metrics_intake JOIN runs ON runs.id = run_id
  WHERE metrics_intake.organisation_id = $1 AND (failed_at IS NULL OR failed_at < now() - interval '1 hour')
  ORDER BY queued_at DESC LIMIT ${BATCH}`;
const BACKLOG = `
  SELECT count(*) FILTER (WHERE failed_at IS NULL)::int AS waiting, count(failed_at)::int AS unreadable
  FROM metrics_intake WHERE organisation_id = $1`;
// A run that has changed since it was read keeps its place, and someone else may have taken the others in.
const CLAIM = `
  DELETE FROM metrics_intake USING unnest($1::text[], $2::int[]) AS read (id, seq)
  WHERE run_id = read.id AND head_seq <= read.seq RETURNING run_id AS id`;
const TAKE_OUT = `WITH gone AS (DELETE FROM run_facts WHERE run_id = ANY($1::text[]) RETURNING *) ${rollUp("gone", "-")}`;
const PUT_IN = rollUp("(SELECT * FROM run_facts WHERE run_id = ANY($1::text[])) AS added", "+");

/** Finished runs that metrics do not reflect. */
export interface Backlog {
  waiting: number;
  /** Their journals are damaged. Each is tried again after an hour. */
  unreadable: number;
}

interface Queued {
  id: string;
  headSeq: number;
  number: string;
}

/** `facts` is absent for a run that has been reopened. */
interface Read {
  id: string;
  seq: number;
  facts?: Prisma.RunFactsCreateManyInput;
}

/** Every reader calls this first, so it sees each finish and review that has been committed, or hears how many it misses. */
export async function catchUp(journal: Journal, organisationId: string): Promise<Backlog> {
  const backlog = async (): Promise<Backlog> =>
    (await journal.database.pool.query<Backlog>(BACKLOG, [organisationId])).rows[0]!;
  const before = await backlog();
  if (before.waiting + before.unreadable === 0) return before;
  await takeIn(journal, organisationId, AbortSignal.timeout(READER_MS));
  return backlog();
}

/** Empties every organisation's queue, unless `stop` comes first. */
export async function takeAllIn(journal: Journal, stop: AbortSignal): Promise<void> {
  const { rows } = await journal.database.pool.query<{ id: string }>(
    "SELECT id FROM organisations WHERE EXISTS (SELECT FROM metrics_intake WHERE organisation_id = organisations.id)",
  );
  for (const { id } of rows) if (!stop.aborted) await takeIn(journal, id, stop);
}

/** It reads at least one run, so that callers who are each short of time still get through the queue. */
async function takeIn(journal: Journal, organisationId: string, stop: AbortSignal): Promise<void> {
  for (let isMore = true; isMore;) {
    const { rows } = await journal.database.pool.query<Queued>(QUEUED, [organisationId]);
    const read: Read[] = [];
    for (const row of rows) {
      const one = await readFacts(journal, row).catch((error: unknown) => setAside(journal, row, error));
      if (one) read.push(one);
      if (stop.aborted) break;
    }
    if (read.length > 0) await store(journal, organisationId, read);
    isMore = rows.length === BATCH && !stop.aborted;
  }
}

async function readFacts(journal: Journal, row: Queued): Promise<Read> {
  const family = await readFamily(journal, row);
  const { run } = family.root;
  const facts = run.finished && {
    runId: row.id,
    number: BigInt(row.number),
    organisationId: run.organisationId,
    day: new Date(run.finished.at.slice(0, 10)),
    ...dimensionsOf(run),
    ...measure(family),
    wasGated: run.approvals.some(({ request, answer }) => answer && request.kind !== "question"),
    usage: JSON.stringify(usageOf(family)),
  };
  return { id: row.id, seq: run.head.seq, ...(facts && { facts }) };
}

/** One damaged journal must not keep the others out. */
async function setAside({ database }: Journal, { id }: Queued, error: unknown): Promise<undefined> {
  if (isOutage(error)) throw error;
  log.warn({ runId: id }, `It is left out of the metrics: ${messageOf(error)}`);
  await database.prisma.metricsIntake.updateMany({ where: { runId: id }, data: { failedAt: new Date() } });
  return undefined;
}

/** The facts, their sums and their places in the queue change in one transaction. */
function store({ database }: Journal, organisationId: string, read: Read[]): Promise<void> {
  return database.prisma.$transaction(async (tx) => {
    // Runs share the rows of their day, which two writers would lock in different orders.
    await tx.$executeRaw`SELECT pg_advisory_xact_lock(${LOCK_CLASS}::int, hashtext(${organisationId}))`;
    const claimed = await tx.$queryRawUnsafe<{ id: string }[]>(
      CLAIM,
      read.map(({ id }) => id),
      read.map(({ seq }) => seq),
    );
    const ids = claimed.map(({ id }) => id);
    if (ids.length === 0) return;
    await tx.$executeRawUnsafe(TAKE_OUT, ids);
    await tx.runFacts.createMany({ data: read.flatMap(({ id, facts }) => (facts && ids.includes(id) ? [facts] : [])) });
    await tx.$executeRawUnsafe(PUT_IN, ids);
  });
}
