import { newId } from "@/server/base/ids";
import { audited } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import { HOLD_COLUMNS, markOf, type HoldRow } from "@/server/journal/holds";
import { CHANNELS } from "@/server/journal/presence";
import type { RunEvent } from "@/server/run/events";
import type { HoldKind, HoldMark } from "@/server/run/holds";
import type { Actor } from "@/server/run/records";

/** With no project, the whole organisation. */
export interface Switch {
  kind: HoldKind;
  organisationId: string;
  projectId?: string | undefined;
  workflow?: string | undefined;
}

export interface HoldView extends HoldMark {
  projectId: string | null;
  by: string;
  reason: string | null;
  since: string;
  /** The unfinished runs that it has halted so far. */
  heldRuns: number;
}

const IS_SWITCH = `
  organisation_id = $1 AND kind = $2 AND project_id IS NOT DISTINCT FROM $3::text AND workflow IS NOT DISTINCT FROM $4::text`;

const STANDING = `
  SELECT ${HOLD_COLUMNS}, (
    SELECT count(*)::int FROM held_runs JOIN runs ON runs.id = run_id
    WHERE hold_id = holds.id AND status <> 'finished' AND runs.project_id = coalesce($2, runs.project_id)
  ) AS "heldRuns"
  FROM holds WHERE organisation_id = $1 AND ($2::text IS NULL OR coalesce(project_id, $2) = $2)
  ORDER BY kind DESC, project_id NULLS FIRST, workflow NULLS FIRST`;

// Children first, which is the order in which a child's finish takes these locks.
const WAKE = `
  WITH freed AS (DELETE FROM held_runs WHERE hold_id = $1 RETURNING run_id), locked AS (
    SELECT id FROM runs WHERE id IN (SELECT run_id FROM freed) AND status <> 'finished' ORDER BY number DESC FOR NO KEY UPDATE
  ), woken AS (
    UPDATE runs SET due_at = date_trunc('milliseconds', now()) FROM locked WHERE runs.id = locked.id RETURNING runs.id
  ), signalled AS (INSERT INTO signals (id, run_id, body) SELECT $1 || '-' || id, id, $2 FROM woken)
  SELECT id, pg_notify('${CHANNELS.due}', id)::text FROM woken`;

/** The stop switches, then the pauses, widest first. With `projectId`, those that cover any of that project. */
export async function standingHolds(
  { pool }: Database,
  organisationId: string,
  projectId: string | undefined,
): Promise<HoldView[]> {
  const { rows } = await pool.query<HoldRow & { heldRuns: number }>(STANDING, [organisationId, projectId]);
  return rows.map((row) => ({
    ...markOf(row),
    projectId: row.projectId,
    by: (JSON.parse(row.placedBy) as Actor).name,
    reason: row.reason,
    since: row.since.toISOString(),
    heldRuns: row.heldRuns,
  }));
}

/** Placing one that stands changes nothing. */
export function placeHold(
  database: Database,
  { kind, organisationId, projectId, workflow }: Switch,
  by: Actor,
  reason: string | undefined,
): Promise<{ changed: boolean }> {
  const subject = { target: projectId ?? organisationId, workflow };
  return audited(
    database,
    (result) => ({ ...subject, ...result }),
    async (tx) => {
      const data = {
        id: newId("hld"),
        kind,
        organisationId,
        projectId,
        workflow,
        reason,
        placedBy: JSON.stringify(by),
      };
      const { count } = await tx.hold.createMany({ data, skipDuplicates: true });
      await tx.$executeRaw`SELECT pg_notify(${CHANNELS.holds}, ${organisationId})`;
      return { changed: count === 1 };
    },
  );
}

/** Wakes the runs that met it. Each stays where it is if it has a pause of its own, or is under another hold. */
export function liftHold(
  database: Database,
  { kind, organisationId, projectId, workflow }: Switch,
  by: Actor,
): Promise<{ changed: boolean; runs: number }> {
  const subject = { target: projectId ?? organisationId, workflow };
  return audited(
    database,
    (result) => ({ ...subject, ...result }),
    async (tx) => {
      const lift = `DELETE FROM holds WHERE ${IS_SWITCH} RETURNING ${HOLD_COLUMNS}`;
      const [row] = await tx.$queryRawUnsafe<HoldRow[]>(
        lift,
        organisationId,
        kind,
        projectId ?? null,
        workflow ?? null,
      );
      if (!row) return { changed: false, runs: 0 };
      const lifted: RunEvent = { type: "run.resumed", by, hold: markOf(row) };
      // A statement of its own, to see the runs that met the hold while the first one waited for it.
      const woken = await tx.$queryRawUnsafe<unknown[]>(WAKE, row.id, JSON.stringify(lifted));
      await tx.$executeRaw`SELECT pg_notify(${CHANNELS.holds}, ${organisationId}), pg_notify(${CHANNELS.dial}, '')`;
      return { changed: true, runs: woken.length };
    },
  );
}
