import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, type JsonOption } from "../output";
import { cutOff, followAndWork, workerIfAlone } from "./run";

export function cancel(runId: string, { json, reason }: JsonOption & { reason?: string }): Promise<number> {
  return withConnection(async (connection) => {
    const { api } = connection;
    await api.runs.cancel.mutate({ runId, reason });
    const work = await workerIfAlone(connection);
    if (work) {
      const { seq } = await api.runs.resume.mutate({ runId });
      const following = { afterSeq: seq, quiet: true, ask: false, stay: true };
      const { interruption } = await followAndWork(connection, work, runId, following);
      if (interruption) throw cutOff(runId, interruption);
    }
    const view = await api.runs.get.query({ runId });
    if (json) printJson(view);
    else if (view.status === "finished") print(`Cancelled. "belay receipt ${runId}" says how far it came.`);
    else print(`Cancelled. Follow it to its end with "belay resume ${runId}".`);
    return EXIT.ok;
  });
}
