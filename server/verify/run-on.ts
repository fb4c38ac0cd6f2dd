import type { Check } from "@/server/contract/contract";
import { isHidden } from "@/server/contract/ladder";
import { removeFiles } from "@/server/workspace/loose-files";
import { execute, type ExecuteOptions, type Execution } from "./execute";
import type { Rig, Rigs } from "./rig";
import { keepCaches } from "./tool-caches";

export interface RunOptions extends Omit<ExecuteOptions, "program"> {
  /** Files to run without. */
  without?: string[];
  /** Files to take from the result, whichever side this is. */
  asDelivered?: string[];
}

/** Runs a check once against one side. */
export function runOn(
  rigs: Rigs,
  rig: Rig,
  check: Check,
  { without = [], asDelivered = [], ...options }: RunOptions = {},
): Promise<Execution> {
  const { lab, guard, base } = rigs;
  if (check.build && !options.lay) return rig.build(check, without);
  return rig.withCopy(check.name, async (place) => {
    // An isolated check runs on the base's files, where none of the agent's code is loaded.
    if (check.isolated)
      return base.withCopy(check.name, (driver) => execute(lab, guard, check, driver, { ...options, program: place }));
    await removeFiles(place.workspace, without);
    await lab.store.restore(lab.recorder.run.tree, place.workspace, asDelivered);
    const execution = await execute(lab, guard, check, place, options);
    if (rig === base && !options.lay && !isHidden(check)) await keepCaches(lab.settings, lab.recorder.run, place.home);
    return execution;
  });
}
