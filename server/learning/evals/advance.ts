import { BelayError } from "@/server/base/errors";
import { audited } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import type { Eval } from "@/server/database/generated/client";
import { startRun } from "@/server/engine/start";
import type { Journal } from "@/server/journal/journal";
import { CHANNELS } from "@/server/journal/presence";
import { crashPoint } from "@/server/machine/crash-points";
import type { Settings } from "@/server/machine/settings";
import type { Split } from "@/server/run/trial";
import { openSealedSecrets } from "@/server/secrets/run-secrets";
import { answerTrials } from "./answers";
import { schedule } from "./schedule";
import { record, settle, type RunningTrial } from "./settle";
import { pinnedIn, termsIn } from "./terms";
import { trialRequest } from "./trial-request";

/**
 * Takes in the trials that have ended, answers those that ask, and starts more. Each step can be repeated, by this
 * worker or by another at the same time, so a claim only saves work and a crash loses none.
 */
export async function advanceEval(settings: Settings, journal: Journal, evalId: string): Promise<void> {
  const { prisma } = journal.database;
  const running = (): Promise<RunningTrial[]> =>
    prisma.evalTrial.findMany({ where: { evalId, state: "running" }, include: { case: true } });
  // A run may end before its trial's row names it, and the news of that has then come too early.
  for (let hasStarted = true; hasStarted;) {
    const row = await prisma.eval.findUniqueOrThrow({ where: { id: evalId } });
    if (row.finishedAt) return;
    await answerTrials(journal, evalId);
    for (const trial of await running()) if (trial.runId) await settle(journal, row, trial, trial.runId);
    await schedule(journal.database, evalId);
    crashPoint("eval.after_schedule");
    const unstarted = (await running()).filter(({ runId }) => runId === null);
    for (const trial of unstarted) await startTrial(settings, journal, row, trial);
    hasStarted = unstarted.length > 0;
  }
}

async function startTrial(settings: Settings, journal: Journal, row: Eval, trial: RunningTrial): Promise<void> {
  const { organisationId, projectId } = row;
  const { evalId, place, faults } = trial;
  const { database } = journal;
  const terms = termsIn(row);
  let runId: string;
  try {
    const secrets = await openSealedSecrets({ settings, database, projectId }, row.sealedSecrets, evalId);
    runId = await startRun(settings, journal, {
      organisationId,
      projectId,
      author: terms.author,
      ...trialRequest(pinnedIn(trial.case), terms, trial.variant, trial.allowedUsd ?? undefined),
      secrets: Object.fromEntries(secrets),
      idempotencyKey: `${evalId} ${place} ${faults}`,
      // A proof's run holds the solution, which no proposer may read.
      trial: {
        evalId,
        case: trial.case.name,
        split: terms.purpose === "proof" ? "held_out" : (trial.case.split as Split),
      },
    });
  } catch (error) {
    if (!(error instanceof BelayError)) throw error;
    return record(journal, trial, { state: "fault", detail: `It could not start. ${error.message}` }, { spentUsd: 0 });
  }
  crashPoint("eval.after_start");
  await database.prisma.evalTrial.updateMany({ where: { evalId, place, faults, state: "running" }, data: { runId } });
}

/** Has a worker look at it now. With `cancel`, its trials under way are cancelled and no more start. */
export async function wakeEval(database: Database, evalId: string, cancel: boolean): Promise<void> {
  await audited(database, { target: evalId }, async (tx) => {
    const open = await tx.$executeRaw`
      UPDATE evals SET due_at = date_trunc('milliseconds', now()), stop = CASE WHEN ${cancel} THEN 'cancelled' ELSE stop END
      WHERE id = ${evalId} AND finished_at IS NULL`;
    if (cancel && open === 0) throw new BelayError("conflict", `${evalId} has already finished, so nothing changed.`);
    await tx.$executeRaw`SELECT pg_notify(${CHANNELS.evals}, ${evalId})`;
  });
}
