import { oneLine } from "@/server/base/visible";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, table, type JsonOption } from "../output";

export async function workers({ json }: JsonOption): Promise<number> {
  const status = await withConnection(({ api }) => api.workers.status.query());
  if (json) {
    printJson(status);
    return EXIT.ok;
  }
  const time = (at: string | null): string => (at === null ? "" : new Date(at).toLocaleString("sv"));
  const section = (header: string[], rows: (string | number)[][]): void => {
    if (rows.length > 0) print(`\n${table([header, ...rows.map((row) => row.map((cell) => oneLine(String(cell))))])}`);
  };
  print(table(status.checks.map(({ ok, name, detail }) => [ok ? "ok" : "failed", name, detail])));
  section(
    ["WORKER", "STATE", "BUSY", "QUEUE", "SANDBOX", "SEEN", "PROCESS"],
    status.workers.map(({ id, state, busy, slots, queue, sandbox, seenAt, machine }) => [
      id,
      state,
      `${busy} of ${slots}`,
      queue.ok ? queue.on : "failed",
      sandbox.ok ? sandbox.driver : "failed",
      time(seenAt),
      machine ? `${machine.pid} on ${machine.host}` : "",
    ]),
  );
  section(
    ["RUN", "WORKER", "SINCE", "NAME"],
    status.workers.flatMap(({ id, runs }) => runs.map(({ runId, since, name }) => [runId, id, time(since), name])),
  );
  section(
    ["PROJECT", "RUNNING", "DUE", "DEFERRED", "WAITING", "PAUSED", "DUE SINCE"],
    status.queues.map(({ name, running, concurrency, due, deferred, waiting, paused, dueSince }) => [
      name,
      concurrency === null ? running : `${running} of ${concurrency}`,
      due,
      deferred,
      waiting,
      paused,
      time(dueSince),
    ]),
  );
  if (status.pendingDeliveries > 0) print(`\nWebhooks and notices to be delivered: ${status.pendingDeliveries}`);
  return EXIT.ok;
}
