import { BelayError } from "@/server/base/errors";
import type { Run } from "@/server/database/generated/client";
import { signalOutcome, type Signalled } from "@/server/journal/effects";
import type { Journal } from "@/server/journal/journal";
import { readRun } from "@/server/journal/read";
import type { Settings } from "@/server/machine/settings";
import { isSettled, needsPerson, type Effect, type EffectMove } from "@/server/run/effects";
import type { Actor } from "@/server/run/records";
import { openVault, type Vault } from "@/server/secrets/vault";
import { leaseFinished } from "./lease-finished";

export interface Settlement {
  effectId: string;
  happened: boolean;
  reason: string;
  /** What the service would have answered, for the call that undoes it. */
  result?: unknown;
  by: Actor;
}

/** Records a person's word on an effect that Belay could not confirm. Any later word is told why it does not count. */
export async function settleEffect(
  settings: Settings,
  journal: Journal,
  row: Run,
  { happened, reason, ...rest }: Settlement,
): Promise<Effect> {
  const vault = await openVault(settings, journal.database, await readRun(journal, row));
  const move = { ...rest, state: happened ? "verified" : "failed", detail: reason } as const;
  const { counted, effect } = await tellOutcome(journal, vault, row.id, move, needsPerson);
  if (counted) return effect;
  throw new BelayError("conflict", whyNot(effect));
}

/** A finished run journals the news here and now, so that its new receipt needs no worker. */
export async function tellOutcome(
  journal: Journal,
  vault: Vault,
  runId: string,
  move: EffectMove,
  may: (effect: Effect) => boolean,
): Promise<Signalled> {
  const redacted = vault.redactEvent({ type: "effect.moved", ...move }) as EffectMove;
  const signalled = await signalOutcome(journal, runId, redacted, may);
  if (!signalled.runHasFinished || !isSettled(signalled.effect)) return signalled;
  const lease = await leaseFinished(journal, runId);
  try {
    await lease.takeSignals();
    await lease.commit();
  } finally {
    // A message or a raise that waited beside the news may have reopened the run.
    await lease.release(lease.run.finished ? null : 0);
  }
  return signalled;
}

function whyNot(effect: Effect): string {
  const { id, state, settledBy } = effect;
  if (!isSettled(effect)) {
    return `Belay is still finding out what became of ${id}, so nothing changed. Wait for that, or cancel its run.`;
  }
  const took = state === "verified" ? "took place" : "did not take place";
  return `${settledBy?.name ?? "The service"} has already said that ${id} ${took}. An effect takes one answer, so nothing changed.`;
}
