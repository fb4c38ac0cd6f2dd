import type { HookRecord } from "@/server/run/harness";
import { formatDuration } from "./figures";

const DEEDS: Record<HookRecord["did"], string> = {
  passed: "let it pass",
  advised: "added advice",
  refused: "refused it",
  reshaped: "reshaped what the model read",
  failed: "failed",
};

/** A line under a call in the trace. */
export function describeHook({ name, when, did, fault, durationMs }: HookRecord): string {
  return `The hook ${name}, ${when} the call, ${DEEDS[did]} (${formatDuration(durationMs)})${fault ? `. It ${fault}` : "."}`;
}

export function brokenHookRisk({ name, when, fault }: HookRecord): string {
  const result = when === "before" ? "a call was refused" : "an output was withheld from the agent";
  return `The harness's hook ${name} failed, so ${result}. It ${fault}`;
}
