import { isAbsolute, join, resolve } from "node:path";
import { BelayError } from "@/server/base/errors";
import { replaysOf } from "@/server/contract/candidates";
import type { Contract } from "@/server/contract/contract";
import { copiesOfContract, hiddenSourcesOf } from "@/server/engine/hidden";
import { withScratch } from "@/server/engine/scratch";
import { validContract } from "@/server/engine/start";
import { locate } from "@/server/engine/starting-files";
import { ofStage } from "@/server/engine/workflow/uploads";
import { readReplayBytes } from "@/server/models/replay-file";
import { UPLOAD_PATH } from "@/server/run/upload";
import { emptyBase } from "@/server/workspace/capture/capture";
import { fingerprintOf } from "@/server/workspace/fingerprint";
import { readHiddenSource } from "@/server/workspace/hidden-source";
import { ANYWHERE } from "@/server/workspace/roots";
import { captureBase } from "@/server/workspace/source";
import { openSnapshotStore } from "@/server/workspace/store";
import { packUpload, type Parcel } from "@/server/workspace/upload/pack";
import type { Connection, Remote } from "./connect";
import { httpStatusOf } from "./exit";
import { tell } from "./output";
import { postStream } from "./server-link";

const REPLAY_PREFIX = "replay/";

/** A contract, or a workflow's own terms or one of its stages. The first part names the source. */
export interface Part {
  stage?: string;
  text: string;
  contract: Contract;
  directory: string;
}
type Parts = readonly [Part, ...Part[]];

/** Uploads what the contract names on this machine, unless the server reads those very files. Gives the upload's id. */
export function uploadIfNeeded(
  connection: Connection,
  remote: Remote,
  text: string,
  directory: string,
): Promise<string | undefined> {
  return uploadParts(connection, remote, [{ text, contract: validContract(text), directory }]);
}

export async function uploadParts(connection: Connection, remote: Remote, parts: Parts): Promise<string | undefined> {
  const [{ contract, directory }] = parts;
  const written = contract.workspace.source;
  const source = locate(written, directory);
  // Undefined for a git URL, or no source.
  const folder = source !== undefined && isAbsolute(source) ? source : undefined;
  const isElsewhere = folder !== undefined && /^[/~]/.test(written ?? "") && !(await fingerprintOf(folder));
  if (isElsewhere || source?.startsWith("file://")) return undefined;
  return (await isNeeded(connection, parts, folder)) ? upload(connection, remote, parts, folder) : undefined;
}

async function isNeeded({ api }: Connection, parts: Parts, folder: string | undefined): Promise<boolean> {
  const named = parts.flatMap(({ contract, directory }) => [
    directory,
    ...(folder ? [folder] : []),
    ...hiddenSourcesOf(contract, directory).map(({ source }) => source),
    ...replaysOf(contract).map((id) => resolve(directory, id.slice(REPLAY_PREFIX.length))),
  ]);
  const paths = [];
  for (const path of new Set(named)) {
    const fingerprint = await fingerprintOf(path);
    if (fingerprint) paths.push({ path, fingerprint });
  }
  try {
    return (await api.uploads.needed.mutate({ paths })).needed;
  } catch (error) {
    // A server of an earlier release reads only its own folders.
    if (httpStatusOf(error) === 404) return false;
    throw error;
  }
}

function upload({ settings }: Connection, remote: Remote, parts: Parts, folder: string | undefined): Promise<string> {
  return withScratch(settings, async ({ folder: scratch, blobs }) => {
    const parcel: Parcel = { base: undefined, hidden: [], replays: [] };
    const withhold: string[] = [];
    for (const { stage, text, contract, directory } of parts) {
      const named = (name: string): string => (stage === undefined ? name : ofStage(stage, name));
      const sources = hiddenSourcesOf(contract, directory);
      for (const { check, path, source } of sources) {
        parcel.hidden.push({ check: named(check), path, files: await readHiddenSource(source, settings.home) });
        withhold.push(source);
      }
      if (sources.length > 0) withhold.push(...(await copiesOfContract(text, directory)));
      for (const id of replaysOf(contract)) {
        const { bytes } = await readReplayBytes(id.slice(REPLAY_PREFIX.length), directory);
        parcel.replays.push({ id: named(id), bytes });
      }
    }
    if (folder) {
      parcel.base = await captureBase({
        source: folder,
        ref: parts[0].contract.workspace.ref,
        scratch,
        blobs,
        access: { way: settings, roots: ANYWHERE },
        exclude: [settings.home],
        withhold,
      });
      tell(`Uploading ${folder} to ${remote.url}…`);
    }
    const base = parcel.base ?? emptyBase();
    const { objects } = await openSnapshotStore({ gitDir: join(scratch, "git"), base, checkpoints: [], blobs });
    const { upload: id } = await postStream(remote, UPLOAD_PATH, await packUpload(objects, parcel));
    if (typeof id === "string") return id;
    throw new BelayError("setup", `${remote.url} did not answer the upload as Belay would. Correct BELAY_URL.`);
  });
}
