import { failureOf, type Citation, type Diagnosis, type Labeller } from "@/server/run/diagnosis";
import type { JournalEvent } from "@/server/run/events";
import { LESSON_CHECK } from "@/server/run/lessons";
import { blamesStage, stageEnded } from "@/server/workflow/blame";
import { objectionTo, overruledJudge, passedAndUnwanted } from "./rules/afterwards";
import { lostEdit, unmendedCalls } from "./rules/calls";
import { contradiction, noAcceptance, openQuestion } from "./rules/contract";
import { checkSubjects, cite, type Finding, type Rule } from "./rules/finding";
import { brokenClause, massDeletion, tampering } from "./rules/guardrails";
import { infrastructure } from "./rules/infrastructure";
import { ignoredFailure, loop, regression, sameFilesAgain } from "./rules/recovery";
import { overflow, redoneWork, undoneWork } from "./rules/state";
import { tooThin } from "./rules/too-thin";
import { noEvidence, onlyHiddenFails, untestedClaim } from "./rules/verification";
import { closedGate, failsTogether } from "./rules/workflow";
import { normalise, plain } from "./signature";
import { eventsOf, failedChecks, lastVerification, traceOf, type Trace } from "./trace";

export const MAX_CITATIONS = 8;
export const SENTENCE_CHARACTERS = 400;
const MAX_SUBJECTS = 12;
const SUBJECT_CHARACTERS = 200;

/** The first that speaks decides: what ended the run by itself, then what led to the failure, then how it was met. */
const OF_A_FAILURE: Rule[] = [
  infrastructure,
  closedGate,
  failsTogether,
  massDeletion,
  brokenClause,
  tampering,
  overruledJudge,
  overflow,
  redoneWork,
  loop,
  contradiction,
  openQuestion,
  undoneWork,
  unmendedCalls,
  lostEdit,
  onlyHiddenFails,
  regression,
  ignoredFailure,
  sameFilesAgain,
  untestedClaim,
];

/** No check refuted these results, so a call that failed on the way explains nothing. */
const OF_AN_UNREFUTED_RESULT: Rule[] = [
  infrastructure,
  contradiction,
  openQuestion,
  passedAndUnwanted,
  noAcceptance,
  noEvidence,
];

/**
 * Why a run failed, by plain rules over its whole journal. Undefined for a run that has not finished, that did not
 * fail, or that is a held-out trial. `ofPart` is the diagnosis of the run that `blamedPart` names.
 */
export function diagnose(events: JournalEvent[], ofPart?: Diagnosis): Diagnosis | undefined {
  return diagnoseTrace(traceOf(events), ofPart);
}

export function diagnoseTrace(trace: Trace, ofPart?: Diagnosis): Diagnosis | undefined {
  if (!failureOf(trace.run)) return undefined;
  const part = blamedPart(trace);
  if (part && ofPart) return { ...ofPart, citations: [tidy(part.citation)], fromRunId: part.runId };
  const objection = objectionTo(trace);
  let found: Finding | undefined;
  for (const rule of isRefuted(trace) ? OF_A_FAILURE : OF_AN_UNREFUTED_RESULT) found ??= rule(trace);
  found ??= tooThin(trace);
  const citations = [...found.citations, ...(objection ? [objection.citation] : [])];
  // Whatever the cause, since the ladder counts a run that its check stopped.
  const caught = failedChecks(lastVerification(trace)).filter(({ result }) => result.name.startsWith(LESSON_CHECK));
  const subjects = [...checkSubjects(caught), ...(found.subjects ?? [])];
  return diagnosisOf({ ...found, citations, subjects }, { kind: "rules" });
}

function isRefuted({ run }: Trace): boolean {
  return ["failed", "stopped"].includes(run.outcomes.at(-1)?.verdict ?? "");
}

/** For a workflow or a `best_of`, which have no agent: the stage or candidate whose failure is theirs. */
export function blamedPart(trace: Trace): { runId: string; citation: Citation } | undefined {
  const { run } = trace;
  if (run.stop || !["failed", "stopped"].includes(run.finished?.verdict ?? "")) return undefined;
  const chosen = eventsOf(trace, "candidate.chosen").at(-1);
  const winner = chosen?.ranking[0];
  if (chosen && winner) return { runId: winner, citation: cite(chosen, "Even the best candidate failed.") };
  const report = eventsOf(trace, "stage.reported").findLast(({ stage, result }) =>
    blamesStage(run.finished?.stop, stage, result.verdict),
  );
  return report && { runId: report.runId, citation: cite(report, stageEnded(report.stage, report.result.verdict)) };
}

/** Whoever made the finding, its signature is normalised and its words are bounded. */
export function diagnosisOf(found: Finding, labelledBy: Labeller): Diagnosis {
  const ordered = [...new Map(found.citations.map((each) => [each.seq, each])).values()].toSorted(
    (a, b) => a.seq - b.seq,
  );
  const half = MAX_CITATIONS / 2;
  const citations = ordered.filter((_, index) => index < half || index >= ordered.length - half).map(tidy);
  const named = (found.subjects ?? []).map(({ kind, name }) => ({ kind, name: plain(name, SUBJECT_CHARACTERS) }));
  const subjects = [...new Map(named.map((each) => [`${each.kind} ${each.name}`, each])).values()];
  return {
    cause: found.cause,
    signature: normalise(found.signature),
    summary: plain(found.summary, SENTENCE_CHARACTERS),
    citations,
    subjects: subjects.slice(0, MAX_SUBJECTS),
    labelledBy,
  };
}

function tidy({ seq, why }: Citation): Citation {
  return { seq, why: plain(why, SENTENCE_CHARACTERS) };
}
