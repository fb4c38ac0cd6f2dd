import { isHidden, ladderOf } from "@/server/contract/ladder";
import type { CheckResult, Violation } from "@/server/run/evidence";
import { succeeded } from "@/server/run/stops";
import type { CommandOutcome } from "@/server/run/values";
import { removeFolder } from "@/server/workspace/folders";
import { guardOf } from "./guard";
import type { Lab } from "./lab";
import { rigsOf } from "./rig";
import { brokenClauses, resultOf } from "./verifier";

export interface Rehearsal {
  violations: Violation[];
  setup?: CommandOutcome | undefined;
  checks: CheckResult[];
}

/** Runs the checks that the agent may see on the run's tree, as a verification would. Nothing of it is evidence. */
export async function rehearse(lab: Lab): Promise<Rehearsal> {
  const { contract, base, tree } = lab.recorder.run;
  try {
    const changes = await lab.store.changes(base.tree, tree);
    const violations = await brokenClauses(lab, changes);
    const ladder = ladderOf(contract).filter((rung) => rung.kind !== "command" || !isHidden(rung.check));
    if (violations.length > 0 || ladder.length === 0) return { violations, checks: [] };

    const rigs = rigsOf(lab, await guardOf(lab, changes));
    const setup = await rigs.delivered.setUp();
    const checks: CheckResult[] = [];
    for (const rung of setup && !succeeded(setup) ? [] : ladder) {
      if (checks.some(({ status, stage }) => status === "failed" && stage !== rung.check.stage)) break;
      checks.push(await resultOf(rigs, rung));
    }
    return { violations, setup, checks };
  } finally {
    await removeFolder(lab.folder);
  }
}
