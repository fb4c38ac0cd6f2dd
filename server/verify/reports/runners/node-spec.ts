import type { TestCase } from "@/server/run/evidence";
import { isScriptPath, leavesOf, reportOf, type TestNode } from "../cases";
import { requireFewCases, requireShallow } from "../limits";
import type { TestReport } from "../report";
import { indentOf, linesOf } from "../text";
import { nodeCounts, summed } from "./summaries";

const SUMMARY =
  /^ℹ tests (\d{1,9})\nℹ suites (\d{1,9})\nℹ pass (\d{1,9})\nℹ fail (\d{1,9})\nℹ cancelled (\d{1,9})\nℹ skipped (\d{1,9})\nℹ todo (\d{1,9})$/gm;
const RESULT = /^([✔✖﹣⚠]) (.*?)(?: \([\d.]+ms\)( # .*)?)?$/;
const FAILURE_LIST = "✖ failing tests:";

export function hasNodeSpec(text: string): boolean {
  return text.search(SUMMARY) >= 0;
}

/** The tests of node's spec reporter, when its lines add up to its summary. */
export function readNodeSpec(text: string): TestReport | undefined {
  let expected = 0;
  const tests = summed(text, SUMMARY, ([, total, suites, ...numbers]) => {
    expected += Number(total) + Number(suites);
    return nodeCounts(numbers);
  });
  if (!tests) return undefined;
  const { cases, results } = readTree(linesOf(text));
  const report = reportOf(cases);
  // An empty suite is printed like a test that passed.
  const agrees =
    results === expected &&
    report.tests.passed > 0 === tests.passed > 0 &&
    report.tests.failed >= Math.min(tests.failed, 1);
  return agrees ? report : { cases: [], tests };
}

function readTree(lines: string[]): { cases: TestCase[]; results: number } {
  const levels: TestNode[][] = [[]];
  const unexplained = new Map<string, TestNode[]>();
  let results = 0;
  let listing = false;
  let explained: TestNode | undefined;
  for (const line of lines) {
    const indent = indentOf(line);
    const [, mark, name = "", directive] = (indent % 2 === 0 && RESULT.exec(line.slice(indent))) || [];
    if (line === FAILURE_LIST) listing = true;
    else if (listing && indent > 0) {
      if (explained) explained.message = `${explained.message ?? ""}${line.slice(2)}\n`;
    } else if (listing && (line.startsWith("test at ") || mark === "✖" || mark === "⚠"))
      explained = unexplained.get(name)?.shift();
    else if (line.startsWith("▶ ") || mark) {
      listing = false;
      if (!mark) continue;
      const depth = indent / 2;
      requireShallow(depth);
      requireFewCases(++results / 2);
      const children = levels.splice(depth + 1).flat();
      const status = directive || mark === "﹣" || mark === "⚠" ? "skipped" : mark === "✖" ? "failed" : "passed";
      const node: TestNode = {
        name,
        status,
        children,
        wholeFile: depth === 0 && children.length === 0 && isScriptPath(name),
      };
      (levels[depth] ??= []).push(node);
      if (status === "failed" && !unexplained.has(name)) unexplained.set(name, []);
      if (status === "failed") unexplained.get(name)?.push(node);
    } else if (line.startsWith("> ")) listing = false;
  }
  return { cases: leavesOf(levels.flat()), results };
}
