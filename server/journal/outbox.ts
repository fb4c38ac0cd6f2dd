import type { Prisma } from "@/server/database/generated/client";
import type { JournalEvent } from "@/server/run/events";
import type { RunState } from "@/server/run/state";
import { messagesOf } from "@/server/run/webhook-events";
import { CHANNELS } from "./presence";

/** Queues a delivery for each endpoint that wants one of the messages in `parameter`, if `condition` holds. */
export function outboxInsert(parameter: number, condition: string): string {
  return `
    INSERT INTO webhook_deliveries (id, organisation_id, endpoint_id, run_id, type, message, due_at)
    SELECT 'msg_' || left(replace(gen_random_uuid()::text, '-', ''), 24), endpoint.organisation_id, endpoint.id,
      given.run, given.type, given.message, date_trunc('milliseconds', now())
    FROM json_to_recordset($${parameter}::json) AS given (organisation text, project text, run text, type text, message text, place int)
    JOIN webhook_endpoints AS endpoint ON endpoint.organisation_id = given.organisation
      AND coalesce(endpoint.project_id, given.project) = given.project
      AND endpoint.disabled_because IS NULL AND endpoint.events::jsonb ? given.type
    WHERE ${condition}
    ORDER BY given.place
    RETURNING pg_notify('${CHANNELS.outbox}', '')`;
}

/** The value for that parameter. */
export function outboxValue(events: JournalEvent[], run: RunState): string {
  const owner = { organisation: run.organisationId, project: run.projectId, run: run.runId };
  return JSON.stringify(
    messagesOf(events, run).map((message, place) => ({
      ...owner,
      type: message.type,
      message: JSON.stringify(message),
      place,
    })),
  );
}

/** For events that are stored by a transaction, and not by `append`. */
export async function postEvents(tx: Prisma.TransactionClient, events: JournalEvent[], run: RunState): Promise<void> {
  await tx.$executeRawUnsafe(`WITH posted AS (${outboxInsert(1, "true")}) SELECT`, outboxValue(events, run));
}
