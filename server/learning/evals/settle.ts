import type { Eval, EvalCase, EvalTrial } from "@/server/database/generated/client";
import { validContract } from "@/server/engine/start";
import { cancelRun } from "@/server/journal/cancel";
import { inFamilyOf, toFamily } from "@/server/journal/family";
import type { Journal } from "@/server/journal/journal";
import { readEvents, readRun } from "@/server/journal/read";
import type { RunState } from "@/server/run/state";
import { actorOf, unlessOvertaken } from "./answers";
import { outcomeOf, readEnded, type Outcome } from "./outcome";
import { STOP_DETAILS } from "./schedule";
import { pinnedIn, termsIn } from "./terms";

/** Runs of one trial, when each is lost to a fault that may pass. */
const MAX_RUNS_PER_TRIAL = 3;
const MAX_INTERRUPTIONS = 3;

export type RunningTrial = EvalTrial & { case: EvalCase };

/** Records what came of a trial's run, if it has ended or Belay cannot go on with it. */
export async function settle(journal: Journal, row: Eval, trial: RunningTrial, runId: string): Promise<void> {
  const family = await journal.database.prisma.run.findMany({
    where: inFamilyOf(runId),
    select: { id: true, status: true, headSeq: true, spentUsd: true },
  });
  const spentUsd = family.reduce((total, each) => total + each.spentUsd, 0);
  if (family.some(({ id, status }) => id === runId && status === "finished")) {
    const ended = await readEnded(journal, runId);
    const ownUsd = validContract(pinnedIn(trial.case).contractText).budget.usd;
    return record(journal, trial, outcomeOf(ended, termsIn(row), ownUsd), { spentUsd, run: ended.run });
  }

  const cancel = (reason: string): Promise<void> =>
    toFamily(journal, runId, (id) => cancelRun(journal, id, actorOf(row.id), reason)).catch(unlessOvertaken);
  for (const member of family.filter(({ status }) => status === "queued")) {
    const [last] = await readEvents(journal, member.id, { seq: member.headSeq - 1 });
    if (last?.type !== "run.interrupted" || (await readRun(journal, member)).interruptions < MAX_INTERRUPTIONS)
      continue;
    // First, so that the cancel is not taken for a person's.
    await record(journal, trial, { state: "fault", detail: `Belay could not go on: ${last.message}` }, { spentUsd });
    return cancel("Belay could not go on with it.");
  }
  if (row.stop === "cancelled") await cancel(STOP_DETAILS.cancelled);
}

/** Does nothing when another worker has recorded this run of the trial. */
export async function record(
  { database: { prisma } }: Journal,
  { evalId, place, faults }: EvalTrial,
  { state, detail, mayPass, isCapped }: Outcome,
  { spentUsd, run }: { spentUsd: number; run?: RunState },
): Promise<void> {
  const isRetried = mayPass && faults + 1 < MAX_RUNS_PER_TRIAL;
  const measured = run && {
    verdict: run.finished?.verdict,
    usd: run.cost.usd,
    tokens: run.cost.inputTokens + run.cost.outputTokens,
    activeMs: run.activeMs,
  };
  if (isCapped) await prisma.eval.updateMany({ where: { id: evalId, stop: null }, data: { stop: "usd" } });
  await prisma.evalTrial.updateMany({
    where: { evalId, place, faults, state: "running" },
    data: {
      ...(isRetried ? { state: "waiting", runId: null } : { state, ...measured }),
      // Postgres refuses NUL and half a surrogate pair.
      detail: detail?.replace(/[\0\p{Cs}]/gu, "\ufffd") ?? null,
      faults: state === "fault" ? faults + 1 : faults,
      allowedUsd: null,
      spentUsd: { increment: spentUsd },
    },
  });
}
