import { setTimeout as sleep } from "node:timers/promises";
import { newId } from "@/server/base/ids";
import { readEvents } from "@/server/journal/read";
import type { JournalEvent } from "@/server/run/events";
import { bare, leaseCopy } from "../copies";
import { median, type Figure } from "../figures";
import { serve, untilFinished } from "../processes";
import { idleTurns, type Rig } from "../rig";

const BUSY_RUNS = 200;
const BUSY_TURNS = 60;
const LATENCY_MS = 1000;
const WAITING_RUNS = 10_000;
const COPIED_AT_ONCE = 8;
const SETTLE_MS = 5000;
const READY = /worker is ready/;

const seconds = (valueMs: number): string => `${(valueMs / 1000).toFixed(1)} s`;
const megabytes = (value: number): string => `${value.toFixed(0)} MB`;

export async function busyWorker(rig: Rig): Promise<Figure[]> {
  const turns = idleTurns(BUSY_TURNS, LATENCY_MS);
  const runIds: string[] = [];
  while (runIds.length < BUSY_RUNS) runIds.push(await rig.start(turns));
  const worker = await serve(rig, ["worker", "--concurrency", String(BUSY_RUNS)], READY);
  const began = Date.now();
  await untilFinished(rig, runIds);
  const [elapsedMs, peak] = [Date.now() - began, worker.memory("VmHWM")];
  await worker.stop();
  const replies = await Promise.all(runIds.map((runId) => rig.replyTimes(runId, BUSY_TURNS + 1)));
  // The first reply comes a second after the workspace is ready, and the finish at once after the last turn.
  const startMs = Math.max(...replies.map((times) => Math.min(...times))) - LATENCY_MS - began;
  const turnsMs = median(replies.map((times) => Math.max(...times) - Math.min(...times))) + LATENCY_MS;
  const share = (BUSY_TURNS * LATENCY_MS) / elapsedMs;
  return [
    {
      measure: `${BUSY_RUNS} runs of ${BUSY_TURNS} turns at once, model latency 1 s, from queued to finished`,
      belay: `${seconds(elapsedMs)}, worker ${megabytes(peak)}`,
      beside: `ideal ${(BUSY_TURNS * LATENCY_MS) / 1000} s; all started after ${seconds(startMs)}, median turns ${seconds(turnsMs)}`,
      result: `${(share * 100).toFixed(1)} % of ideal`,
      target: "≥ 90 %, under 1 GB",
      met: share >= 0.9 && peak < 1024,
    },
  ];
}

export async function waitingRuns(rig: Rig): Promise<Figure[]> {
  const idleMemory = async (): Promise<number> => {
    // With one slot, a run can only finish if no waiting run holds it.
    const worker = await serve(rig, ["worker", "--concurrency", "1"], READY);
    await untilFinished(rig, [await rig.start(idleTurns(1))]);
    await sleep(SETTLE_MS);
    const memory = worker.memory("VmRSS");
    await worker.stop();
    return memory;
  };
  const before = median([await idleMemory(), await idleMemory(), await idleMemory()]);

  const held = await rig.start(idleTurns(1), { approval_required: [{ tool: "remember" }] });
  await rig.drive(held);
  const events = await readEvents(rig.journal, held, { seq: 0 });
  let made = 1;
  const copyMore = async (): Promise<void> => {
    while (made++ < WAITING_RUNS) await copyRun(rig, events);
  };
  await Promise.all(Array.from({ length: COPIED_AT_ONCE }, copyMore));

  const after = median([await idleMemory(), await idleMemory(), await idleMemory()]);
  const { run } = rig.journal.database.prisma;
  const waiting = await run.count({ where: { status: "waiting" } });
  const leases = await run.count({ where: { leaseHolder: { not: null } } });
  return [
    {
      measure: `${waiting.toLocaleString("en")} runs waiting for approval`,
      belay: `${leases} leases, worker ${megabytes(after)}`,
      beside: `${megabytes(before)} with none waiting`,
      result: "a worker with one slot finishes a new run",
      target: "no slot or memory held",
      met: waiting === WAITING_RUNS && leases === 0 && after <= 1.1 * before,
    },
  ];
}

/** Journals one real waiting run's events again under a new id, which spares making a workspace for each. */
async function copyRun(rig: Rig, [created, ...rest]: JournalEvent[]): Promise<void> {
  const lease = await leaseCopy(rig, created);
  for (const event of rest.map(bare)) {
    lease.record(
      event.type === "approval.requested" ? { ...event, request: { ...event.request, id: newId("apr") } } : event,
    );
  }
  await lease.commit();
  await lease.release(null);
}
