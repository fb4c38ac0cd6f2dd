import { treeOf } from "@/server/base/text-tree";
import type { Check } from "@/server/contract/contract";
import type { CheckResult, TestCase, TestCounts } from "@/server/run/evidence";
import { succeeded } from "@/server/run/stops";
import { commandAfterRunner } from "./after-runner";
import { saveArtifact } from "./artifacts";
import { baselineOf } from "./baseline";
import { holdToCanaries } from "./canary-run";
import type { Execution } from "./execute";
import { proveFailsBefore } from "./fails-before";
import { guardedPaths, thanksTo } from "./guard";
import { compareTests, leafName } from "./reports/compare";
import type { TestReport } from "./reports/report";
import type { Rigs } from "./rig";
import { runOn } from "./run-on";
import { subjectsOf } from "./subjects";
import { proveTestFirst } from "./test-first";
import { ranTests, weigh, type Baseline, type Scales, type Weighed } from "./weigh";

const MAX_CASES_SHOWN = 500;
const NO_BASELINE: Baseline = { passed: false, exitCode: null, canaryFiles: [] };

export type Evidence = Omit<CheckResult, "name" | "stage" | "run" | "hidden">;

interface Trial {
  execution: Execution;
  weighed: Weighed;
}

/** Everything that a command check has to get through, cheapest first. The first doubt ends it. */
export async function runCommandCheck(rigs: Rigs, check: Check): Promise<Evidence> {
  const found = await baselineOf(rigs, check);
  const baseline = found ?? NO_BASELINE;
  const { execution, weighed } = await steadyTrial(rigs, { check, baseline, mayRemove: await removalsAllowed(rigs) });
  const { report } = execution;

  const hurdles: (() => Weighed | Promise<Weighed>)[] = [
    () =>
      found
        ? { status: "passed" }
        : { status: "no_evidence", reason: "Set-up failed on the base, so there is nothing to compare with." },
    () => (succeeded(execution.outcome) ? { status: "passed" } : ranToItsEnd(rigs, check)),
    () => holdToCanaries(rigs, check, baseline, report?.tests.failed ?? 0),
    () => (check.failsBefore ? proveFailsBefore(rigs, check, baseline, report) : { status: "passed" }),
    () => (check.testFirst ? proveTestFirst(rigs, check, report) : { status: "passed" }),
    () => ({ status: "passed", risks: weaknesses(rigs, check, baseline, report) }),
  ];
  const steps = [weighed];
  for (const hurdle of hurdles) if (steps.at(-1)?.status === "passed") steps.push(await hurdle());

  const { status, reason: cause, advice } = steps.at(-1) ?? weighed;
  const reason = advice ? `${cause} ${advice}` : cause;
  const findings = [...steps.flatMap((step) => step.findings ?? []), ...execution.remarks, ...baselineLine(baseline)];
  return {
    status,
    reason,
    findings,
    risks: steps.flatMap((step) => step.risks ?? []),
    ...(await recordOf(rigs, execution)),
  };
}

/** For a check whose known failures made it exit with an error. */
export async function ranToItsEnd({ lab: { store, recorder } }: Rigs, check: Check): Promise<Weighed> {
  const { tree } = recorder.run.base;
  const base = treeOf(await store.listPaths(tree), (path) => store.readFile(tree, path));
  const unrun = await commandAfterRunner(check.run, base.text);
  if (unrun === undefined) {
    return {
      status: "passed",
      risks: ["a runner that stops at a failing file or package ran nothing after the known failure."],
    };
  }
  return {
    status: "no_evidence",
    reason: `A known failure ends it before "${unrun}" can run. Give that command a check of its own.`,
  };
}

/** A failure that goes away on the same files is a flake, which proves nothing either way. */
async function steadyTrial(rigs: Rigs, scales: Scales): Promise<Trial> {
  const first = await trial(rigs, scales);
  for (let rerun = 1; rerun <= scales.check.reruns && first.weighed.worthRerun; rerun += 1) {
    if ((await trial(rigs, scales)).weighed.status === "failed") continue;
    return {
      ...first,
      weighed: {
        status: "flaky",
        reason: `It is flaky: it failed, then passed on rerun ${rerun}. ${first.weighed.reason}`,
      },
    };
  }
  return first;
}

