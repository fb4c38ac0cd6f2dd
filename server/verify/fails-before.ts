import type { Check } from "@/server/contract/contract";
import { listed } from "@/server/receipt/not-verified";
import { succeeded } from "@/server/run/stops";
import { CannotRun } from "./cannot-run";
import { execute } from "./execute";
import { compareTests } from "./reports/compare";
import type { TestReport } from "./reports/report";
import { buildsBefore, type Rigs } from "./rig";
import type { Baseline, Weighed } from "./weigh";

type Before = Pick<Baseline, "passed" | "report">;

/** Looks for a named test that is red on the base, with the work's tests laid over it, and green in `now`. */
export async function proveFailsBefore(
  rigs: Rigs,
  check: Check,
  baseline: Baseline,
  now: TestReport | undefined,
): Promise<Weighed> {
  const before = rigs.guard.touchedTests.length === 0 || check.isolated ? baseline : await withNewTests(rigs, check);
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

async function withNewTests({ lab, guard, base }: Rigs, check: Check): Promise<Before> {
  try {
    return await base.withCopy(check.name, async (place) => {
      await lab.store.restore(lab.recorder.run.tree, place.workspace, guard.touchedTests);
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
