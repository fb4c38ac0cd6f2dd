import type { Journal } from "./journal";
import { LEASE_IS_FREE, NEEDS_NO_SLOT, SLOTS_TAKEN } from "./slots";

export interface Claim {
  epoch: number;
  headSeq: number;
}

const claimIf = (condition: string): string => `
  UPDATE runs
  SET lease_epoch = lease_epoch + 1, lease_holder = $2::text::bigint,
      lease_expires_at = now() + make_interval(secs => $3::float8), leased_at = now()
  WHERE id = $1 AND ${condition} AND (lease_holder IS NULL OR NOT $4::boolean) AND ${LEASE_IS_FREE}
  RETURNING lease_epoch AS epoch, head_seq AS "headSeq"`;

const projectWhere = (condition: string): string =>
  `EXISTS (SELECT FROM projects WHERE projects.id = runs.project_id AND (${condition}))`;

const CLAIM = {
  finished: claimIf("status = 'finished'"),
  due: claimIf(`due_at <= now() AND (${projectWhere("concurrency IS NULL")} OR ${NEEDS_NO_SLOT})`),
  slot: claimIf(`due_at <= now() AND ${projectWhere(`concurrency IS NULL OR concurrency > ${SLOTS_TAKEN}`)}`),
};

const LIMITED_PROJECT = `
  SELECT project_id AS id FROM runs
  WHERE id = $1 AND due_at <= now() AND ${projectWhere(`concurrency > ${SLOTS_TAKEN}`)} AND ${LEASE_IS_FREE}`;

/** Writes this process's lease into a run's row, if the run is free and its project's concurrency limit allows. */
export async function claim(journal: Journal, runId: string, when: "due" | "finished"): Promise<Claim | undefined> {
  const { pool, prisma } = journal.database;
  const { holder, isLocked, isInTruce } = journal.presence;
  if (!isLocked) return undefined;
  const values = [runId, holder, journal.leaseMs / 1000, isInTruce];
  const [claimed] = (await pool.query<Claim>(CLAIM[when], values)).rows;
  // In a truce, live workers pass for dead, so their slots cannot be counted.
  if (claimed || when === "finished" || isInTruce) return claimed;

  const [project] = (await pool.query<{ id: string }>(LIMITED_PROJECT, [runId])).rows;
  if (!project) return undefined;
  return prisma.$transaction(async (tx) => {
    // The count is a statement of its own after the lock, so that it sees the lease of whoever had the lock before.
    await tx.$executeRaw`SELECT 1 FROM projects WHERE id = ${project.id} FOR NO KEY UPDATE`;
    return (await tx.$queryRawUnsafe<Claim[]>(CLAIM.slot, ...values))[0];
  });
}
