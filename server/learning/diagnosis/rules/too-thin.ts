import { succeeded } from "@/server/run/stops";
import { verdictRulings } from "@/server/run/verdict";
import { eventsOf, failedChecks, lastVerification, type Trace } from "../trace";
import { objectionTo } from "./afterwards";
import { checkSubjects, cite, citeFailure, quoted, type Finding } from "./finding";
import { decidingStage } from "./workflow";

/** When no rule speaks. It names how the run ended, so that like endings still come together, and no cause. */
export function tooThin(trace: Trace): Finding {
  const { what, ...rest } = endingOf(trace);
  return { cause: "too_thin", summary: `${what}, and the journal does not show why.`, ...rest };
}

function endingOf(trace: Trace): Omit<Finding, "cause" | "summary"> & { what: string } {
  const { run, stoppedBy } = trace;
  const last = lastVerification(trace);
  const failed = failedChecks(last);
  if (failed.length > 0) {
    const names = failed.map(({ result }) => result.name);
    return {
      signature: `a check fails: ${names.toSorted().join(", ")}`,
      what: `The check ${quoted(names[0]!)} failed`,
      citations: failed.map(citeFailure),
      subjects: checkSubjects(failed),
    };
  }
  if (last?.end.setup && !succeeded(last.end.setup)) {
    const citations = [cite(last.end, "Set-up failed on the result's files.")];
    return { signature: "set-up fails on the result", what: "Set-up failed on the result", citations };
  }
  const unmet = verdictRulings(run.verifications.at(-1)).find(({ decision }) => decision === "rejected");
  const ruled = last && eventsOf(trace, "sentence.ruled").findLast(({ ruling }) => ruling === unmet);
  if (ruled) {
    const { sentence, reason, by } = ruled.ruling;
    return {
      signature: `a sentence does not hold: ${sentence}`,
      what: `The sentence ${quoted(sentence)} does not hold`,
      citations: [cite(ruled, `${by.name} rejected it: ${quoted(reason)}`)],
    };
  }
  const ended = decidingStage(trace);
  if (ended) {
    const what = `The stage ${quoted(ended.stage)} ${ended.end.verdict}`;
    const citations = [cite(ended, ended.end.reason ?? `${what}.`)];
    return { signature: `a stage ends ${ended.end.verdict}: ${ended.stage}`, what, citations };
  }
  const { verdict, stop } = run.outcomes.at(-1)!;
  const objection = objectionTo(trace);
  if (objection && !stop) {
    const { failure, reason } = objection;
    const signature = `${verdict}, then ${failure}${reason ? `: ${reason}` : ""}`;
    return { signature, what: `The result was ${failure}`, citations: [] };
  }
  const ending = stop ? `${verdict} (${stop.reason.replace("_", " ")})` : verdict;
  const citations = [cite(stoppedBy ?? run.finished!, stop?.detail ?? `The run ended ${verdict}.`)];
  return { signature: `ends ${ending}`, what: `The run ended ${ending}`, citations };
}
