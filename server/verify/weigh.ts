import { cannotFail } from "@/server/contract/cannot-fail";
import type { Check } from "@/server/contract/contract";
import { counted } from "@/server/receipt/figures";
import { listed } from "@/server/receipt/not-verified";
import type { CheckResult, TestCase } from "@/server/run/evidence";
import { endingOf, succeeded } from "@/server/run/stops";
import type { CommandOutcome } from "@/server/run/values";
import { compareTests, isNamed } from "./reports/compare";
import type { TestReport } from "./reports/report";

const MAX_SUGGESTED = 10;

/** What a check does on the untouched base. */
export interface Baseline {
  passed: boolean;
  exitCode: number | null;
  report?: TestReport | undefined;
  /** The test files whose canaries it answers. */
  canaryFiles: string[];
  /** Why it could not run there. */
  trouble?: string;
  cached?: boolean;
}

export interface Weighed extends Pick<CheckResult, "status" | "reason" | "findings" | "risks"> {
  /** How to allow failures that the base has too. It follows the reason. */
  advice?: string;
  /** Running it again might give another result. */
  worthRerun?: boolean;
}

export interface Scales {
  check: Check;
  baseline: Baseline;
  /** Whether the scope or a person allowed this test, or with none some test, to be removed. */
  mayRemove(test?: TestCase): boolean;
}

export function ranTests(report: TestReport | undefined): number {
  return report ? report.tests.passed + report.tests.failed : 0;
}

/** A pass needs the exit code and the report to agree, something to have been tested, and no test of the base lost. */
export function weigh(scales: Scales, outcome: CommandOutcome, report: TestReport | undefined): Weighed {
  const { check, baseline } = scales;
  if (outcome.timedOut) return { status: "failed", reason: `It ${endingOf(outcome)}.` };

  const { stillFailing } = compareTests(baseline.report?.cases ?? [], report?.cases ?? []);
  const isKnown = (test: TestCase): boolean =>
    !test.wholeFile && check.knownFailures.some((name) => isNamed(test, name));
  const known = stillFailing.filter(isKnown);
  const failures = (report?.tests.failed ?? 0) - known.length;
  if (failures > 0)
    return failedTests(
      failures,
      stillFailing.filter((test) => !isKnown(test)),
    );

  // Known failures explain only the exit code that they gave on the base.
  if (
    !succeeded(outcome) &&
    !(known.length > 0 && outcome.exitCode !== null && outcome.exitCode === baseline.exitCode)
  ) {
    const although = report?.tests.passed ? ", although no test that it reported is to blame" : "";
    return { status: "failed", reason: `It ${endingOf(outcome)}${although}.`, worthRerun: true };
  }
  if (report?.fault) {
    const worked = ranTests(baseline.report) > 0 && !baseline.report?.fault;
    return worked
      ? { status: "failed", reason: `${report.fault} On the base it was whole.` }
      : { status: "no_evidence", reason: report.fault };
  }

  const lost = lostTests(scales, report);
  if (lost.status === "failed") return lost;
  const doubt = doubtAbout(check, baseline, report);
  if (doubt) return doubt;
  const allowed = known.map(({ name }) => `"${name}" still fails, as on the base, and known_failures allows it.`);
  return { status: "passed", risks: [...allowed, ...(lost.risks ?? [])] };
}

function failedTests(failures: number, old: TestCase[]): Weighed {
  const names = [...new Set(old.filter(({ wholeFile }) => !wholeFile).map(({ name }) => name))].slice(0, MAX_SUGGESTED);
  const onBase = old.length === failures && failures === 1 ? "It" : `${old.length} of them`;
  return {
    status: "failed",
    reason: `${counted(failures, "test")} failed.${old.length > 0 ? ` ${onBase} also failed on the base.` : ""}`,
    advice:
      names.length > 0
        ? `If that is not for this work to fix, add to the check: known_failures: ${JSON.stringify(names)}`
        : undefined,
    worthRerun: failures > old.length,
  };
}

/** A test that ran on the base must still run, whether it passed there or was the bug. */
function lostTests({ baseline: { report: before }, mayRemove }: Scales, report: TestReport | undefined): Weighed {
  if (before?.cases.length && report?.cases.length) {
    const { missing, skipped } = compareTests(before.cases, report.cases);
    const lost = [...missing, ...skipped];
    const names = (allowed: boolean): string[] =>
      lost.filter((test) => mayRemove(test) === allowed).map(({ name }) => name);
    const [refused, allowed] = [names(false), names(true)];
    if (refused.length > 0) {
      const reason = `${counted(refused.length, "test")} that ran on the base ${refused.length === 1 ? "is" : "are"} now missing or skipped: ${listed(refused)}.`;
      return { status: "failed", reason };
    }
    return {
      status: "passed",
      risks: allowed.length > 0 ? [`These tests of the base no longer run: ${listed(allowed)}.`] : [],
    };
  }
  // Some runners count tests only when one fails, so an output with no counts says nothing unless the base had passes.
  const expected = report || before?.tests.passed ? ranTests(before) : 0;
  if (ranTests(report) >= expected) return { status: "passed" };
  const fewer = `It ran ${counted(expected, "test")} on the base, and reports ${ranTests(report)} now.`;
  return mayRemove() && ranTests(report) > 0
    ? { status: "passed", risks: [fewer] }
    : { status: "failed", reason: fewer };
}

function doubtAbout(check: Check, baseline: Baseline, report: TestReport | undefined): Weighed | undefined {
  const none = (reason: string): Weighed => ({ status: "no_evidence", reason });
  if (report?.tests.passed === 0) {
    return none(report.tests.skipped > 0 ? "It ran no test: every one was skipped." : "It ran no test that passed.");
  }
  const passed = report?.cases.filter(({ status }) => status === "passed") ?? [];
  if (passed.length > 0 && passed.every(({ wholeFile }) => wholeFile) && baseline.canaryFiles.length === 0) {
    return none("It ran no test: its files only loaded.");
  }
  if (cannotFail(check)) return none("Its command cannot fail, so passing proves nothing.");
  const flaky = passed.filter((test) => test.flaky).map(({ name }) => name);
  return flaky.length > 0
    ? { status: "flaky", reason: `It is flaky: these tests passed only on a retry: ${listed(flaky)}.` }
    : undefined;
}
