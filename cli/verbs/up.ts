import { listen } from "@/server/api/http/listen";
import { metricsTokenOf } from "@/server/api/http/monitoring-routes";
import { serve } from "@/server/api/http/server";
import { issueFirstOwnerToken } from "@/server/auth/first-owner";
import { throwNamingOutage } from "@/server/base/outage";
import { ensureDashboardBuilt } from "@/server/machine/dashboard-build";
import { ensureHomeFolder } from "@/server/machine/home";
import { logAsService } from "@/server/machine/log";
import { readSettings } from "@/server/machine/settings";
import { selectSandbox } from "@/server/sandbox/select";
import { notePublicUrl } from "@/server/webhooks/public-url";
import { startWorker } from "@/workers/worker";
import { connectAlone } from "../alone";
import type { Connection } from "../connect";
import { EXIT } from "../exit";
import { print, tell } from "../output";
import { announceServer } from "../server-file";
import { aborted, shutdownSignal } from "../shutdown";

const NO_ROOTS = `To start runs on local repositories from the dashboard, name the folder that holds them when you start Belay:
  BELAY_ROOTS=$HOME/projects belay up   # or, in a checkout, npm start`;

export interface UpOptions {
  host: string;
  port: number;
  concurrency: number;
  worker?: boolean;
}

export function up(options: UpOptions): Promise<number> {
  return serveUntilStopped(options, async () => {}).catch(throwNamingOutage);
}

/** Starts everything, calls `onReady`, and stops it all in reverse order when the process is asked to end. */
export async function serveUntilStopped(
  { host, port, concurrency, worker = true }: UpOptions,
  onReady: (connection: Connection, shutdown: AbortSignal) => Promise<void>,
): Promise<number> {
  const given = readSettings();
  logAsService(given.env);
  metricsTokenOf(given);
  ensureHomeFolder(given, ".");
  const closers: (() => unknown)[] = [];
  try {
    const listener = await listen(host, port);
    closers.push(listener.close);
    // The worker tells services where to send their callbacks.
    const settings = {
      ...given,
      env: { ...given.env, BELAY_PUBLIC_URL: given.env.BELAY_PUBLIC_URL?.trim() || listener.url },
    };
    // Both mostly wait for other programs, so they go side by side.
    const choosing = worker ? selectSandbox(settings) : undefined;
    const connecting = connectAlone(settings);
    const [, connected] = await Promise.allSettled([choosing, connecting]);
    if (connected.status === "fulfilled") closers.push(connected.value.journal.close);
    const sandbox = await choosing;
    const { api, journal } = await connecting;
    const running = sandbox && (await startWorker({ settings, journal, sandbox }, concurrency));
    if (running) closers.push(running.stop);
    await ensureDashboardBuilt();

    const shutdown = shutdownSignal();
    const ownerToken = await issueFirstOwnerToken(journal.database);
    const { publicUrl, operatorToken } = await serve(listener, settings, journal);
    closers.push(listener.close, announceServer(settings, { url: listener.url, publicUrl, token: operatorToken }));
    await notePublicUrl(journal.database, publicUrl);
    print(`Belay is running at ${publicUrl}`);
    if (ownerToken)
      print(`Create the first owner with this one-time link:\n  ${publicUrl}/welcome?token=${ownerToken}`);
    if (settings.roots.length === 0) print(NO_ROOTS);
    if (sandbox && !sandbox.facts.isolated)
      tell("belay: warning: commands run with NO SANDBOX (BELAY_ALLOW_UNSANDBOXED).");

    await onReady({ api, settings, publicUrl }, shutdown);
    await aborted(shutdown);
    return EXIT.ok;
  } finally {
    for (const close of closers.toReversed()) await close();
  }
}
