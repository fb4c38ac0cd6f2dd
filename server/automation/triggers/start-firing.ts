import { HOUR_MS } from "@/server/base/durations";
import { BelayError, messageOf } from "@/server/base/errors";
import { isOutage } from "@/server/base/outage";
import { parametersDeclaredIn } from "@/server/contract/declared-parameters";
import type { Database } from "@/server/database/connect";
import type { Trigger, TriggerFiring } from "@/server/database/generated/client";
import { startRun, type StartRequest } from "@/server/engine/start";
import { tryContract } from "@/server/engine/try-contract";
import { ForgeError, waitBeforeRetry } from "@/server/forge/errors";
import type { Journal } from "@/server/journal/journal";
import { crashPoint } from "@/server/machine/crash-points";
import { log } from "@/server/machine/log";
import type { Settings } from "@/server/machine/settings";
import { isPaused } from "../holds/standing";
import { record, renew, type Claim, type Outcome } from "./claims";
import { eventIn, factsIn, withoutSecrets } from "./firings";
import { screenForgeEvent, type Screened } from "./forge-screen";
import { MAX_TRIES } from "./limits";
import type { PinnedStages } from "./pin-stages";
import { lostRights, saverOf } from "./rights";
import { definitionIn, lockTrigger } from "./store";
import { meetsCondition, valuesFor } from "./values";

/** Git's exit code does not tell a host that is down from an address that is wrong. */
const HOST_IS_AWAY =
  /^Cannot fetch .*(error: (429|5\d\d)|connect|timed out|resolve|reset|hung up|reply|EOF).*\)\. Check/is;

/** What one attempt works with. */
interface Attempt {
  settings: Settings;
  journal: Journal;
  trigger: Trigger;
  firing: TriggerFiring;
  cutOff: AbortSignal | undefined;
}

/** Each gives the firing's outcome, or lets it pass to the next. */
const STEPS: ((attempt: Attempt) => Promise<Outcome | undefined>)[] = [
  startedBefore,
  mayAct,
  isWanted,
  notPaused,
  noOverlap,
  withinTheHour,
];

/** Makes one attempt at a claimed firing. Its run's idempotency key is what makes a second attempt harmless. */
export async function startFiring(
  given: Settings,
  journal: Journal,
  claim: Claim,
  cutOff?: AbortSignal,
): Promise<void> {
  const { prisma } = journal.database;
  const found = await prisma.triggerFiring.findUnique({ where: { id: claim.id }, include: { trigger: true } });
  if (!found) return;
  crashPoint("firing.after_claim");
  const { trigger, ...firing } = found;
  const attempt = { settings: { ...given, isGuest: trigger.isGuest }, journal, trigger, firing, cutOff };
  // A missed renewal only lets another worker try too.
  const renewing = setInterval(() => void renew(journal, claim).catch(() => undefined), journal.leaseMs / 3);
  const outcome = await outcomeOf(attempt)
    .catch((error: unknown) => afterFailure(attempt, error))
    .finally(() => clearInterval(renewing));
  crashPoint("firing.before_record");
  await record(journal, claim, outcome);
}

async function outcomeOf(attempt: Attempt): Promise<Outcome> {
  for (const step of STEPS) {
    const outcome = await step(attempt);
    if (outcome) return outcome;
  }
  const { settings, journal } = attempt;
  const request = await requestOf(attempt);
  return (
    (await nothingToDo(attempt, request)) ?? { status: "started", runId: await startRun(settings, journal, request) }
  );
}

async function startedBefore({ journal, firing }: Attempt): Promise<Outcome | undefined> {
  const where = { organisationId: firing.organisationId, idempotencyKey: keyOf(firing) };
  const run = await journal.database.prisma.run.findFirst({ where, select: { id: true } });
  return run ? { status: "started", runId: run.id } : undefined;
}

