import type { BlobStore } from "@/server/base/blobs";
import type { Settings } from "@/server/machine/settings";
import type { ModelFacts } from "@/server/run/values";
import { idleSecondsOf } from "./idle-limit";
import { findPrice, listWindow } from "./prices";
import { findEndpoint } from "./providers";
import { readReplayFile, type ReplayTurn } from "./replay-file";

const REPLAY_PREFIX = "replay/";

/** Checks that a run could use this model, with no network request. `directory` is the contract's folder. */
export async function resolveModel(input: {
  id: string;
  directory: string | undefined;
  stage?: string | undefined;
  settings: Settings;
  blobs: BlobStore;
}): Promise<ModelFacts> {
  const { id, directory, stage, settings, blobs } = input;
  if (id.startsWith(REPLAY_PREFIX)) {
    return scriptedModel(id, await readReplayFile(id.slice(REPLAY_PREFIX.length), directory, stage), blobs);
  }
  const endpoint = findEndpoint(id, settings);
  // A malformed setting is refused here, before a run exists that would stop on it.
  idleSecondsOf(settings);
  const priced = (await findPrice(endpoint, settings)) !== undefined;
  return { id, scripted: false, priced, window: await listWindow(endpoint) };
}

export async function scriptedModel(id: string, turns: ReplayTurn[], blobs: BlobStore): Promise<ModelFacts> {
  return { id, scripted: true, priced: true, script: await blobs.put(Buffer.from(JSON.stringify(turns))) };
}
