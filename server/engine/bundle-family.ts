import type { Report } from "@/server/run/child-events";
import type { RunState } from "@/server/run/state";

/** A run and its descendants in the order of a bundle, each child as of the head that its parent's journal names. */
export async function familyOf(
  run: RunState,
  read: (runId: string, head: Report["head"]) => Promise<RunState>,
): Promise<RunState[]> {
  const family = [run];
  for (const { runId, report } of run.family.children) {
    if (report) family.push(...(await familyOf(await read(runId, report.head), read)));
  }
  return family;
}
