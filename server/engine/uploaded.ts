import { join } from "node:path";
import type { BlobStore } from "@/server/base/blobs";
import { BelayError } from "@/server/base/errors";
import type { Journal } from "@/server/journal/journal";
import { saveUpload } from "@/server/journal/uploads";
import type { Settings } from "@/server/machine/settings";
import { parseReplayBytes } from "@/server/models/replay-file";
import { scriptedModel } from "@/server/models/resolve";
import type { Upload } from "@/server/run/upload";
import type { ModelFacts } from "@/server/run/values";
import { hiddenRefusal } from "@/server/workspace/hidden-source";
import type { LooseFile } from "@/server/workspace/loose-files";
import { receiveUpload } from "@/server/workspace/upload/receive";
import { atMostAtOnce } from "./at-once";
import type { HiddenSource } from "./hidden";
import { withScratch } from "./scratch";

const MAX_AT_ONCE = 4;
const enter = atMostAtOnce(MAX_AT_ONCE, "uploads");

/** Stores a git bundle for runs to start from, and gives its id. */
export function storeUpload(
  settings: Settings,
  { database, blobs }: Journal,
  organisationId: string,
  bundle: AsyncIterable<Buffer>,
): Promise<string> {
  return enter(async () => {
    const upload = await withScratch(settings, ({ folder }) => receiveUpload(bundle, join(folder, "git"), blobs));
    return saveUpload(database, organisationId, upload);
  });
}

export async function uploadedHidden(upload: Upload, wanted: HiddenSource, blobs: BlobStore): Promise<LooseFile[]> {
  const found = upload.hidden.find(({ check, path }) => check === wanted.check && path === wanted.path);
  if (!found)
    throw hiddenRefusal(wanted.source, 'is not in the upload. Start the run with "belay run", which sends it.');
  const files: LooseFile[] = [];
  for (const { content, ...file } of found.files) files.push({ ...file, bytes: await blobs.get(content) });
  return files;
}

export async function uploadedScript(
  upload: Upload,
  id: string,
  blobs: BlobStore,
  stage?: string,
): Promise<ModelFacts | undefined> {
  const found = upload.replays.find((replay) => replay.id === id);
  return found && scriptedModel(id, parseReplayBytes(await blobs.get(found.content), id, stage), blobs);
}

export function notUploaded(source: string): BelayError {
  return new BelayError("bad_input", `The source ${JSON.stringify(source)} is not in the upload. Upload it too.`);
}
