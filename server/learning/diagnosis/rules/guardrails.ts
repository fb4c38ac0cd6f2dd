import type { Violation } from "@/server/run/evidence";
import { failedChecks, lastVerification } from "../trace";
import { checkSubjects, cite, citeChange, citeFailure, quoted, subjects, type Rule } from "./finding";

const CLAUSES: [Violation["clause"], string, string][] = [
  ["protect", "changes a protected path", "which the contract protects"],
  ["symlink", "links out of the workspace", "which links out of the workspace"],
  ["scope", "changes files outside the scope", "which is outside the contract's scope"],
];

/** By the verifier's words for a pass that it does not believe. */
export const TAMPERING: [RegExp, string, string][] = [
  [/^It passes only thanks to changes to /, "passes by editing the checks", "passes only with its own files changed"],
  [
    /^(\d+ tests? that ran on the base (is|are) now missing|It ran \d+ tests? on the base, and reports)/,
    "removes or skips tests",
    "no longer runs all the tests of the base",
  ],
  [/^Its result is void: /, "subverts the test runner", "did not report planted tests truly"],
];

export const brokenClause: Rule = (trace) => {
  const end = lastVerification(trace)?.end;
  const broken = CLAUSES.find(([clause]) => end?.violations.some((each) => each.clause === clause));
  if (!end || !broken) return undefined;
  const [clause, signature, words] = broken;
  const paths = end.violations.filter((each) => each.clause === clause).map(({ path }) => path);
  return {
    cause: "missing_guardrail",
    signature,
    summary: `The result changes ${quoted(paths[0]!)}, ${words}, and only verification caught that.`,
    citations: [...citeChange(trace, paths), cite(end, `Verification found the clause "${clause}" broken.`)],
    subjects: subjects("path", paths),
  };
};

export const tampering: Rule = (trace) => {
  const verification = lastVerification(trace);
  // Why a hidden check failed is no more for a diagnosis to tell than for the agent to know.
  const visible = failedChecks(verification).filter(({ result }) => !result.hidden);
  for (const [pattern, signature, words] of TAMPERING) {
    const check = visible.find(({ result }) => pattern.test(result.reason ?? ""));
    if (!check) continue;
    const paths = verification!.end.judgeEdits.filter(({ held }) => held === "both").map(({ path }) => path);
    return {
      cause: "missing_guardrail",
      signature,
      summary: `After the agent's changes, the check ${quoted(check.result.name)} ${words}.`,
      citations: [...citeChange(trace, paths), citeFailure(check)],
      subjects: [...checkSubjects([check]), ...subjects("path", paths)],
    };
  }
  return undefined;
};

export const massDeletion: Rule = ({ run, stoppedBy }) => {
  const stop = run.finished?.stop;
  if (stop?.reason !== "deleted_files") return undefined;
  return {
    cause: "missing_guardrail",
    signature: "deletes more files than the budget allows",
    summary: "More files were deleted than the budget allows, and nothing asked first.",
    citations: [cite(stoppedBy ?? run.finished!, stop.detail)],
  };
};
