import type { TestCase } from "@/server/run/evidence";
import { caseOf, reportOf, SEPARATOR } from "../cases";
import { requireFewCases } from "../limits";
import type { TestReport } from "../report";
import { linesOf } from "../text";
import { numberOf, summed } from "./summaries";

const OUTCOME = String.raw`\d{1,9} (?:subtests? )?(?:passed|failed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun)`;
const COUNTS = String.raw`no tests ran|${OUTCOME}(?:, ${OUTCOME}){0,12}`;
// With -q there is no frame. A bare "2 errors in 0.1s" could be any tool's, so it needs pytest's notice before it.
const SUMMARY = new RegExp(
  String.raw`^(?:=+ |!+ Interrupted: .{1,200}\n|(?=no tests ran|.{0,200}(?:passed|failed|skipped|deselected)))(${COUNTS}) in \d+\.\d+(?:s| seconds)(?: \([\d:]+\))?(?: =+)?$`,
  "gm",
);
const WORDS = "PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS|RERUN";
const TEST_ID = /^[^\s:]+\.\w+::\S/;
const RESULT = new RegExp(String.raw`(?:^| )(${WORDS})(?: \(|$| {1,200}\[[ \d%/]+\]$| +[\d.]+[mu]?s$)`);
const WORKER_RESULT = new RegExp(String.raw`^\[gw\d+\] (?:\[[ \d%/]+\] )?(${WORDS}) (.+)$`);

export function readPytest(text: string): TestReport | undefined {
  const cases: TestCase[] = [];
  const count = ([, counts]: (string | undefined)[]): TestReport["tests"] => ({
    passed: numberOf("passed|xpassed", counts),
    failed: numberOf("failed|errors?", counts),
    skipped: numberOf("skipped|xfailed", counts),
  });
  const tests = summed(text, SUMMARY, count);
  if (!tests) return undefined;
  let start = 0;
  for (const summary of text.matchAll(SUMMARY)) {
    const session = readSession(linesOf(text.slice(start, summary.index)));
    const counted = count(summary);
    if (session.passes !== counted.passed || session.cases.some(isFailed) !== counted.failed > 0)
      return { cases: [], tests };
    for (const test of session.cases) requireFewCases(cases.push(test));
    start = summary.index + summary[0].length;
  }
  return cases.length > 0 ? reportOf(cases) : { cases, tests };
}

function isFailed({ status }: TestCase): boolean {
  return status === "failed";
}

/** `passes` is counted as pytest does: a test whose teardown fails has passed as well. */
function readSession(lines: string[]): { cases: TestCase[]; passes: number } {
  const tests = new Map<string, TestCase>();
  const end = lines.findIndex((line) =>
    /^=+ (?:ERRORS|FAILURES|PASSES|warnings summary|short test summary info) =+$/.test(line),
  );
  let passes = 0;
  let waiting: string | undefined;
  for (const line of end < 0 ? lines : lines.slice(0, end)) {
    const worker = WORKER_RESULT.exec(line);
    const result = worker ?? RESULT.exec(line);
    if (worker) waiting = worker[2];
    else if (TEST_ID.test(line)) waiting = idAtStart(line.slice(0, result?.index));
    if (!waiting || !result) continue;
    const word = result[1] ?? "";
    const before = tests.get(waiting);
    const passed = word === "PASSED" || word === "XPASS";
    const status =
      before?.status === "failed" || word === "FAILED" || word === "ERROR" ? "failed" : passed ? "passed" : "skipped";
    tests.set(waiting, { name: nameOf(waiting), status, flaky: before?.flaky || word === "RERUN" });
    if (passed) passes += 1;
    waiting = undefined;
  }
  if (end >= 0) explain(tests, lines.slice(end));
  return { cases: [...tests.values()].map((test) => caseOf("", test)), passes };
}

/** With -s, what the test prints follows its id. */
function idAtStart(text: string): string {
  const [word = ""] = text.split(" ", 1);
  return word.includes("[") ? text.slice(0, text.lastIndexOf("]") + 1) || word : word;
}

function nameOf(id: string): string {
  const bracket = id.includes("[") ? id.indexOf("[") : id.length;
  return id.slice(0, bracket).replaceAll("::", SEPARATOR) + id.slice(bracket);
}

/** Adds each failure's text, the files that could not be collected, and the tests whose subtests failed. */
function explain(tests: Map<string, TestCase>, lines: string[]): void {
  const byTitle = new Map<string, TestCase[]>();
  for (const [id, test] of [...tests].reverse()) {
    const title = id.slice(id.indexOf("::") + 2).replace(/^[^[]*/, (path) => path.replaceAll("::", "."));
    if (!byTitle.has(title)) byTitle.set(title, []);
    if (isFailed(test)) byTitle.get(title)?.push(test);
  }
  let current: TestCase | undefined;
  for (const line of lines) {
    const [, title] =
      /^_+ (.*) _+$/.exec(line.startsWith("_") && line.endsWith("_") && /[^_ ]/.test(line) ? line : "") ?? [];
    const [, id = "", reason] = /^SUBFAIL.{0,500}? ([^\s:]+::\S+)(?: - (.*))?$/.exec(line) ?? [];
    const withSubtests = tests.get(id);
    if (withSubtests) Object.assign(withSubtests, { status: "failed", message: withSubtests.message ?? reason });
    else if (title?.startsWith("ERROR collecting ")) {
      current = { name: title.slice("ERROR collecting ".length), status: "failed", wholeFile: true };
      tests.set(current.name, current);
    } else if (title) current = byTitle.get(title.replace(/^ERROR at \w+ of /, ""))?.pop();
    else if (/^(?:={3,}|-{3,}|!{3,}) /.test(line)) current = undefined;
    else if (current) current.message = `${current.message ?? ""}${line}\n`;
  }
}
