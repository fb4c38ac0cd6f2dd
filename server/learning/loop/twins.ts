import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";
import type { EvalCase } from "@/server/database/generated/client";
import { validContract } from "@/server/engine/start";
import { pinnedIn } from "../evals/terms";

/** The proposer would read a held-out case in the traces of its copy, such as one made from a run of its contract. */
export function refuseTwins(cases: EvalCase[]): void {
  const heldOut = new Map(cases.filter(({ split }) => split === "held_out").map((row) => [taskOf(row), row.name]));
  for (const row of cases.filter(({ split }) => split === "held_in")) {
    const twin = heldOut.get(taskOf(row));
    if (twin === undefined) continue;
    throw new BelayError(
      "bad_input",
      `The held-in case "${row.name}" is the same task as the held-out "${twin}", which the proposer must not see. Remove one, or hold both in.`,
    );
  }
}

/** Whatever its name, agent and budget. */
function taskOf(row: EvalCase): string {
  const { contractText, base, hidden, parameters = {} } = pinnedIn(row);
  const { objective, acceptance, workspace } = validContract(contractText);
  return sha256(JSON.stringify([objective, acceptance, workspace.setup, base.tree, hidden, parameters]));
}