async function mayAct({ journal: { database }, trigger, firing }: Attempt): Promise<Outcome | undefined> {
  const lost = await lostRights(database, trigger);
  if (lost) {
    const where = { id: trigger.id, savedAt: trigger.savedAt, offBecause: null };
    await database.prisma.trigger.updateMany({ where, data: { offBecause: lost, lostRights: true, nextAt: null } });
    return { status: "failed", detail: lost };
  }
  const isOff = trigger.offBecause !== null && firing.kind !== "hand";
  return isOff ? { status: "skipped", detail: `It was off. ${trigger.offBecause}` } : undefined;
}

/** Asked once, and before any wait, so that a stranger's events take no place in the line. */
async function isWanted({ settings, journal, trigger, firing }: Attempt): Promise<Outcome | undefined> {
  if (firing.kind === "hand" || firing.isScreened) return undefined;
  const definition = definitionIn(trigger);
  const { on } = definition;
  if (on.kind !== firing.kind) return { status: "skipped", detail: "The trigger now fires on something else." };
  const told = eventIn(firing);
  const screened: Screened =
    on.kind === "forge" ? await screenForgeEvent(settings, journal, trigger, on, told) : { event: told };
  if ("skipped" in screened) return { status: "skipped", detail: screened.skipped };
  if (!meetsCondition(definition, screened.event)) return { status: "skipped", detail: 'Its "when" was false.' };
  const data = { isScreened: true, event: JSON.stringify(screened.event), subject: screened.subject ?? firing.subject };
  await journal.database.prisma.triggerFiring.updateMany({ where: { id: firing.id }, data });
  Object.assign(firing, data);
  return undefined;
}

async function notPaused({ journal, trigger, firing }: Attempt): Promise<Outcome | undefined> {
  const { starts } = definitionIn(trigger);
  const scope = { projectId: trigger.projectId, workflow: starts.kind === "workflow" ? starts.name : undefined };
  return (await isPaused(journal.database, scope)) ? waiting(firing, "It starts when the pause is lifted.") : undefined;
}

async function noOverlap({ journal, trigger, firing }: Attempt): Promise<Outcome | undefined> {
  const { overlap, unlessPassing } = definitionIn(trigger);
  // The checks go on failing until a fix is accepted, and a second fix would only be in the way.
  const run = overlap === "allow" ? undefined : await runUnderWay(journal.database, firing, unlessPassing);
  if (run === undefined) return undefined;
  const end = run.status === "finished" ? "been reviewed" : "finished";
  return overlap === "queue"
    ? waiting(firing, `It starts when ${run.id} has ${end}.`)
    : { status: "skipped", detail: `${run.id}, of an earlier firing, had not ${end}.` };
}

/** Takes one of the hour's places. */
function withinTheHour({ journal, trigger, firing }: Attempt): Promise<Outcome | undefined> {
  const { perHour } = definitionIn(trigger);
  return journal.database.prisma.$transaction(async (tx) => {
    await lockTrigger(tx, trigger.id);
    const where = { triggerId: trigger.id, id: { not: firing.id }, admittedAt: { gt: new Date(Date.now() - HOUR_MS) } };
    if (firing.kind !== "hand" && (await tx.triggerFiring.count({ where })) >= perHour) {
      return waiting(firing, `The trigger has started ${perHour} within an hour, which is its "per_hour".`);
    }
    await tx.triggerFiring.updateMany({ where: { id: firing.id }, data: { admittedAt: new Date() } });
    return undefined;
  });
}

