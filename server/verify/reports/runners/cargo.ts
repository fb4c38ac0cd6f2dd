import { leavesOf, reportOf, type TestNode } from "../cases";
import { requireFewCases } from "../limits";
import type { TestReport } from "../report";
import { linesOf } from "../text";
import { summed } from "./summaries";

const SUMMARY = /^test result: (?:ok|FAILED)\. (\d{1,9}) passed; (\d{1,9}) failed; (\d{1,9}) ignored;/gm;
const RESULT = /^(ok|FAILED|ignored)(?:,|$)/;
const STATUSES: Record<string, TestNode["status"]> = { ok: "passed", FAILED: "failed", ignored: "skipped" };

export function readCargo(text: string): TestReport | undefined {
  const tests = summed(text, SUMMARY, ([, passed, failed, skipped]) => ({
    passed: Number(passed),
    failed: Number(failed),
    skipped: Number(skipped),
  }));
  if (!tests) return undefined;
  const nodes: TestNode[] = [];
  const byName = new Map<string, TestNode>();
  let waiting: string | undefined;
  let explained: TestNode | undefined;
  for (const line of linesOf(text)) {
    const [, started, rest = line] = /^test (.+?) \.\.\.(?: |$)(.*)$/.exec(line) ?? [];
    const [, section] = /^---- (.+) stdout ----$/.exec(line) ?? [];
    waiting = started?.replace(/ - (?:should panic|compile fail|compile)$/, "") ?? waiting;
    const status = STATUSES[RESULT.exec(rest)?.[1] ?? ""];
    if (waiting && status) {
      // A doc test is named after its line, which moves with any edit above it.
      const node: TestNode = { name: waiting.replace(/ \(line \d+\)$/, ""), status };
      requireFewCases(nodes.push(node));
      byName.set(waiting, node);
      waiting = undefined;
    } else if (section) explained = byName.get(section);
    else if (/^(?:failures:$|stack backtrace:$|test result: )/.test(line)) explained = undefined;
    else if (explained) explained.message = `${explained.message ?? ""}${line}\n`;
  }
  const report = reportOf(leavesOf(nodes));
  const agrees = report.tests.passed === tests.passed && report.tests.failed === tests.failed;
  return agrees ? report : { cases: [], tests };
}
