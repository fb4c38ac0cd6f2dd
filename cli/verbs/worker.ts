import { listen } from "@/server/api/http/listen";
import { metricsTokenOf } from "@/server/api/http/monitoring-routes";
import { serveWorker } from "@/server/api/http/worker-door";
import { throwNamingOutage } from "@/server/base/outage";
import { openJournal } from "@/server/journal/journal";
import { logAsService } from "@/server/machine/log";
import { readSettings } from "@/server/machine/settings";
import { selectSandbox } from "@/server/sandbox/select";
import { startWorker } from "@/workers/worker";
import { EXIT } from "../exit";
import { print } from "../output";
import { aborted, shutdownSignal } from "../shutdown";

interface WorkerOptions {
  concurrency: number;
  host: string;
  port?: number;
}

export function worker(options: WorkerOptions): Promise<number> {
  return workUntilStopped(options).catch(throwNamingOutage);
}

async function workUntilStopped({ concurrency, host, port }: WorkerOptions): Promise<number> {
  const settings = readSettings();
  logAsService(settings.env);
  metricsTokenOf(settings);
  const listener = port === undefined ? undefined : await listen(host, port);
  const sandbox = await selectSandbox(settings);
  const journal = await openJournal(settings);
  try {
    const shutdown = shutdownSignal();
    const running = await startWorker({ settings, journal, sandbox }, concurrency);
    if (listener) {
      serveWorker(listener, { settings, journal, workerId: running.id });
      print(`Its health, readiness and metrics are at ${listener.url}`);
    }
    print(`The worker is ready for ${concurrency} runs at once. Ctrl-C stops it.`);
    await aborted(shutdown);
    await listener?.close();
    await running.stop();
    return EXIT.ok;
  } finally {
    await journal.close();
  }
}
