import type { TestCase } from "@/server/run/evidence";
import { caseOf, reportOf } from "../cases";
import { requireFewCases } from "../limits";
import type { TestReport } from "../report";
import { linesOf } from "../text";
import { numberOf, summed } from "./summaries";

const SUMMARY = /^Ran (\d{1,9}) tests? in [\d.]+s\n\n(?:OK|FAILED|NO TESTS RAN)( \(.{1,200}\))?$/gm;
const TITLE = /^([\w.]+) \(([\w.]+)\)/;
const FIXTURE = /^(?:setUp|tearDown)(?:Class|Module)$/;

export function readUnittest(text: string): TestReport | undefined {
  let ran = 0;
  const tests = summed(text, SUMMARY, ([, total, notes]) => {
    const failed = numberOf("failures|errors|unexpected successes", notes);
    const skipped = numberOf("skipped|expected failures", notes);
    ran += Number(total);
    return { passed: Math.max(0, Number(total) - failed - skipped), failed, skipped };
  });
  if (!tests) return undefined;
  const { cases, started } = readVerbose(linesOf(text));
  const report = reportOf(cases);
  return started === ran && report.tests.failed > 0 === tests.failed > 0 ? report : { cases: [], tests };
}

/** Failures are taken from the list at the end, since what a test prints can hide the word after its title. */
function readVerbose(lines: string[]): { cases: TestCase[]; started: number } {
  const tests: TestCase[] = [];
  const byName = new Map<string, TestCase>();
  let started = 0;
  let running: TestCase | undefined;
  let explained: TestCase | undefined;
  for (const [index, line] of lines.entries()) {
    const listed = /^={70}$/.test(lines[index - 1] ?? "")
      ? /^(?:FAIL|ERROR|UNEXPECTED SUCCESS): (.*)$/.exec(line)
      : null;
    const titled = testIn(listed?.[1] ?? line);
    if (titled && listed) {
      explained = byName.get(titled.name) ?? titled;
      if (explained === titled) tests.push(titled);
      byName.set(titled.name, Object.assign(explained, { status: "failed" }));
      running = undefined;
    } else if (/^Ran \d+ tests? in /.test(line)) [running, explained] = [undefined, undefined];
    else if (explained) {
      if (!/^(?:-{70}|={70})$/.test(line)) explained.message = `${explained.message ?? ""}${line}\n`;
    } else if (titled && (line.includes(" ...") || lines[index + 1]?.includes(" ..."))) {
      requireFewCases(tests.push((running = titled)));
      byName.set(titled.name, titled);
      if (!FIXTURE.test(line.slice(0, line.indexOf(" ")))) started += 1;
    }
    if (running && !line.startsWith(" ") && /(?:^| \.\.\. )(?:skipped ['"]|expected failure$)/.test(line))
      running.status = "skipped";
  }
  return { cases: tests.map((test) => caseOf("", test)), started };
}

function testIn(line: string): TestCase | undefined {
  const [, method, path] = TITLE.exec(line) ?? [];
  if (!method || !path) return undefined;
  if (path.startsWith("unittest.loader.")) return { name: method, status: "passed", wholeFile: true };
  // Python 3.11 and later repeat the method after its class.
  const owner = path.endsWith(`.${method}`) ? path.slice(0, -method.length - 1) : path;
  return { name: `${owner} > ${method}`, status: "passed", wholeFile: FIXTURE.test(method) };
}
