import { posix } from "node:path";
import { approvalSentencesOf } from "@/server/receipt/approval-sentences";
import { receiptOf } from "@/server/receipt/receipt";
import { TOLERABLE, type Tolerable } from "@/server/run/dial";
import { isUnconfirmed } from "@/server/run/effects";
import type { RunState } from "@/server/run/state";
import { pathsOf } from "@/server/run/values";
import { standingVerification, verdictRulings } from "@/server/run/verdict";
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

/** `earlier` are the runs whose work is in this one's result, and that no review of their own has seen. */
export function caseOf(run: RunState, earlier: RunState[], lines: number | null): Case {
  const all = [run, ...earlier];
  const changes = run.finished?.changes ?? [];
  // The author chooses the workspace's folder, and must not choose with it what a lead's paths mean.
  const paths = pathsOf(changes).map((path) => posix.join(run.base.subfolder ?? "", path));
  return {
    isVerified: all.every(({ outcomes }) => outcomes.at(-1)?.verdict === "verified"),
    digests: [...new Set(all.map(({ contractDigest }) => contractDigest))],
    passedChecks: standingVerification(run)?.checks.filter(({ status }) => status === "passed").length ?? 0,
    // A judge may find one not triggered, and then only a model's ruling keeps it from a person.
    personsSentences: all.flatMap(approvalSentencesOf).map(({ text }) => text),
    unsandboxed: all.some(({ unsandboxed }) => unsandboxed),
    unsettledEffects: all.flatMap(({ effects }) => effects).filter(isUnconfirmed).length,
    paths,
    files: changes.length,
    lines,
    risks: [...new Map(all.flatMap((each) => risksIn(each, each === run)).map((risk) => [risk.text, risk])).values()],
  };
}

function risksIn(run: RunState, isResult: boolean): Risk[] {
  const named = (name: Tolerable): Risk => ({ text: TOLERABLE[name], classes: [name] });
  const isJudged = verdictRulings(standingVerification(run)).some(({ by }) => by.kind === "judge");
  const listed = (receiptOf(run)?.risks ?? []).map(({ text }) => ({ text, classes: classesOf(run, text) }));
  return [
    // A stage that only read, such as a triage, is no risk to the result.
    ...listed.filter(({ classes }) => isResult || classes.join() !== "no_change"),
    ...(isJudged ? [named("judged")] : []),
    ...(run.attested ? [named("attested")] : []),
  ];
}