/** The result must pass as it is, and also with the checks' own files as the base has them. */
async function trial(rigs: Rigs, scales: Scales): Promise<Trial> {
  const { check, baseline } = scales;
  const { guard } = rigs;
  const execution = await runOn(rigs, rigs.delivered, check);
  const weighed = weigh(scales, execution.outcome, execution.report);
  if (weighed.status !== "passed" || check.isolated) return { execution, weighed };

  // A new test could patch what the old ones look at. It stays only where the check cannot run without it.
  const isTestRun = ranTests(baseline.report) > 0 || baseline.canaryFiles.length > 0;
  const subjects = subjectsOf({ kind: "command", check }, guard);
  const edited = guardedPaths(guard).filter((path) => !subjects.includes(path));
  const needsNoNewTest = isTestRun || (edited.length > 0 && baseline.passed && !baseline.report);
  const without = needsNoNewTest ? guard.newTests.filter((path) => !subjects.includes(path)) : [];
  if (edited.length + without.length === 0) return { execution, weighed };

  const guarded = await runOn(rigs, rigs.guarded, check, { without, asDelivered: subjects });
  const second = weigh(scales, guarded.outcome, guarded.report);
  if (second.status === "passed") return { execution, weighed };
  // When known failures are all that the base's tests come to, they have nothing to say against the work.
  const onlyKnown = second.status === "no_evidence" && !guarded.report?.fault && Boolean(guarded.report?.tests.failed);
  if (onlyKnown) return { execution, weighed };
  const reason = thanksTo([...edited, ...without], second.reason);
  return { execution: guarded, weighed: { ...second, reason, advice: undefined } };
}

/** A test may go when its name stood in a file whose change was allowed. */
async function removalsAllowed({ lab: { store, recorder }, guard }: Rigs): Promise<Scales["mayRemove"]> {
  const texts: string[] = [];
  for (const path of guard.liftedTests) {
    texts.push(`${path}\n${new TextDecoder().decode(await store.readFile(recorder.run.base.tree, path))}`);
  }
  return (test) => texts.some((text) => !test || text.includes(leafName(test)));
}

function weaknesses({ guard }: Rigs, check: Check, baseline: Baseline, report: TestReport | undefined): string[] {
  const risks: string[] = [];
  if (baseline.trouble) risks.push(`it could not run on the base, so no test was compared. ${baseline.trouble}`);
  const added =
    compareTests(baseline.report?.cases ?? [], report?.cases ?? []).added.length > 0 ||
    ranTests(report) > ranTests(baseline.report);
  if (baseline.passed && !check.failsBefore && !check.testFirst) {
    risks.push(
      added
        ? "it passes on the untouched base too. Only tests that came with the work bear on the change, and fails_before would show whether they can fail."
        : "it passes on the untouched base too, so it proves nothing about the change.",
    );
  }
  if (report && !check.isolated && baseline.canaryFiles.length === 0) {
    risks.push("no canary could be planted in its tests, so a forged result would go unseen.");
  }
  if (report && guard.partlyWritable) risks.push("there are too many test files to make them read-only while it runs.");
  return risks;
}

function baselineLine({ passed, report, cached, exitCode }: Baseline): string[] {
  if (exitCode === null) return [];
  const tests = report && countsShown(report);
  const counts = tests ? ` (${tests.passed} passed, ${tests.failed} failed)` : "";
  return [
    `On the base it ${passed ? "passed" : "failed"}${counts}${cached ? ", in an earlier run with the same inputs" : ""}.`,
  ];
}

async function recordOf(
  { lab: { journal, vault } }: Rigs,
  { outcome, report, files }: Execution,
): Promise<Pick<Evidence, "outcome" | "tests" | "cases" | "artifacts">> {
  const cases = report?.cases ?? [];
  const whole =
    cases.length > MAX_CASES_SHOWN ? [{ path: "tests.json", bytes: Buffer.from(JSON.stringify(cases)) }] : [];
  const artifacts = [];
  for (const { path, bytes } of [...files, ...whole]) {
    artifacts.push(await saveArtifact(journal.blobs, path, vault.redactor.redactBytes(bytes)));
  }
  const rank = ({ status }: TestCase): number => ["failed", "skipped", "passed"].indexOf(status);
  return {
    outcome,
    tests: report && countsShown(report),
    cases: cases.toSorted((a, b) => rank(a) - rank(b)).slice(0, MAX_CASES_SHOWN),
    artifacts,
  };
}

/** The runner's own count, which for tape is of assertions. */
export function countsShown({ cases, tests }: TestReport): TestCounts {
  if (!cases.some(({ assertions }) => assertions)) return tests;
  const total = (status: keyof TestCounts): number =>
    cases.reduce((sum, test) => sum + (test.assertions?.[status] ?? Number(test.status === status)), 0);
  return { passed: total("passed"), failed: total("failed"), skipped: total("skipped") };
}
