import { hash as digest } from "node:crypto";
import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";
import { envelopeSchema, EVENT_VERSION, runEventSchema, type JournalEvent, type RunEvent } from "@/server/run/events";

/** An event as it is stored. JSON escapes NUL and half surrogate pairs, so any text survives in `body`. */
export interface StoredEvent {
  seq: number;
  type: string;
  body: string;
  hash: string;
}

export interface Head {
  seq: number;
  hash: string;
}

export function emptyHead(runId: string): Head {
  return { seq: 0, hash: runId };
}

export function link(head: Head, event: RunEvent): { event: JournalEvent; stored: StoredEvent } {
  const seq = head.seq + 1;
  const placed = Object.assign({ seq }, event, {
    at: new Date().toISOString(),
    v: EVENT_VERSION,
    prev: head.hash,
  } as const);
  const body = JSON.stringify(placed);
  const hash = digest("sha256", body, "hex");
  return { event: Object.assign(placed, { hash }), stored: { seq, type: event.type, body, hash } };
}

/** Reads stored events that follow `head`, and refuses any that were changed, dropped or reordered. */
export function unlink(runId: string, head: Partial<Head> & { seq: number }, rows: StoredEvent[]): JournalEvent[] {
  let before = head;
  return rows.map((row) => {
    const seq = before.seq + 1;
    if (sha256(row.body) !== row.hash) throw brokenChain(runId, seq);
    const json: unknown = JSON.parse(row.body);
    const envelope = envelopeSchema.parse(json);
    if (envelope.seq !== seq || (before.hash !== undefined && envelope.prev !== before.hash))
      throw brokenChain(runId, seq);
    before = row;
    const { seq: _seq, ...rest } = envelope;
    return { seq, ...runEventSchema.parse(json), ...rest, hash: row.hash };
  });
}

export function brokenChain(runId: string, seq: number): BelayError {
  return new BelayError(
    "setup",
    `The journal of ${runId} was altered at event ${seq}. Restore the database from a backup.`,
  );
}
