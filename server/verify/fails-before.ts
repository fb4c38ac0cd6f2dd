import type { Check } from "@/server/contract/contract";
import { listed } from "@/server/receipt/not-verified";
import { succeeded } from "@/server/run/stops";
import { CannotRun } from "./cannot-run";
import { execute } from "./execute";
import { compareTests } from "./reports/compare";
import type { TestReport } from "./reports/report";
import { buildsBefore, type Rig, type Rigs } from "./rig";
import type { Baseline, Weighed } from "./weigh";

type Before = Pick<Baseline, "passed" | "report">;

/** Looks for a named test that is red on the base, with the work's tests laid over it, and green in `now`. */
export async function proveFailsBefore(
  rigs: Rigs,
  check: Check,
  baseline: Baseline,
  now: TestReport | undefined,
): Promise<Weighed> {
  const before =
    rigs.guard.touchedTests.length === 0 || check.isolated
      ? baseline
      : await withTestsOf(rigs, rigs.base, check, rigs.lab.recorder.run.tree, rigs.guard.touchedTests);
  const cases = before.report?.cases ?? [];
  const fixed = compareTests(cases, now?.cases ?? []).fixed.filter(({ wholeFile }) => !wholeFile);
  if (fixed.length > 0) {
    return {
      status: "passed",
      findings: [`Red without the change and green with it: ${listed(fixed.map(({ name }) => name))}.`],
    };
  }

  const red = cases.filter(({ status }) => status === "failed");
  if (before.passed || (red.length > 0 && !red.some(({ wholeFile }) => wholeFile))) {
    return {
      status: "failed",
      reason: "fails_before: no test fails without the change and passes with it. Add one that does.",
    };
  }
  const risk =
    red.length > 0
      ? "without the change its tests only fail to load, so no named test was seen to go from red to green."
      : "it fails without the change, perhaps only to load: its output names no test that went from red to green.";
  return { status: "passed", risks: [risk] };
}

/** Runs a check on one side, with the test files at `paths` as `tree` has them. */
export async function withTestsOf(
  { lab, guard }: Rigs,
  rig: Rig,
  check: Check,
  tree: string,
  paths: string[],
): Promise<Before> {
  try {
    return await rig.withCopy(check.name, async (place) => {
      await lab.store.restore(tree, place.workspace, paths);
      // A build may be what turns the new tests into something that runs.
      for (const build of buildsBefore(lab, check.name)) await execute(lab, guard, build, place);
      const { outcome, report } = await execute(lab, guard, check, place);
      return { passed: succeeded(outcome) && !report?.tests.failed, report };
    });
  } catch (error) {
    if (error instanceof CannotRun) return { passed: false };
    throw error;
  }
}