/** A check that cannot run says nothing about the work, so that is a failure and no reason to pay for an agent. */
async function nothingToDo(attempt: Attempt, request: StartRequest): Promise<Outcome | undefined> {
  const { settings, journal, trigger, cutOff } = attempt;
  if (!definitionIn(trigger).unlessPassing) return undefined;
  const { setup, checks, timedOut } = await tryContract(settings, journal, { ...request, signal: cutOff });
  if (checks.some(({ status }) => status === "failed")) return undefined;
  const unclear = checks.find(({ status }) => status !== "passed");
  const fault =
    (setup?.succeeded === false && `its set-up failed: ${setup.outcome?.output.trim().slice(-500) || setup.reason}`) ||
    (timedOut && "they took too long") ||
    (unclear && `"${unclear.name}" gave no result. ${unclear.reason ?? ""}`.replace(/[.\s]+$/, "")) ||
    (checks.length === 0 && "it has none");
  if (!fault) return { status: "skipped", detail: "Every check passes, so there was nothing to do." };
  return { status: "failed", detail: `The contract's checks could not be tried: ${fault}. See "belay check --try".` };
}

async function requestOf({ settings, journal, trigger, firing }: Attempt): Promise<StartRequest> {
  const { organisationId, projectId, targetText } = trigger;
  const event = eventIn(firing);
  const quiet = definitionIn(trigger).unlessPassing || undefined;
  const values =
    firing.kind === "hand"
      ? (event as Record<string, unknown>)
      : valuesFor(definitionIn(trigger), parametersDeclaredIn(targetText), event);
  return {
    organisationId,
    projectId,
    author: saverOf(trigger),
    contractText: targetText,
    ...(JSON.parse(trigger.targetStages) as PinnedStages),
    directory: trigger.targetDirectory ?? undefined,
    idempotencyKey: keyOf(firing),
    // A secret may have been stored since the event came.
    parameters: await withoutSecrets({ settings, database: journal.database, projectId }, values),
    origin: { ...factsIn(firing), triggerId: trigger.id, trigger: trigger.name, firingId: firing.id, quiet },
  };
}

export function afterFailure({ firing, cutOff }: Attempt, error: unknown): Outcome {
  if (isOutage(error)) throw error;
  if (cutOff?.aborted) return { status: "waiting", detail: "Its worker stopped.", waitMs: 0 };
  const isKnown = error instanceof BelayError || error instanceof ForgeError;
  if (!isKnown) log.error({ err: error }, `The firing ${firing.id} could not start.`);
  const detail = isKnown ? messageOf(error) : "Belay could not start it. Its log has the cause.";
  const isBusy = error instanceof BelayError && (error.kind === "too_many" || HOST_IS_AWAY.test(error.message));
  const mayPass = error instanceof ForgeError ? error.retry : isBusy;
  const failures = firing.failures + 1;
  if (!mayPass || failures >= MAX_TRIES) return { status: "failed", detail };
  const waitMs = waitBeforeRetry(error instanceof ForgeError ? error : { retryAfterMs: undefined }, failures);
  return { status: "waiting", detail: `${detail} Belay will try again.`, waitMs, isFailure: true };
}

/** The longer it has waited, the less often it looks. */
function waiting({ createdAt }: TriggerFiring, detail: string): Outcome {
  return { status: "waiting", detail, waitMs: Math.min(30_000, 1000 + (Date.now() - createdAt.getTime()) / 20) };
}

async function runUnderWay(
  { pool }: Database,
  { triggerId, subject }: TriggerFiring,
  untilReviewed: boolean,
): Promise<{ id: string; status: string } | undefined> {
  const { rows } = await pool.query<{ id: string; status: string }>(
    `SELECT runs.id, runs.status FROM trigger_firings JOIN runs ON runs.id = run_id
     WHERE trigger_id = $1 AND trigger_firings.status = 'started' AND subject = $2
       AND (runs.status <> 'finished' OR ($3 AND EXISTS (SELECT FROM inbox_items WHERE id = runs.id)))
     LIMIT 1`,
    [triggerId, subject, untilReviewed],
  );
  return rows[0];
}

/** Longer than any key that the API takes, so that nobody can use it first. */
function keyOf({ id }: TriggerFiring): string {
  return `firing ${id}`.padEnd(256, ".");
}
