import { reportOf } from "../cases";
import { requireFewCases } from "../limits";
import type { TestReport } from "../report";
import { looksLikeTap, readTapText } from "../tap";
import { readCargo } from "./cargo";
import { readGo, UNCOUNTED } from "./go";
import { readNodeSpec } from "./node-spec";
import { readPytest } from "./pytest";
import { SUMMARY_READERS, sum } from "./summaries";
import { readUnittest } from "./unittest";

type Reader = (text: string) => TestReport | typeof UNCOUNTED | undefined;

const READERS: Reader[] = [readGo, readCargo, readPytest, readUnittest, readNodeSpec, ...SUMMARY_READERS];

/** Adds up every runner that shows in the output. Each is read from stdout, which is whole, when it wrote there. */
export function recognise(stdout: string, combined: string): TestReport | undefined {
  const found = [readTapOutput(stdout), ...READERS.map((read) => read(stdout) ?? read(combined))];
  const reports = found.filter((report) => typeof report === "object");
  const tests = sum(reports.map((report) => report.tests));
  const uncounted = found.includes(UNCOUNTED);
  if (reports.length === 0 || (uncounted && tests.passed + tests.failed === 0)) return undefined;
  const cases = reports.flatMap((report) => report.cases);
  requireFewCases(cases.length);
  const fault = reports.find((report) => report.fault)?.fault;
  const whole = cases.length === tests.passed + tests.failed + tests.skipped;
  return { cases: whole ? cases : [], tests, ...(fault ? { fault } : {}) };
}

function readTapOutput(stdout: string): TestReport | undefined {
  if (!looksLikeTap(stdout)) return undefined;
  const { cases, flaw } = readTapText(stdout);
  return reportOf(cases, flaw && `Its TAP output ${flaw}.`);
}
