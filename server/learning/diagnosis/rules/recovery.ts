import { failedChecks, lastVerification, type TracedCall } from "../trace";
import { causeOfCalls } from "./calls";
import { checkSubjects, cite, citeFailure, kindsOf, nameOf, quoted, subjectsOf, type Rule } from "./finding";

const CYCLE_LENGTHS = [1, 2, 3];

/** A loop on a call that fails for a known cause has that cause. */
export const loop: Rule = (trace) => {
  const { run, stoppedBy } = trace;
  if (run.finished?.stop?.reason !== "repeating" || stoppedBy?.type !== "call.finished") return undefined;
  const calls = trace.calls.filter(({ seq }) => seq <= stoppedBy.seq);
  const cycle = cycleAtEnd(calls);
  const stop = cite(stoppedBy, "The agent went on after a warning, so the run stopped.");
  for (const call of cycle) {
    const rounds = calls.filter(({ identity, seq }) => identity === call.identity && seq < stop.seq);
    const found = call.failure === "permission_denied" ? undefined : causeOfCalls(rounds.slice(-3), trace);
    if (found) return { ...found, citations: [...found.citations, stop] };
  }
  const isRefused = cycle.some(({ failure }) => failure === "permission_denied");
  const what = isRefused ? "a refused call" : cycle.some(({ failure }) => failure) ? "a failing call" : "a call";
  const before = calls.slice(-2 * cycle.length, -cycle.length);
  return {
    cause: "bad_recovery",
    signature: `repeats ${what}: ${[...new Set(cycle.flatMap(kindsOf))].toSorted().join(", ")}`,
    summary: `The agent repeated ${cycle.map(nameOf).join(" and ")} with the same result, even after a warning.`,
    citations: [...before.map((call) => cite(call, `${nameOf(call)} gave the same result as before.`)), stop],
    subjects: cycle.flatMap(subjectsOf),
  };
};

function cycleAtEnd(calls: TracedCall[]): TracedCall[] {
  const comesRound = (length: number): boolean =>
    calls.slice(-length).every(({ identity }, index) => calls.at(index - 2 * length)?.identity === identity);
  return calls.slice(-(CYCLE_LENGTHS.find(comesRound) ?? 1));
}

/** The agent had the evidence of a visible failure, and handed in the very same files. */
export const sameFilesAgain: Rule = (trace) => {
  const last = lastVerification(trace);
  const earlier = trace.verifications.find(({ tree, attempt }) => tree === last?.tree && attempt < last.attempt);
  const failed = failedChecks(earlier).filter(({ result }) => !result.hidden);
  if (!last || !earlier || failed.length === 0 || failedChecks(last).length === 0) return undefined;
  return {
    cause: "bad_recovery",
    signature: "hands in files that have already failed",
    summary: `Attempt ${last.attempt} handed in the same files that had failed in attempt ${earlier.attempt}.`,
    citations: [citeFailure(failed[0]!), cite(last.end, "The same files were verified again, and failed again.")],
    subjects: checkSubjects(failed),
  };
};

export const regression: Rule = (trace) => {
  const last = lastVerification(trace);
  for (const broken of failedChecks(last)) {
    const { name } = broken.result;
    const passed = trace.verifications
      .filter(({ attempt, tree }) => attempt < last!.attempt && tree !== last!.tree)
      .flatMap(({ checks }) => checks)
      .findLast(({ result }) => result.name === name && result.status === "passed");
    if (!passed) continue;
    return {
      cause: "bad_recovery",
      signature: "a retry breaks a check that had passed",
      summary: `While it tried to mend a failure, the agent broke the check ${quoted(name)}.`,
      citations: [cite(passed, `The check ${quoted(name)} passed in an earlier attempt.`), citeFailure(broken)],
      subjects: checkSubjects([broken]),
    };
  }
  return undefined;
};

/** The agent's own last run of the check failed, on the very files that it then handed in. */
export const ignoredFailure: Rule = (trace) => {
  const last = lastVerification(trace);
  for (const check of failedChecks(last).filter(({ result }) => !result.hidden)) {
    const own = trace.calls.findLast(
      ({ tool, args }) => tool === "run_command" && String(args.command).includes(check.result.run.trim()),
    );
    if (own?.status !== "error" || own.tree !== last!.tree || !last!.claim) continue;
    return {
      cause: "bad_recovery",
      signature: "finishes after seeing the check fail",
      summary: `The agent saw the check ${quoted(check.result.name)} fail, changed nothing, and finished.`,
      citations: [
        cite(own, `${nameOf(own)} failed.`),
        cite(last!.claim, "The agent finished on the same files."),
        citeFailure(check),
      ],
      subjects: [...checkSubjects([check]), ...subjectsOf(own)],
    };
  }
  return undefined;
};
