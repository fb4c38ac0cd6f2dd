import { posix } from "node:path";
import { receiptOf } from "@/server/receipt/receipt";
import { NO_CHANGE } from "@/server/receipt/risks";
import { unaskedRisks } from "@/server/receipt/unasked";
import { TOLERABLE, type Tolerable } from "@/server/run/dial";
import { isUnconfirmed } from "@/server/run/effects";
import type { RunState } from "@/server/run/state";
import { pathsOf } from "@/server/run/values";
import { standingVerification, verdictRulings } from "@/server/run/verdict";
import type { Lineage } from "./lineage";
import { classesOf } from "./risk-classes";

export interface Risk {
  text: string;
  /** It passes only if there is one, and the lead has named them all. */
  classes: Tolerable[];
}

/** All that the dial asks about a finished run. */
export interface Case {
  isVerified: boolean;
  /** Of each contract whose work is in the result. */
  digests: string[];
  /** Of the workflow whose stages they are. */
  workflowDigest?: string | undefined;
  passedChecks: number;
  /** Sentences of `approval_required`. */
  personsSentences: string[];
  unsandboxed: boolean;
  unsettledEffects: number;
  /** From the top of the repository, with both names of a rename. */
  paths: string[];
  files: number;
  /** Null when they cannot be counted. */
  lines: number | null;
  risks: Risk[];
}

/** A stage has no review of its own, so whatever any of them did counts against the result. */
export function caseOf(run: RunState, { workflowDigest, stages }: Lineage, lines: number | null): Case {
  const all = [run, ...stages.map((stage) => stage.run)];
  const makers = stages.filter(({ isCurrent, isMaker }) => isCurrent && isMaker).map((stage) => stage.run);
  // A delivery merges on the dial's word only if these are verified, and nobody can review the run after the dial.
  const offeredAfter = all.filter(({ runId }) => run.stage?.earlier.some((each) => each.runId === runId));
  const changes = run.finished?.changes ?? [];
  // The author chooses the workspace's folder, and must not choose with it what a lead's paths mean.
  const paths = pathsOf(changes).map((path) => posix.join(run.base.subfolder ?? "", path));
  const ofStages = stages.flatMap((stage) =>
    stage.isCurrent ? risksIn(stage.run) : unaskedRisks(stage.run).map((text) => ({ text, classes: [] })),
  );
  // A workflow's receipt repeats its stages' risks, each after the stage's name.
  const own = risksIn(run).filter(
    ({ text }) => !run.workflow || !ofStages.some((risk) => text.endsWith(`: ${risk.text}`)),
  );
  // A stage that only read, such as a triage, is no risk to the result.
  const risks = [...own, ...ofStages.filter(({ text }) => text !== NO_CHANGE)];
  return {
    isVerified: [run, ...makers, ...offeredAfter].every(({ outcomes }) => outcomes.at(-1)?.verdict === "verified"),
    digests: [...new Set(all.filter(({ workflow }) => !workflow).map(({ contractDigest }) => contractDigest))],
    workflowDigest,
    passedChecks: receiptOf(run)?.verified.length ?? 0,
    // A judge may find one not triggered, and then only a model's ruling keeps it from a person.
    personsSentences: [...new Set(all.flatMap(({ contract }) => contract.approvalRequired.sentences))],
    unsandboxed: all.some(({ unsandboxed }) => unsandboxed),
    unsettledEffects: new Set(all.flatMap(({ effects }) => effects.filter(isUnconfirmed).map(({ id }) => id))).size,
    paths,
    files: changes.length,
    lines,
    risks: [...new Map(risks.map((risk) => [`${risk.classes.join()} ${risk.text}`, risk])).values()],
  };
}

function risksIn(run: RunState): Risk[] {
  const named = (name: Tolerable): Risk => ({ text: TOLERABLE[name], classes: [name] });
  const isJudged = verdictRulings(standingVerification(run)).some(({ by }) => by.kind === "judge");
  return [
    ...(receiptOf(run)?.risks ?? []).map(({ text }) => ({ text, classes: classesOf(run, text) })),
    ...(isJudged ? [named("judged")] : []),
    // A stage that only has checks attests work that Belay saw being done.
    ...(run.attested && !run.stage ? [named("attested")] : []),
  ];
}
