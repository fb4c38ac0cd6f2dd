import { isAbsolute, join, resolve } from "node:path";
import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { withScratch } from "@/server/engine/scratch";
import type { Review } from "@/server/run/records";
import { repositoryWith, unpackResult } from "@/server/workspace/upload/result";
import { withConnection, type Connection } from "../connect";
import { EXIT } from "../exit";
import { print, printJson, type JsonOption } from "../output";

type Delivery = NonNullable<Review["delivery"]>;

export function fetchResult(runId: string, { json, into }: JsonOption & { into?: string }): Promise<number> {
  return withConnection(async (connection) => {
    const delivery = await fetchBranch(connection, runId, into);
    if (json) printJson({ runId, delivery });
    else print(`The branch ${delivery.branch} is in ${oneLine(delivery.repository)}.`);
    return EXIT.ok;
  });
}

/** Creates an accepted run's branch on this machine: in `into`, else in the run's source or the working folder. */
export async function fetchBranch({ api, settings }: Connection, runId: string, into?: string): Promise<Delivery> {
  const { pack, ...result } = await api.runs.result.query({ runId });
  const { source, commit: parent } = result.base;
  const folders = into ? [resolve(into)] : [...(source && isAbsolute(source) ? [source] : []), process.cwd()];
  const repository = await repositoryWith(parent ?? "", folders);
  if (!repository) {
    throw new BelayError(
      "conflict",
      `No repository at ${folders.join(" or ")} has the commit ${parent}. Name one that has: belay fetch ${runId} --into FOLDER`,
    );
  }
  const branch = `belay/${runId}`;
  const { commit } = await withScratch(settings, ({ folder, blobs }) =>
    unpackResult(
      { ...result, pack: Buffer.from(pack, "base64") },
      { repository, branch, gitDir: join(folder, "git"), blobs },
    ),
  );
  return { repository: repository.top, branch, commit };
}
