import { commentIn } from "../comment-text";
import { withConnection } from "../connect";
import { secretsToGive } from "../given-secrets";
import type { JsonOption } from "../output";
import { attend, workerIfAlone } from "./run";

export function requestChanges(
  runId: string,
  { json, comment = [] }: JsonOption & { comment?: string[] },
): Promise<number> {
  return withConnection(async (connection) => {
    const { runs } = connection.api;
    const work = await workerIfAlone(connection);
    const { text } = await runs.contract.query({ runId });
    const secrets = secretsToGive(connection, text);
    const { followUp } = await runs.requestChanges.mutate({ runId, comments: comment.map(commentIn), secrets });
    return attend(connection, work, followUp, 0, { json });
  });
}
