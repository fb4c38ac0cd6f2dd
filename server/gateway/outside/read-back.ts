import type { Args } from "@/server/contract/tools";
import type { Effect } from "@/server/run/effects";
import type { ToolFacts } from "@/server/run/rights";
import type { Supplies } from "./source";

export interface Looking extends Pick<Supplies, "settings" | "recorder" | "vault"> {
  signal: AbortSignal;
}

/** `open`: the look-up failed, or showed nothing either way. */
export interface Finding {
  answer: "yes" | "no" | "open";
  /** One sentence, redacted. */
  detail: string;
  result?: unknown;
}

/** Why the call must not be sent: the first precondition that does not hold, or cannot be checked. */
export async function unmetPrecondition(_looking: Looking, _tool: ToolFacts, _args: Args): Promise<string | undefined> {
  throw new Error("UNBUILT");
}

/** One GET of `confirm.url`. `yes`: `until` holds. `no`: `failed` holds. */
export async function confirmation(_looking: Looking, _tool: ToolFacts, _effect: Effect): Promise<Finding> {
  throw new Error("UNBUILT");
}

/** One GET of `reconcile.url`: whether an effect whose answer was lost took place. */
export async function reconciliation(_looking: Looking, _tool: ToolFacts, _effect: Effect): Promise<Finding> {
  throw new Error("UNBUILT");
}
