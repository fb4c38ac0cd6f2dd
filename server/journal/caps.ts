import type { Prisma } from "@/server/database/generated/client";
import { inFlightUsd } from "@/server/run/proxy-state";
import type { MetCap } from "@/server/run/spend";
import type { RunState } from "@/server/run/state";
import type { Journal } from "./journal";

const BRIEF_WAIT_MS = 2000;

/** Columns for a query on `projects`. The trigger `book_spend` fills `spend_days` in the commit that records a cost. */
export const SPEND_COLUMNS = `
  (SELECT coalesce(sum(usd), 0) FROM spend_days
   WHERE project_id = projects.id AND day = (now() AT TIME ZONE 'UTC')::date) AS "todayUsd",
  (SELECT coalesce(sum(usd), 0) FROM spend_days
   WHERE project_id = projects.id AND day >= date_trunc('month', now() AT TIME ZONE 'UTC')::date) AS "monthUsd"`;

// One statement, so that a reservation which settles meanwhile is seen exactly once.
const STANDING = `
  SELECT name, daily_usd AS "dailyUsd", monthly_usd AS "monthlyUsd", ${SPEND_COLUMNS},
    (SELECT coalesce(sum(reserved_usd), 0) FROM runs
     WHERE project_id = $1 AND lease_holder IS NOT NULL AND id <> $2) AS "othersUsd",
    (SELECT spent_usd FROM runs WHERE id = $2) AS "bookedUsd",
    (date_trunc('day', now() AT TIME ZONE 'UTC') + interval '1 day') AT TIME ZONE 'UTC' AS tomorrow,
    (date_trunc('month', now() AT TIME ZONE 'UTC') + interval '1 month') AT TIME ZONE 'UTC' AS "nextMonth"
  FROM projects WHERE id = $1`;

interface Standing {
  name: string;
  dailyUsd: number | null;
  monthlyUsd: number | null;
  todayUsd: number;
  monthUsd: number;
  /** The open reservations of the project's other runs. */
  othersUsd: number;
  /** How much of this run's spend has been committed. */
  bookedUsd: number;
  tomorrow: Date;
  nextMonth: Date;
}

// By its presence, which every view of one journal shares.
const knownByJournal = new WeakMap<Journal["presence"], Map<string, Promise<boolean>>>();

/** Remembered until the project's limits change, so that a project with no cap pays no query for a turn. */
export function hasCap(journal: Journal, projectId: string): Promise<boolean> {
  const known = knownByJournal.get(journal.presence) ?? watchLimits(journal);
  let answer = known.get(projectId);
  if (!answer) {
    answer = readHasCap(journal.database.prisma, projectId);
    known.set(projectId, answer);
    answer.catch(() => known.delete(projectId));
  }
  return answer;
}

function watchLimits(journal: Journal): Map<string, Promise<boolean>> {
  const known = new Map<string, Promise<boolean>>();
  journal.presence.on("limits", () => known.clear());
  knownByJournal.set(journal.presence, known);
  return known;
}

export async function readHasCap(tx: Prisma.TransactionClient, id: string): Promise<boolean> {
  const { dailyUsd, monthlyUsd } = await tx.project.findUniqueOrThrow({ where: { id } });
  return dailyUsd !== null || monthlyUsd !== null;
}

/**
 * Sets money aside under the project's caps, one run at a time. `within` makes a reservation of at most the given sum,
 * if it can. The hold stands in the run's row until its next commit, which records the reservation itself.
 */
export function holdUnderCaps<Held extends { usd: number }>(
  { database }: Journal,
  { run, epoch }: { run: RunState; epoch: number },
  within: (leftUsd: number) => Held | undefined,
): Promise<{ held: Held } | { cap: MetCap }> {
  const { projectId, runId } = run;
  return database.prisma.$transaction(async (tx) => {
    await tx.$executeRaw`SELECT 1 FROM projects WHERE id = ${projectId} FOR NO KEY UPDATE`;
    const [standing] = await tx.$queryRawUnsafe<Standing[]>(STANDING, projectId, runId);
    if (!standing) throw new Error(`There is no project ${projectId}.`);
    const unbookedUsd = Math.max(0, run.spentUsd - standing.bookedUsd) + inFlightUsd(run.proxy);
    const outcome = fit(standing, unbookedUsd, within);
    const reservedUsd = unbookedUsd + ("held" in outcome ? outcome.held.usd : 0);
    // A stale worker changes nothing here, and is stopped by the commit that comes before its request.
    await tx.$executeRaw`
      UPDATE runs SET reserved_usd = ${reservedUsd}, capped = ${"cap" in outcome}
      WHERE id = ${runId} AND lease_epoch = ${epoch} AND lease_holder IS NOT NULL`;
    return outcome;
  });
}

function fit<Held>(
  standing: Standing,
  unbookedUsd: number,
  within: (leftUsd: number) => Held | undefined,
): { held: Held } | { cap: MetCap } {
  const room = (period: MetCap["period"], cap: number | null, spentUsd: number, end: Date) => ({
    leftUsd: (cap ?? Infinity) - spentUsd - unbookedUsd,
    cap: { project: standing.name, period, usd: cap ?? Infinity, until: end.toISOString(), brief: false },
  });
  const monthly = room("monthly", standing.monthlyUsd, standing.monthUsd, standing.nextMonth);
  const daily = room("daily", standing.dailyUsd, standing.todayUsd, standing.tomorrow);
  const tighter = monthly.leftUsd < daily.leftUsd ? monthly : daily;
  const held = within(tighter.leftUsd - standing.othersUsd);
  if (held) return { held };
  // The month first, because a new day does not end its wait.
  const full = [monthly, daily].find(({ leftUsd }) => !within(leftUsd));
  const until = new Date(Date.now() + BRIEF_WAIT_MS * (1 + Math.random())).toISOString();
  return { cap: full?.cap ?? { ...tighter.cap, until, brief: true } };
}
