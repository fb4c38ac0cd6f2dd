import type { Args } from "@/server/contract/tools";
import type { ToolFacts } from "@/server/run/rights";
import type { OpenCall } from "@/server/run/state";
import { keepChanges } from "../checkpoint";
import type { Cleared } from "../screen";
import type { Gateway, Outcome } from "../tool";
import type { Sent } from "./source";

export interface Answer extends Sent {
  /** What the agent should know about the files that the call changed. */
  notes: string[];
  durationMs: number;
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
  const beforeSend = key === undefined ? undefined : () => gateway.recorder.confirm();
  await beforeSend?.();
  const began = performance.now();
  const sent = await source.send(tool, args, { key, beforeSend, signal: gateway.signal });
  const durationMs = Math.round(performance.now() - began);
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
