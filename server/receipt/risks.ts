import type { RunState } from "@/server/run/state";
import type { Change } from "@/server/run/values";
import { standingVerification } from "@/server/run/verdict";
import { listed } from "./not-verified";

/** What a person should know from the moment a run is created. */
export function startingRisks(run: Pick<RunState, "base" | "model" | "contract">): string[] {
  const risks = [...run.base.notes];
  if (run.model.scripted) risks.push("The model is scripted: its replies are replayed from a file.");
  if (!run.model.priced && run.contract.budget.usd !== undefined) {
    risks.push(`The price of ${run.model.id} is unknown, so the usd budget is not enforced. Set it in BELAY_PRICES.`);
  }
  return risks;
}

/** Whatever makes the verdict weaker than it sounds. */
export function risksOf(run: RunState, changes: Change[]): string[] {
  const risks = startingRisks(run);
  if (run.unsandboxed) {
    risks.unshift(
      "Commands ran with NO SANDBOX (BELAY_ALLOW_UNSANDBOXED), so the agent could reach this machine and its own judges.",
    );
  }
  if (changes.length === 0 && run.turn > 0) risks.push("No file changed.");

  const paths = new Set(changes.flatMap(({ path, from }) => [path, from]));
  const unapproved = run.unapprovedPaths.filter((path) => paths.has(path));
  if (unapproved.length > 0) risks.push(`Changed without the approval that they need: ${listed(unapproved)}.`);

  for (const { name, tests } of standingVerification(run)?.checks ?? []) {
    if (tests?.skipped) risks.push(`The check "${name}" skipped ${tests.skipped} of its tests.`);
  }
  if (run.refusedHosts.length > 0) {
    risks.push(`The sandbox was refused these hosts: ${listed(run.refusedHosts.map(({ host }) => host))}.`);
  }
  if (run.cost.estimated) risks.push("The provider did not report every token count, so the cost is an estimate.");

  const { scope, constraints } = run.contract;
  for (const sentence of [...scope.sentences, ...constraints.sentences]) {
    risks.push(`Only the prompt held this clause, and nothing checked it: ${sentence}`);
  }
  return risks;
}
