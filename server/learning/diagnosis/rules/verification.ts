import { kindOf } from "@/server/run/outside";
import { eventsOf, failedChecks, lastVerification } from "../trace";
import { checkSubjects, cite, citeFailure, quoted, subjects, type Rule } from "./finding";

/** Calls that surely run none of the work. Any other might have tested it. */
const RUN_NOTHING = new Set(
  `ask_human edit_file fetch_url finish list_directory project_map read_document read_file recall remember
   search_files update_plan use_skill web_search write_file`.split(/\s+/),
);

export const onlyHiddenFails: Rule = (trace) => {
  const last = lastVerification(trace);
  const failed = failedChecks(last);
  const passed = last?.checks.findLast(({ result }) => !result.hidden && result.status === "passed");
  if (!passed || failed.length === 0 || failed.some(({ result }) => !result.hidden)) return undefined;
  return {
    cause: "weak_verification",
    signature: "passes the visible checks, and fails a hidden one",
    summary: `The checks that the agent could see pass on a result that the hidden check ${quoted(failed[0]!.result.name)} refutes.`,
    citations: [cite(passed, `The visible check ${quoted(passed.result.name)} passed.`), ...failed.map(citeFailure)],
    subjects: checkSubjects(failed),
  };
};

/** Only for the built-in agent: any other may run things that the journal does not show. */
export const untestedClaim: Rule = (trace) => {
  const last = lastVerification(trace);
  const failed = failedChecks(last);
  const claim = last?.claim;
  if (!claim || failed.length === 0 || kindOf(trace.run) !== "built_in") return undefined;
  const change = eventsOf(trace, "workspace.changed").findLast(({ seq }) => seq < claim.seq);
  const since = trace.calls.filter(({ seq }) => seq > (change?.seq ?? 0) && seq < claim.seq);
  if (since.some(({ tool, status }) => !RUN_NOTHING.has(tool) && status !== "refused")) return undefined;
  const commands = failed.filter(({ result }) => !result.hidden && result.outcome).map(({ result }) => result.run);
  const did = change ? "ran nothing after its last change" : "changed nothing and ran nothing";
  return {
    cause: "weak_verification",
    signature: change ? "finishes without testing its last change" : "finishes without changing or running anything",
    summary: `The agent ${did}, said that it was done, and the check ${quoted(failed[0]!.result.name)} failed.`,
    citations: [
      ...(change ? [cite(change, "The last change of the files.")] : []),
      cite(claim, "The agent said that it was done, with nothing run to show it."),
      ...failed.map(citeFailure),
    ],
    subjects: [...checkSubjects(failed), ...subjects("command", commands)],
  };
};

export const noEvidence: Rule = (trace) => {
  const last = lastVerification(trace);
  const check = last?.checks.find(({ result }) => result.status === "flaky" || result.status === "no_evidence");
  if (!check || failedChecks(last).length > 0) return undefined;
  const { name, status, hidden, reason } = check.result;
  const words = status === "flaky" ? "is flaky" : "proves nothing";
  return {
    cause: "weak_verification",
    signature: `a check ${words}: ${name}`,
    summary: `The check ${quoted(name)} ${words}, so the result has no evidence.`,
    citations: [cite(check, hidden || !reason ? `The check ${words}.` : reason)],
    subjects: checkSubjects([check]),
  };
};
