import { createRun } from "@/server/journal/create";
import { Lease } from "@/server/journal/lease";
import type { JournalEvent, RunEvent } from "@/server/run/events";
import type { Rig } from "./rig";

/** The event without its place, ready to be journalled again. */
export function bare({ seq: _seq, at: _at, prev: _prev, hash: _hash, v: _v, ...event }: JournalEvent): RunEvent {
  return event;
}

/** Leases a new run that begins as a real one did. */
export async function leaseCopy({ journal }: Rig, created: JournalEvent | undefined): Promise<Lease> {
  const first = created && bare(created);
  if (first?.type !== "run.created") throw new Error("The run has no first event.");
  const { type: _type, runId: _runId, organisationId, projectId, ...facts } = first;
  const copy = {
    organisationId,
    projectId,
    contractText: "{}",
    directory: undefined,
    idempotencyKey: undefined,
    facts,
  };
  const lease = await Lease.take(journal, await createRun(journal, copy), "due");
  if (!lease) throw new Error("A new run could not be leased.");
  return lease;
}
