import { dirname, resolve } from "node:path";
import { oneLine } from "@/server/base/visible";
import { withConnection } from "../connect";
import { loadContract } from "../contract-file";
import { EXIT } from "../exit";
import { secretsToGive } from "../given-secrets";
import { print, printJson, table, type JsonOption } from "../output";
import { attend, workerIfAlone } from "./run";

const DESCRIPTION_CHARACTERS = 100;

interface ForkOptions extends JsonOption {
  at?: number;
  contract?: string;
  model?: string;
  harness?: string;
}

export async function fork(runId: string, { json, at, contract: file, model, harness }: ForkOptions): Promise<number> {
  const loaded = file === undefined ? undefined : await loadContract(file);
  if (loaded && !loaded.report.valid) return EXIT.badInput;
  return withConnection(async (connection) => {
    const { runs } = connection.api;
    const work = await workerIfAlone(connection);
    const { text } = loaded ?? (await runs.contract.query({ runId }));
    const forked = await runs.fork.mutate({
      runId,
      at,
      harness,
      contract: loaded?.text,
      directory: file === undefined ? undefined : dirname(resolve(file)),
      // A path on the command line starts from the shell's folder, not the contract's.
      model: model?.replace(/^replay\/(.+)/is, (_, path: string) => `replay/${resolve(path)}`),
      secrets: secretsToGive(connection, text),
    });
    return attend(connection, work, forked.runId, 0, { json });
  });
}

export function checkpoints(runId: string, { json }: JsonOption): Promise<number> {
  return withConnection(async ({ api }) => {
    const { items } = await api.runs.checkpoints.query({ runId });
    const rows = items.map(({ seq, attempt, turn, tree, description }) => [
      ...[seq, attempt, turn].map(String),
      tree.slice(0, 12),
      oneLine(description, DESCRIPTION_CHARACTERS),
    ]);
    if (json) printJson(items);
    else print(table([["SEQ", "ATTEMPT", "TURN", "TREE", "WHAT"], ...rows]));
    return EXIT.ok;
  });
}
