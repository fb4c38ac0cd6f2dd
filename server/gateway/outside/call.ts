import type { Args } from "@/server/contract/tools";
import type { ToolFacts } from "@/server/run/rights";
import type { OpenCall } from "@/server/run/state";
import { keepChanges } from "../checkpoint";
import { haltsAtStopSwitch } from "../effects/stop-switch";
import type { Cleared } from "../screen";
import type { Gateway, Outcome } from "../tool";
import type { Sent } from "./source";

const WITHHELD: Sent = { outcome: "failed", detail: "The stop switch held it before it was sent." };

export interface Answer extends Sent {
  /** What the agent should know about the files that the call changed. */
  notes: string[];
  durationMs: number;
  /** The stop switch came first, and not a byte was sent. */
  withheld?: boolean;
}

/** A call that only reads needs no care after a crash: it is made again. */
export async function readOutside(
  gateway: Gateway,
  call: OpenCall,
  { tool, args, decision }: Cleared<ToolFacts>,
): Promise<Outcome> {
  gateway.recorder.record({ type: "call.started", callId: call.id, tool: tool.name, decision });
  await gateway.recorder.commit();
  const answer = await sendOutside(gateway, tool, args, undefined);
  const ok = answer.outcome === "done" || answer.outcome === "accepted";
  return toldAs(ok ? "ok" : "error", tool, answer, answer.outcome === "done" && answer.output ? [] : [answer.detail]);
}

export async function sendOutside(
  gateway: Gateway,
  tool: ToolFacts,
  args: Args,
  key: string | undefined,
): Promise<Answer> {
  const source = gateway.toolbox.source(tool.source);
  // A worker may have been frozen since it committed to send, and another may have settled the effect meanwhile.
  if (key !== undefined) await gateway.recorder.confirm();
  let withheld: boolean | undefined;
  const beforeSend = async (): Promise<void> => {
    await gateway.recorder.confirm();
    // Only before the first request: after a redirect, something has been sent.
    withheld ??= await haltsAtStopSwitch(gateway);
    if (withheld) throw new Error(WITHHELD.detail);
  };
  const began = performance.now();
  const sent = await source
    .send(tool, args, { key, beforeSend: key === undefined ? undefined : beforeSend, signal: gateway.signal })
    .catch((error: unknown) => (withheld ? WITHHELD : Promise.reject(error)));
  const durationMs = Math.round(performance.now() - began);
  if (withheld) return { ...WITHHELD, withheld, durationMs, notes: [] };
  return { ...sent, durationMs, notes: source.touchesWorkspace ? await keepChanges(gateway, undefined) : [] };
}

/** Keeps the service's words, which are untrusted, apart from Belay's. */
export function toldAs(
  status: "ok" | "error",
  tool: ToolFacts,
  { output, images, notes = [], durationMs }: Partial<Answer>,
  remarks: string[],
): Outcome {
  if (!output && !images?.length) return { status, output: remarks.join(" "), notes, durationMs };
  return { status, output: output ?? "", images, untrusted: tool.name, notes: [...remarks, ...notes], durationMs };
}
