import type { Database } from "@/server/database/connect";
import { appliedMigrations, knownMigrations } from "@/server/database/migrate";
import { counted } from "@/server/receipt/figures";
import { inTime } from "./in-time";
import { knownWorkers, type KnownWorker } from "./workers";

export const CHECK_NAMES = ["database", "migrations", "queue", "sandbox", "worker"] as const;
export type CheckName = (typeof CHECK_NAMES)[number];

/** Anyone may read a check, so `detail` names no host, path or error text. */
export interface Check {
  name: CheckName;
  ok: boolean;
  detail: string;
}

type Finding = Omit<Check, "name">;

const ANSWER_WITHIN_MS = 3000;

const ok = (detail: string): Finding => ({ ok: true, detail });
const failed = (detail: string): Finding => ({ ok: false, detail });

/** Whether a run that is started now would be worked on: by any worker, or by the one with `workerId`. It never rejects. */
export async function checkReadiness(database: Database, workerId?: string): Promise<Check[]> {
  const findings = await inTime(ANSWER_WITHIN_MS, examine(database, workerId)).catch(
    (): Partial<Record<CheckName, Finding>> => ({ database: failed("The database does not answer.") }),
  );
  return CHECK_NAMES.map((name) => ({ name, ...(findings[name] ?? failed("Not known, since a check above failed.")) }));
}

async function examine(database: Database, workerId?: string): Promise<Partial<Record<CheckName, Finding>>> {
  const migrations = compareMigrations(await appliedMigrations(database.pool), knownMigrations());
  const stored = { database: ok("The database answers."), migrations };
  // With other tables than this version expects, the workers may be unreadable.
  const workers = await knownWorkers(database, workerId).catch((error: unknown) => {
    if (migrations.ok) throw error;
  });
  return workers ? { ...stored, ...judgeWorkers(workers.filter(({ state }) => state === "up")) } : stored;
}

function compareMigrations(applied: string[], known: string[]): Finding {
  if (applied.some((name) => !known.includes(name)))
    return failed("A newer Belay has migrated the database. Update this one.");
  if (known.some((name) => !applied.includes(name)))
    return failed("The database lacks a migration. Restart Belay to apply it.");
  return ok("The database has every migration.");
}

/** The queue and the sandbox are the workers' to try, since a server that leaves the runs to them needs neither. */
function judgeWorkers(up: KnownWorker[]): Record<"queue" | "sandbox" | "worker", Finding> {
  if (up.length === 0) {
    const untried = failed("No worker is up to try it.");
    return { queue: untried, sandbox: untried, worker: failed('No worker is up. Start one with "belay worker".') };
  }
  const queued = up.filter(({ queue }) => queue.backlog !== null);
  const able = (queued.length > 0 ? queued : up).filter(({ sandbox }) => sandbox.problem === null);
  return {
    queue: queued.length > 0 ? ok("The queue answers.") : failed("The queue does not answer any worker."),
    sandbox:
      able.length === 0
        ? failed('No worker can start a sandbox. "belay doctor" on its machine says why.')
        : ok(
            able.every(({ sandbox }) => sandbox.isolated)
              ? "A sandbox starts."
              : "Commands start, some with no sandbox.",
          ),
    worker: ok(`${counted(up.length, "worker")} ${up.length === 1 ? "is" : "are"} up.`),
  };
}
