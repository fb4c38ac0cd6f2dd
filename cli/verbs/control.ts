import { setTimeout as sleep } from "node:timers/promises";
import type { RunView } from "@/server/api/views";
import { withConnection, type Connection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, type JsonOption } from "../output";
import { shutdownSignal } from "../shutdown";
import { attend, workerIfAlone } from "./run";

const PAUSE_LOOKS = 20;
const LOOK_EVERY_MS = 50;

type Amounts = Partial<Record<"attempts" | "turns" | "minutes" | "usd" | "stalledAttempts" | "deletedFiles", string>>;

export function pause(runId: string, { json, reason }: JsonOption & { reason?: string }): Promise<number> {
  return withConnection(async (connection) => {
    await connection.api.runs.pause.mutate({ runId, reason });
    await journalIfAlone(connection, runId);
    const view = await briefly(connection, runId);
    if (json) printJson(view);
    else if (view.status === "finished") print(`It finished before the pause. See "belay receipt ${runId}".`);
    else {
      const standing = view.status === "paused" ? "Paused." : "It pauses after the step in hand.";
      print(`${standing} Go on with "belay resume ${runId}".`);
    }
    return EXIT.ok;
  });
}

/** With no server, there may be no worker to take the pause. This does nothing while another command has the run. */
async function journalIfAlone({ settings, journal }: Connection, runId: string): Promise<void> {
  if (!journal) return;
  const [{ selectSandbox }, { driveRun }] = await Promise.all([
    import("@/server/sandbox/select"),
    import("@/server/engine/drive"),
  ]);
  await driveRun({ settings, journal, sandbox: await selectSandbox(settings) }, runId, shutdownSignal());
}

/** The step in hand may take minutes, so this waits only for a pause that comes at once. */
async function briefly({ api }: Connection, runId: string): Promise<RunView> {
  for (let looks = 1; ; looks += 1) {
    const view = (await api.runs.get.query({ runId })) as RunView;
    if (view.status === "paused" || view.status === "finished" || looks === PAUSE_LOOKS) return view;
    await sleep(LOOK_EVERY_MS);
  }
}

export function message(runId: string, text: string, { json }: JsonOption): Promise<number> {
  return withConnection(async ({ api }) => {
    await api.runs.message.mutate({ runId, message: text });
    const view = await api.runs.get.query({ runId });
    if (json) printJson(view);
    else if (view.status === "running") print("Sent. The agent reads it in its next request.");
    else print(`Sent. The agent reads it when the run goes on: belay resume ${runId}`);
    return EXIT.ok;
  });
}

export function raise(runId: string, { json, ...amounts }: JsonOption & Amounts): Promise<number> {
  return withConnection(async (connection) => {
    const { api } = connection;
    const { reopened, seq } = await api.runs.raise.mutate({ runId, ...amounts });
    if (reopened) return attend(connection, await workerIfAlone(connection), runId, seq, { json });
    if (json) printJson(await api.runs.get.query({ runId }));
    else print(`Raised. Follow the run with "belay resume ${runId}".`);
    return EXIT.ok;
  });
}
