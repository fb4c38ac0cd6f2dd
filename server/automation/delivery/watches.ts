import type { Journal } from "@/server/journal/journal";
import type { Job } from "./job";

const WATCH_DAYS = 30;
const WATCH_EVERY_MINUTES = 5;

const NEXT_LOOK = `date_trunc('milliseconds', now() + interval '${WATCH_EVERY_MINUTES} minutes')`;

// A revert may lie between the head that was last read and a later merge, so that merge is no head that was read.
const WATCH = `
  INSERT INTO watched_targets (connection_id, target, project_id, head, until, due_at)
  VALUES ($1, $2, $3, $4, now() + interval '${WATCH_DAYS} days', ${NEXT_LOOK})
  ON CONFLICT (connection_id, target) DO UPDATE
  SET head = 'unread ' || excluded.head, until = excluded.until,
      due_at = least(watched_targets.due_at, excluded.due_at)`;

const CLAIM = `
  UPDATE watched_targets SET due_at = CASE WHEN until > now() THEN ${NEXT_LOOK} END
  WHERE (connection_id, target) IN (
    SELECT connection_id, target FROM watched_targets WHERE due_at <= now() ORDER BY due_at LIMIT $1 FOR UPDATE SKIP LOCKED)
  RETURNING connection_id AS "connectionId", target, project_id AS "projectId", head`;

export interface Watch {
  connectionId: string;
  target: string;
  projectId: string;
  head: string;
}

/** After a merge. Safe to repeat. */
export async function watchTarget({ journal, row, delivery: { end, place, reverted } }: Job): Promise<void> {
  if (end?.kind !== "merged" || !place || reverted) return;
  await journal.database.pool.query(WATCH, [place.connectionId, place.target, row.projectId, end.commit]);
}

export async function claimWatches({ database }: Journal, most: number): Promise<Watch[]> {
  return (await database.pool.query<Watch>({ name: "claim-watched-targets", text: CLAIM, values: [most] })).rows;
}
