import { ladderOf } from "@/server/contract/ladder";
import type { RunState } from "@/server/run/state";
import { succeeded } from "@/server/run/stops";
import { standingVerification } from "@/server/run/verdict";

export interface Compared {
  what: "tree" | "setup" | "violations" | "check";
  name: string;
  signed: string;
  here: string;
  same: boolean;
  /** Why a check did not pass here. */
  reason?: string;
}

export interface Rerun {
  /** Everything that was compared is the same. */
  matches: boolean;
  compared: Compared[];
  /** Rulings of a judge or a person, which a rerun does not make again. */
  rulingsNotRemade: number;
  /** Why the rerun ended early. */
  stopped: string | null;
  isolated: boolean;
}

const NOT_RUN = "not run";

/** Sets what code established in the signed run beside what it established in its rerun. */
export function compareRuns(signed: RunState, rerun: RunState): Rerun {
  const row = (what: Compared["what"], name: string, read: (run: RunState) => string): Compared => {
    const [before, here] = [read(signed), read(rerun)];
    return { what, name, signed: before, here, same: before === here };
  };
  const compared = [
    row("tree", "result tree", (run) => run.finished?.tree ?? "none"),
    row("violations", "forbidden changes", violationsOf),
    ...(signed.contract.workspace.setup === undefined ? [] : [row("setup", "set-up", setupOf)]),
    ...ladderOf(signed.contract).map(({ check: { name } }) => ({
      ...row("check", name, (run) => checkOf(run, name)),
      reason: standingVerification(rerun)?.checks.find((check) => check.name === name)?.reason,
    })),
  ];
  return {
    matches: standingVerification(rerun) !== undefined && compared.every(({ same }) => same),
    compared,
    rulingsNotRemade: standingVerification(signed)?.rulings.length ?? 0,
    stopped: rerun.finished?.stop?.detail ?? null,
    isolated: !rerun.unsandboxed,
  };
}

function violationsOf(run: RunState): string {
  const violations = standingVerification(run)?.violations;
  if (!violations) return "not checked";
  return violations.map(({ path, clause }) => `${path} (${clause})`).join(", ") || "none";
}

function setupOf(run: RunState): string {
  const setup = standingVerification(run)?.setup;
  if (!setup) return NOT_RUN;
  return succeeded(setup) ? "passed" : "failed";
}

function checkOf(run: RunState, name: string): string {
  const result = standingVerification(run)?.checks.find((check) => check.name === name);
  if (!result) return NOT_RUN;
  const { status, tests } = result;
  const counts = tests ? ` (${tests.passed} passed, ${tests.failed} failed, ${tests.skipped} skipped)` : "";
  return status.replace("_", " ") + counts;
}
