import type { Database } from "@/server/database/connect";
import { INBOX_KINDS, MAX_COUNTED, type Assignee, type InboxCounts, type InboxKind } from "@/server/run/inbox";

export interface InboxRow {
  id: string;
  kind: InboxKind;
  rank: number;
  since: Date;
  number: string;
  expiresAt: Date | null;
  projectId: string;
  runId: string | null;
  assignee: Assignee | null;
}

export interface InboxFilter {
  organisationId: string;
  id?: string | undefined;
  kind?: InboxKind | undefined;
  projectId?: string | undefined;
  /** Null for the items that nobody has. */
  memberId?: string | null | undefined;
  /** A position. */
  after?: string | null | undefined;
}

export const POSITION = /^\d-\d{14}-\d{15}$/;

/** An approval has expired from the moment that its time is up, even if no worker has looked at it since. */
const STILL_WAITS = "(expires_at IS NULL OR expires_at > now())";

// Postgres plans an unnamed statement for its values, so the filters that are not given drop out.
const ROWS = `
  SELECT id, kind, rank, since, number::text, expires_at AS "expiresAt", project_id AS "projectId", run_id AS "runId",
    (SELECT json_build_object('id', users.id, 'name', name, 'email', email)
     FROM members JOIN users ON users.id = user_id WHERE members.id = assignee_id) AS assignee
  FROM inbox_items AS item
  WHERE organisation_id = $1 AND ${STILL_WAITS}
    AND ($2::text IS NULL OR id = $2) AND ($3::text IS NULL OR kind = $3) AND ($4::text IS NULL OR project_id = $4)
    AND ($5::text IS NULL OR assignee_id = $5) AND (NOT $6::boolean OR assignee_id IS NULL)
    AND ($7::int IS NULL OR (rank, since, number) > ($7, $8::timestamptz, $9::bigint))
  ORDER BY rank, since, item.number LIMIT $10`;

const countOf = (condition: string): string => `(
  SELECT count(*)::int FROM (
    SELECT FROM inbox_items WHERE organisation_id = $1 AND ($4::text IS NULL OR project_id = $4)
      AND ${condition} AND ${STILL_WAITS}
    ORDER BY rank, since, number LIMIT ${MAX_COUNTED}
  ) AS counted)`;

const COUNTS = `
  SELECT json_object_agg(wanted, ${countOf("kind = wanted")}) AS kinds, ${countOf("assignee_id = $3")} AS mine
  FROM unnest($2::text[]) AS wanted`;

/** Riskiest first, and within a rank the one that has waited longest. */
export async function inboxRows({ pool }: Database, filter: InboxFilter, limit: number): Promise<InboxRow[]> {
  const { organisationId, id, kind, projectId, memberId, after } = filter;
  const [rank, sinceMs, number] = after?.split("-") ?? [];
  const position = [rank, sinceMs && new Date(Number(sinceMs)), number];
  const values = [organisationId, id, kind, projectId, memberId, memberId === null, ...position, limit];
  return (await pool.query<InboxRow>(ROWS, values)).rows;
}

export function positionOf({ rank, since, number }: InboxRow): string {
  return `${rank}-${String(since.getTime()).padStart(14, "0")}-${number.padStart(15, "0")}`;
}

/** Over every organisation, and with no end to the count. `since` is that of the oldest. */
export async function inboxTotals({ pool }: Database): Promise<Map<InboxKind, { count: number; since: Date }>> {
  const { rows } = await pool.query<{ kind: InboxKind; count: number; since: Date }>(
    `SELECT kind, count(*)::int, min(since) AS since FROM inbox_items WHERE ${STILL_WAITS} GROUP BY kind`,
  );
  return new Map(rows.map((row) => [row.kind, row]));
}

export async function countInbox(
  { pool }: Database,
  { organisationId, projectId, memberId }: Pick<InboxFilter, "organisationId" | "projectId" | "memberId">,
): Promise<InboxCounts> {
  return (await pool.query<InboxCounts>(COUNTS, [organisationId, INBOX_KINDS, memberId, projectId])).rows[0]!;
}
