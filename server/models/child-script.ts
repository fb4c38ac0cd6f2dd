import type { BlobStore } from "@/server/base/blobs";
import { writtenCalls } from "@/server/run/calls";
import type { Child } from "@/server/run/family-state";
import type { RunState } from "@/server/run/state";
import type { ModelFacts } from "@/server/run/values";
import type { Model } from "./model";
import type { ReplayTurn } from "./replay-file";

/** The model of a subagent. A scripted one plays its call's `child`, or else goes on in its parent's file. */
export async function modelForChild(
  blobs: BlobStore,
  run: RunState,
  facts: ModelFacts,
  { callId }: Child,
): Promise<{ facts: ModelFacts; sharesScript?: true }> {
  if (facts.script === undefined) return { facts };
  const turns: ReplayTurn[] = JSON.parse(new TextDecoder().decode(await blobs.get(facts.script)));
  const reply = run.turns.at(-1)?.reply;
  const place = reply ? writtenCalls(reply).findIndex(({ id }) => id === callId) : -1;
  const own = turns[run.turn + playedByChildren(run, run.turn) - 1]?.calls?.[place]?.child;
  const script = await blobs.put(Buffer.from(JSON.stringify(own ?? turns.slice(run.turn + playedByChildren(run)))));
  return { facts: { ...facts, script }, ...(!own && { sharesScript: true }) };
}

/** The model of a stage's next round. A scripted one goes on where it stopped, or starts again once it is used up. */
export async function modelAfter(blobs: BlobStore, facts: ModelFacts, played: number): Promise<ModelFacts> {
  if (facts.script === undefined) return facts;
  const turns: ReplayTurn[] = JSON.parse(new TextDecoder().decode(await blobs.get(facts.script)));
  return { ...facts, script: await blobs.put(Buffer.from(JSON.stringify(turns.slice(played % turns.length)))) };
}

/** A scripted model passes over the turns that the run's subagents have played. */
export function pastChildren(model: Model, run: RunState): Model {
  const played = model.tariff ? 0 : playedByChildren(run);
  if (played === 0) return model;
  return { reply: (request, signal) => model.reply({ ...request, turn: request.turn + played }, signal) };
}

function playedByChildren({ family }: RunState, beforeTurn: number = Infinity): number {
  return family.children
    .filter(({ sharesScript, turn }) => sharesScript && turn < beforeTurn)
    .reduce((sum, { report }) => sum + (report?.turns ?? 0), 0);
}
