import { BelayError, messageOf } from "@/server/base/errors";
import { isOutage } from "@/server/base/outage";
import { oneLine } from "@/server/base/visible";
import { ForgeError, waitBeforeRetry } from "@/server/forge/errors";
import type { Journal } from "@/server/journal/journal";
import { log } from "@/server/machine/log";
import type { Settings } from "@/server/machine/settings";
import { describeMove } from "@/server/receipt/deliveries";
import { UNDER_WAY } from "@/server/run/delivery";
import { requestBehind } from "@/server/run/follow-up";
import { Blocked, Held, Job, type Next } from "./job";
import { release, renew, type DeliveryLease, type Rest } from "./lease";
import { stepOnServer } from "./on-server";
import { goesToForge } from "./place";
import { stepOfPost } from "./post";
import { MergeRefused } from "./pull-request";
import { watchTarget } from "./watches";
import { deliveryIn, Overtaken } from "./rows";
import { tellStage } from "./stage-answers";
import { restOf, stepOnForge } from "./to-forge";

/** About a day of back-off. */
const MAX_FAILURES = 100;
const HELD_MS = 30_000;
const AFTER_FAULT_MS = 5000;
const RENEWALS_PER_LEASE = 6;
const MAX_DETAIL_CHARACTERS = 2000;

/** Moves a leased delivery on until it has ended or has to wait. */
export async function advance(
  settings: Settings,
  journal: Journal,
  lease: DeliveryLease,
  cutOff: AbortSignal,
): Promise<void> {
  // The fence still guards every move, so a missed renewal risks only a takeover.
  const renewing = setInterval(() => renew(journal, lease).catch(() => {}), journal.leaseMs / RENEWALS_PER_LEASE);
  let job: Job | undefined;
  let rest: Rest = { dueInMs: AFTER_FAULT_MS, keepsTurn: true };
  try {
    const row = await journal.database.prisma.delivery.findUniqueOrThrow({ where: { id: lease.id } });
    job = new Job(settings, journal, lease, row, cutOff);
    rest = await untilRest(job);
  } catch (error) {
    if (!(error instanceof Overtaken) && !cutOff.aborted) throw error;
    rest = { dueInMs: 0, keepsTurn: true };
  } finally {
    clearInterval(renewing);
    await release(journal, lease, rest).finally(() => job?.close());
  }
}

async function untilRest(job: Job): Promise<Rest> {
  for (;;) {
    job.signal.throwIfAborted();
    const rest = await step(job).catch((error: unknown) => afterFailure(job, error));
    if (!rest) continue;
    try {
      if (job.hasBegun) await tellStage(job);
      return rest;
    } catch (error) {
      if (!(error instanceof ForgeError)) throw error;
      return { dueInMs: waitBeforeRetry(error, job.row.failures + 1), hasFailed: true };
    }
  }
}

async function step(job: Job): Promise<Next> {
  if (!job.hasBegun) return begin(job);
  const { ask, end, blocked } = job.delivery;
  if (end) {
    await watchTarget(job);
    return { dueInMs: null };
  }
  if (blocked === undefined) await job.requireUnheld();
  if (ask.kind === "issue" || ask.kind === "comment") return stepOfPost(job, ask);
  if (ask.kind === "revert" || goesToForge(ask.terms, (await job.run(ask.runId)).base)) return stepOnForge(job);
  return stepOnServer(job, ask.terms.to === "patch" ? "patch" : "branch");
}

/** The finish of a run queued it, and the run's contract has its terms. */
async function begin(job: Job): Promise<Next> {
  const { prisma } = job.journal.database;
  const { id } = job.row;
  const { runId, contract, author, fork, finished } = await job.run(job.row.runId);
  const before = requestBehind(fork) ? (fork?.requests ?? []).map((request) => request.runId) : [];
  const others = await prisma.delivery.findMany({
    where: { id: { not: id }, runs: { some: { runId: { in: [runId, ...before] } } } },
    include: { runs: { where: { runId } } },
  });
  // A follow-up goes where the result before it was going.
  const isTaken = others.some((row) => {
    const ask = deliveryIn(row)?.ask;
    const isAlike = !ask || (ask.kind === "result" && ask.terms.to === contract.deliver?.to);
    return row.runId !== runId && isAlike && (row.runs.length > 0 || UNDER_WAY.some((state) => state === row.state));
  });
  if (!contract.deliver || isTaken || !finished?.changes.length) {
    await prisma.delivery.deleteMany({ where: { id, version: 0 } });
    return { dueInMs: null };
  }
  return job.move({ kind: "requested", ask: { kind: "result", runId, terms: contract.deliver }, by: author });
}

export async function afterFailure(job: Job, error: unknown): Promise<Next> {
  if (error instanceof Overtaken || isOutage(error) || job.signal.aborted || !job.hasBegun || job.delivery.end)
    throw error;
  const { blocked, deferred, abandoned } = job.delivery;
  if (error instanceof Held)
    return blocked === undefined ? job.wait("hold", { dueInMs: HELD_MS }) : { dueInMs: HELD_MS };
  const detail = oneLine(messageOf(error), MAX_DETAIL_CHARACTERS);
  const failures = job.row.failures + 1;
  if (error instanceof ForgeError && error.retry && (failures < MAX_FAILURES || blocked !== undefined)) {
    // A rate limit names another wait each time.
    const isNews = detail.replace(/\d+/g, "") !== deferred?.replace(/\d+/g, "");
    if (isNews && blocked === undefined) await job.move({ kind: "deferred", detail });
    const dueInMs = waitBeforeRetry(error, failures);
    return { dueInMs, hasFailed: true, keepsTurn: !(error instanceof MergeRefused) };
  }
  if (![Blocked, ForgeError, BelayError].some((known) => error instanceof known)) {
    log.error({ runId: job.row.runId, err: error }, `Could not deliver ${job.row.id}: ${detail}`);
  }
  if (abandoned) {
    return job.move({ kind: "closed", detail: `${describeMove(abandoned)} The forge could not be told. ${detail}` });
  }
  if (blocked === undefined) await job.move({ kind: "blocked", detail });
  return restOf(job);
}
