import { runsInstallation } from "@/server/auth/rights";
import { heldRuns, pendingDeliveries, projectQueues, type HeldRun, type ProjectQueue } from "@/server/telemetry/queues";
import { checkReadiness, type Check } from "@/server/telemetry/readiness";
import { knownWorkers, type KnownWorker } from "@/server/telemetry/workers";
import { procedure, router } from "../trpc";

export interface WorkerView extends Pick<KnownWorker, "id" | "state" | "version" | "slots" | "startedAt" | "seenAt"> {
  /** How many runs it has in hand, of every organisation. */
  busy: number;
  /** Those of the caller's organisation. */
  runs: HeldRun[];
  queue: { on: KnownWorker["queue"]["on"]; ok: boolean };
  sandbox: { driver: string; isolated: boolean; ok: boolean };
  /** Null for all but the operator and the owners of the first organisation. */
  machine: { host: string; pid: number; memoryBytes: number; sandboxProblem: string | null } | null;
}

export interface WorkersStatus {
  checks: Check[];
  workers: WorkerView[];
  /** The caller's projects that have an unfinished run. */
  queues: ProjectQueue[];
  /** How many of its webhooks and notices have yet to be delivered. */
  pendingDeliveries: number;
}

export const workersRouter = router({
  status: procedure
    .meta({ needs: "viewer", summary: "Gives the readiness checks, the workers, and the organisation's queues." })
    .query(async ({ ctx: { journal, caller } }): Promise<WorkersStatus> => {
      const { database } = journal;
      const [checks, workers, held, queues, deliveries] = await Promise.all([
        checkReadiness(database),
        knownWorkers(database),
        heldRuns(database, caller.organisationId),
        projectQueues(database, caller.organisationId),
        pendingDeliveries(database, caller.organisationId),
      ]);
      const viewOf = (worker: KnownWorker): WorkerView => {
        const { id, state, version, slots, startedAt, seenAt, host, pid, memoryBytes, queue } = worker;
        const { problem: sandboxProblem, ...sandbox } = worker.sandbox;
        const inHand = held.filter(({ holder }) => holder === worker.holder);
        return {
          id,
          state,
          version,
          slots,
          startedAt,
          seenAt,
          busy: inHand.length,
          runs: inHand.flatMap(({ run }) => run ?? []),
          queue: { on: queue.on, ok: queue.backlog !== null },
          sandbox: { ...sandbox, ok: sandboxProblem === null },
          machine: runsInstallation(caller) ? { host, pid, memoryBytes, sandboxProblem } : null,
        };
      };
      return { checks, workers: workers.map(viewOf), queues, pendingDeliveries: deliveries };
    }),
});
