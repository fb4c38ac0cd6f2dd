import { oneLine } from "@/server/base/visible";
import { counted, formatBytes } from "@/server/receipt/figures";
import type { Pruning } from "@/server/retention/prune";
import { GRACE_HOURS, type Amount } from "@/server/retention/sweep-blobs";
import { withConnection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, type JsonOption } from "../output";

export function prune({
  olderThan,
  dryRun,
  json,
}: JsonOption & { olderThan?: string; dryRun?: boolean }): Promise<number> {
  return withConnection(async ({ api }) => {
    const pruning = await api.storage.prune.mutate({ olderThan, dryRun });
    if (json) printJson(pruning);
    else print(linesOf(pruning).join("\n"));
    return EXIT.ok;
  });
}

function linesOf(pruning: Pruning): string[] {
  const { dryRun, retentionMs, runs, awaitingReview, blobs, blobsInGrace, objectsLeft, folders } = pruning;
  const amount = ({ count, bytes }: Amount): string => `${counted(count, "blob")} (${formatBytes(bytes)})`;
  const listed = (names: string[]): string[] => (dryRun ? names.map((name) => `  ${oneLine(name, 4096)}`) : []);
  return [
    retentionMs === null
      ? "Every run keeps its files. To prune old ones, set BELAY_RETENTION or give --older-than."
      : `${dryRun ? "Would prune" : "Pruned"} ${counted(runs.length, "run")}.`,
    ...listed(runs),
    awaitingReview > 0 &&
      `Kept for twice that age, because nobody has reviewed them: ${counted(awaitingReview, "run")}.`,
    `${dryRun ? "Would delete" : "Deleted"} ${amount(blobs)} and ${counted(folders.length, "folder")}.`,
    ...listed(folders),
    blobsInGrace.count > 0 &&
      `Left for a later clean-up, because they were written in the last ${GRACE_HOURS} hours: ${amount(blobsInGrace)}.`,
    objectsLeft > 0 &&
      `Left in the S3 store, because this process has no BELAY_S3_* settings: ${counted(objectsLeft, "object")}.`,
  ].filter((line) => line !== false);
}
