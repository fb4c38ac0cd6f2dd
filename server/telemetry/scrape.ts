import { collectDefaultMetrics, Gauge, Registry } from "prom-client";
import type { Database } from "@/server/database/connect";
import { inboxTotals } from "@/server/inbox/rows";
import type { Journal } from "@/server/journal/journal";
import { belayVersion } from "@/server/machine/version";
import { INBOX_KINDS } from "@/server/run/inbox";
import { inTime } from "./in-time";
import { ownMetrics } from "./instruments";
import { pendingDeliveries, projectQueues, QUEUE_STATES } from "./queues";
import { checkReadiness } from "./readiness";
import { traceBacklog } from "./traces/cursors";
import { knownWorkers, WORKER_STATES } from "./workers";

export const SCRAPE_CONTENT_TYPE: string = Registry.PROMETHEUS_CONTENT_TYPE;

const READ_WITHIN_MS = 5000;
/** Gauges with a counter's ending, which Prometheus's own linter refuses. */
const MISNAMED = ["nodejs_active_handles_total", "nodejs_active_requests_total", "nodejs_active_resources_total"];

type Sample = [labels: Record<string, string>, value: number];
type Gauges = Record<string, [help: string, value: number | Sample[]]>;

let nodeMetrics: Registry | undefined;

/** Begun at the first scrape, so that a process which nobody scrapes pays nothing for watching its event loop. */
function watchNode(): Registry {
  const register = new Registry();
  collectDefaultMetrics({ register });
  for (const name of MISNAMED) register.removeSingleMetric(name);
  return register;
}

/** This process's metrics and the installation's, in Prometheus's text format. Without a database, the first only. */
export async function scrape({ database, presence }: Journal, workerId?: string): Promise<string> {
  nodeMetrics ??= watchNode();
  const [checks, shared] = await Promise.all([
    checkReadiness(database, workerId),
    // That the database is away shows in belay_ready.
    inTime(READ_WITHIN_MS, installationGauges(database)).catch((): Gauges => ({})),
  ]);
  const { totalCount, idleCount, waitingCount } = database.pool;
  const gauges: Gauges = {
    build_info: ["The version of this process.", [[{ version: belayVersion() }, 1]]],
    ready: ["Whether a readiness check passes.", checks.map(({ name, ok }) => [{ check: name }, Number(ok)])],
    database_connections: [
      "Connections in this process's pool.",
      [
        [{ state: "busy" }, totalCount - idleCount],
        [{ state: "idle" }, idleCount],
      ],
    ],
    database_waiting_queries: ["Queries that wait for a connection of this process's pool.", waitingCount],
    database_listening: ["Whether this process has its standing connection to Postgres.", Number(presence.isLocked)],
    ...shared,
  };
  const now = new Registry();
  for (const [name, [help, value]] of Object.entries(gauges)) {
    const samples: Sample[] = typeof value === "number" ? [[{}, value]] : value;
    const labelNames = Object.keys(samples[0]?.[0] ?? {});
    const gauge = new Gauge({ name: `belay_${name}`, help, labelNames, registers: [now] });
    for (const sample of samples) gauge.set(...sample);
  }
  return Registry.merge([now, ownMetrics, nodeMetrics]).metrics();
}

async function installationGauges(database: Database): Promise<Gauges> {
  const queues = await projectQueues(database, null);
  const workers = await knownWorkers(database);
  const inbox = await inboxTotals(database);
  const up = workers.filter(({ state }) => state === "up");
  const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
  const ageOf = (since: string | Date | null | undefined): number =>
    since ? Math.max(0, Date.now() - new Date(since).getTime()) / 1000 : 0;
  return {
    runs: [
      "Unfinished runs of the installation, children included.",
      QUEUE_STATES.map((state) => [{ state }, sum(queues.map((queue) => queue[state]))]),
    ],
    due_run_age_seconds: [
      "How long the first due run has needed a worker.",
      Math.max(0, ...queues.map(({ dueSince }) => ageOf(dueSince))),
    ],
    workers: [
      "Workers of the installation.",
      WORKER_STATES.map((state) => [{ state }, workers.filter((worker) => worker.state === state).length]),
    ],
    worker_slots: ["Runs that the workers which are up can work on at once.", sum(up.map(({ slots }) => slots))],
    inbox_items: ["What waits for a person.", INBOX_KINDS.map((kind) => [{ kind }, inbox.get(kind)?.count ?? 0])],
    inbox_age_seconds: [
      "How long the oldest item has waited for a person.",
      INBOX_KINDS.map((kind) => [{ kind }, ageOf(inbox.get(kind)?.since)]),
    ],
    pending_deliveries: [
      "Webhooks and notices that have yet to be delivered.",
      await pendingDeliveries(database, null),
    ],
    trace_backlog_events: ["Events of traced runs that have yet to be exported.", await traceBacklog(database)],
  };
}
