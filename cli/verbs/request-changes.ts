import type { ReviewComment } from "@/server/run/records";
import { withConnection } from "../connect";
import { secretsToGive } from "../given-secrets";
import type { JsonOption } from "../output";
import { attend, workerIfAlone } from "./run";

/** As compilers and grep write a place. A time of day is none. */
const PLACE = /^(?!\d+:)([^\s:]+):([1-9]\d{0,8}):\s+(?=\S)/;

function commentIn(written: string): ReviewComment {
  const [place, path, line] = PLACE.exec(written) ?? [];
  return place ? { path, line: Number(line), text: written.slice(place.length) } : { text: written };
}

export function requestChanges(runId: string, { json, comment }: JsonOption & { comment: string[] }): Promise<number> {
  return withConnection(async (connection) => {
    const { runs } = connection.api;
    const work = await workerIfAlone(connection);
    const { text } = await runs.contract.query({ runId });
    const secrets = secretsToGive(connection, text);
    const { followUp } = await runs.requestChanges.mutate({ runId, comments: comment.map(commentIn), secrets });
    return attend(connection, work, followUp, 0, { json });
  });
}
