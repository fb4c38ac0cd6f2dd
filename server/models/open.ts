import type { BlobStore } from "@/server/base/blobs";
import type { Settings } from "@/server/machine/settings";
import type { ModelFacts } from "@/server/run/values";
import { idleSecondsOf } from "./idle-limit";
import type { Model } from "./model";
import { usualOutputLimit } from "./output-limit";
import { findPrice, operatorOutputLimit } from "./prices";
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
  const outputLimit = operatorOutputLimit(endpoint, settings) ?? sdk.outputLimit ?? usualOutputLimit(endpoint);
  return streamedModel({ endpoint, sdk, price, outputLimit, idleSeconds });
}
