import { openChildren } from "./children";
import type { OpenCall, RunState } from "./state";
import { remainingMs } from "./stops";
import { nextInBatch } from "./subagents";

export type ChildStep = { id: string } & (
  { kind: "start_child" | "collect_child"; childId: string } | { kind: "make_call"; call: OpenCall }
);

/** What a run does while it has children at work, and it does nothing else. Undefined when it has none. */
export function childSteps(run: RunState): ChildStep[] | undefined {
  if (run.family.children.length === 0) return undefined;
  const open = openChildren(run);
  if (open.length === 0) return undefined;

  const unborn = open.find(({ started }) => !started);
  if (unborn) return [{ id: `start-${unborn.runId}`, kind: "start_child", childId: unborn.runId }];
  const call = run.stop || remainingMs(run) <= 0 ? undefined : nextInBatch(run);
  if (call) return [{ id: `call-${run.turn}-${call.id}`, kind: "make_call", call }];
  const done = open.find(({ ended }) => ended);
  return done ? [{ id: `collect-${done.runId}`, kind: "collect_child", childId: done.runId }] : [];
}
