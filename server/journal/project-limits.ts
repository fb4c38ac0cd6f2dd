import { audit } from "@/server/database/audit";
import type { RunEvent } from "@/server/run/events";
import type { Actor } from "@/server/run/records";
import { SPEND_COLUMNS } from "./caps";
import type { Journal } from "./journal";
import { CHANNELS } from "./presence";
import { LEASE_IS_FREE, SLOTS_TAKEN } from "./slots";

/** Null is no limit. */
export interface Limits {
  dailyUsd: number | null;
  monthlyUsd: number | null;
  concurrency: number | null;
}

export interface ProjectView extends Limits {
  id: string;
  name: string;
  /** By UTC, with what was possibly spent. */
  todayUsd: number;
  monthUsd: number;
  running: number;
  /** Runs that could go on now, and have no worker. */
  queued: number;
  /** Runs that wait at a cap. */
  capped: number;
}

/** Oldest first, so the default project leads. */
export async function projectViews({ database }: Journal, organisationId: string, id?: string): Promise<ProjectView[]> {
  const { rows } = await database.pool.query<ProjectView>(
    `SELECT id, name, daily_usd AS "dailyUsd", monthly_usd AS "monthlyUsd", concurrency, ${SPEND_COLUMNS},
       ${SLOTS_TAKEN} AS running,
       (SELECT count(*)::int FROM runs
        WHERE project_id = projects.id AND due_at <= now() AND status <> 'finished' AND ${LEASE_IS_FREE}) AS queued,
       (SELECT count(*)::int FROM runs
        WHERE project_id = projects.id AND due_at > now() AND capped AND status = 'waiting') AS capped
     FROM projects WHERE organisation_id = $1 AND ($2::text IS NULL OR id = $2) ORDER BY created_at, id`,
    [organisationId, id ?? null],
  );
  return rows;
}

/** A limit that is left out stays as it is. Runs that wait at a cap look at the caps again. */
export function setLimits({ database }: Journal, projectId: string, limits: Partial<Limits>, by: Actor): Promise<void> {
  const changed: RunEvent = { type: "caps.changed", by };
  return database.prisma.$transaction(async (tx) => {
    // This takes the lock under which runs are marked as capped, so none of them is missed.
    await tx.project.update({ where: { id: projectId }, data: limits });
    await audit(database, tx, { target: projectId, ...limits });
    if (limits.dailyUsd !== undefined || limits.monthlyUsd !== undefined) {
      await tx.$executeRaw`
        WITH woken AS (
          UPDATE runs
          SET capped = false, due_at = date_trunc('milliseconds', now()),
              status = CASE WHEN status = 'waiting' THEN 'queued' ELSE status END
          WHERE project_id = ${projectId} AND due_at IS NOT NULL AND capped AND status <> 'finished'
          RETURNING id
        ), signalled AS (
          INSERT INTO signals (id, run_id, body)
          SELECT 'caps-' || gen_random_uuid(), id, ${JSON.stringify(changed)} FROM woken
        )
        SELECT pg_notify(${CHANNELS.due}, id) FROM woken`;
    }
    await tx.$executeRaw`SELECT pg_notify(${CHANNELS.limits}, ${projectId})`;
  });
}
