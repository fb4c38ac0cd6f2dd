import { mayHaveHappened } from "@/server/run/effects";
import type { JudgeEdit } from "@/server/run/evidence";
import { unapprovedChanges, type RunState } from "@/server/run/state";
import type { Change } from "@/server/run/values";
import { rulingOn, standingVerification } from "@/server/run/verdict";
import { agentRisks } from "./agent-risks";
import { controlRecordOf } from "./control";
import { brokenHookRisk } from "./hook-sentences";
import { listed } from "./not-verified";
import { unpricedUnderBudget } from "./spend-sentences";
import { unaskedRisks } from "./unasked";

export const SCRIPTED_MODEL = "The model is scripted: its replies are replayed from a file.";

export const NO_CHANGE = "No file changed.";

/** What a person should know from the moment a run is created. */
export function startingRisks(
  run: Pick<RunState, "base" | "model" | "contract"> & Partial<Pick<RunState, "judge" | "fallback" | "summariser">>,
): string[] {
  const risks = [...run.base.notes];
  if (run.model?.scripted) risks.push(SCRIPTED_MODEL);
  if (run.judge?.scripted) risks.push("The judge is scripted: its rulings are replayed from a file.");
  const unpriced = [run.model, run.fallback, run.summariser, run.judge].find((model) => model?.priced === false);
  if (unpriced && run.contract.budget.usd !== undefined) {
    risks.push(unpricedUnderBudget(unpriced.id));
  }
  return risks;
}

export const HOW_HELD: Record<JudgeEdit["held"], string> = {
  both: "The checks had to pass without that change too.",
  in_scope: "The scope names it, so only the changed version was used.",
  approved: "A person approved that, so only the changed version was used.",
  only_added_to: "The change only adds to what the base has, so it was used as it is.",
};

export function judgeEditRisk({ path, what, held }: JudgeEdit): string {
  return `${path} was changed, and is ${what}. ${HOW_HELD[held]}`;
}

/** Whatever makes the verdict weaker than it sounds. */
export function risksOf(run: RunState, changes: Change[]): string[] {
  const risks = [...startingRisks(run), ...agentRisks(run), ...run.sandboxGaps];
  if (run.unsandboxed) {
    risks.unshift(
      "Commands ran with NO SANDBOX (BELAY_ALLOW_UNSANDBOXED), so the agent could reach this machine and its own judges.",
    );
  }
  if (changes.length === 0 && !run.effects.some(mayHaveHappened) && (run.turn > 0 || run.attested))
    risks.push(NO_CHANGE);
  const { followUpOf, forkOf } = controlRecordOf(run);
  if (followUpOf && forkOf?.tree === run.tree) {
    risks.push(`A reviewer asked for changes, and the files are still those of ${followUpOf.runId}.`);
  }

  const secretFiles = run.finished?.secretFiles;
  for (const { path, secret } of secretFiles ?? []) {
    risks.push(`${path} now holds the value of the secret ${secret}. Accepting the result delivers it.`);
  }
  if (secretFiles) risks.push("A secret is left out of the diff, so the diff differs from the files there.");
  if (run.finished?.patchWithheld) {
    risks.push("The diff is left empty, because the secrets to take out of it could not be decrypted.");
  }

  risks.push(...unaskedRisks(run), ...run.brokenHooks.map(brokenHookRisk));
  const unapproved = unapprovedChanges(run);
  if (unapproved.length > 0) risks.push(`Changed without the approval that they need: ${listed(unapproved)}.`);

  const verification = standingVerification(run);
  risks.push(...(verification?.judgeEdits ?? []).map(judgeEditRisk));
  for (const { name, tests, risks: own = [] } of verification?.checks ?? []) {
    risks.push(...own.map((risk) => `The check "${name}": ${risk}`));
    if (tests?.skipped) risks.push(`The check "${name}" skipped ${tests.skipped} of its tests.`);
  }
  if (run.refusedHosts.length > 0) {
    risks.push(`The run was refused these hosts: ${listed(run.refusedHosts.map(({ host }) => host))}.`);
  }
  if (run.cost.estimated) risks.push("The provider did not report every token count, so the cost is an estimate.");

  const { scope, constraints } = run.contract;
  const unruled = constraints.sentences.filter((sentence) => !rulingOn(verification, "constraints", sentence));
  for (const sentence of [...scope.sentences, ...unruled]) {
    risks.push(`Only the prompt held this clause, and nothing checked it: ${sentence}`);
  }
  return risks;
}
