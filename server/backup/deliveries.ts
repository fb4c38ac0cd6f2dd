import type { ClientBase } from "pg";
import { movesIn } from "@/server/automation/delivery/rows";
import type { Move } from "@/server/run/delivery-events";
import type { RunEvent } from "@/server/run/events";

const HOLD = `
  WITH held AS (
    UPDATE deliveries SET moves = $2, version = version + 1, state = 'needs_person', waits_for = NULL, turn = NULL
    WHERE id = $1 RETURNING run_id, version
  ), sent AS (
    INSERT INTO signals (id, run_id, body, created_at)
    SELECT $1 || '-' || version, run_id, $3,
      greatest(now(), (SELECT max(created_at) + interval '1 millisecond' FROM signals WHERE run_id = held.run_id))
    FROM held)
  UPDATE runs SET due_at = date_trunc('milliseconds', now()) FROM held WHERE id = run_id`;

/** Frees every lease. With `isPausing`, it puts the deliveries that could send something to a person, who may since have given them up. */
export async function settleDeliveries(client: ClientBase, isPausing: boolean, asOf: string): Promise<void> {
  await client.query(
    `UPDATE deliveries SET lease_holder = NULL, lease_expires_at = NULL, lease_epoch = lease_epoch + 1, woken = true
     WHERE lease_holder IS NOT NULL`,
  );
  if (!isPausing) return;
  const { rows } = await client.query<{ id: string; moves: string }>(
    "SELECT id, moves FROM deliveries WHERE state IN ('working', 'open') AND version > 0 ORDER BY number",
  );
  const detail = `Restored from a backup of ${asOf}. Check what became of it after that time before you retry.`;
  const move: Move = { kind: "blocked", detail };
  for (const row of rows) {
    const moves = [...movesIn(row), { at: new Date().toISOString(), move }];
    const event: RunEvent = { type: "delivery.moved", deliveryId: row.id, move };
    await client.query(HOLD, [row.id, JSON.stringify(moves), JSON.stringify(event)]);
  }
}
