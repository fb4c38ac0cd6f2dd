import type { BlobStore } from "@/server/base/blobs";
import type { Settings } from "@/server/machine/settings";
import type { ModelFacts } from "@/server/run/values";
import { idleSecondsOf } from "./idle-limit";
import type { Model } from "./model";
import { findPrice } from "./prices";
import { findEndpoint } from "./providers";
import { replayModel } from "./replay";
import type { ReplayTurn } from "./replay-file";
import { loadSdk } from "./sdk";

export async function openModel(facts: ModelFacts, context: { settings: Settings; blobs: BlobStore }): Promise<Model> {
  const { settings, blobs } = context;
  if (facts.script !== undefined) {
    const turns: ReplayTurn[] = JSON.parse(new TextDecoder().decode(await blobs.get(facts.script)));
    return replayModel(facts.id, turns);
  }
  const endpoint = findEndpoint(facts.id, settings);
  const idleSeconds = idleSecondsOf(settings);
  const [price, sdk, { streamedModel }] = await Promise.all([
    findPrice(endpoint, settings),
    loadSdk(endpoint),
    import("./streamed"),
  ]);
  return streamedModel({ endpoint, sdk, price, idleSeconds });
}
