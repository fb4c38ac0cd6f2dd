import type { Check } from "@/server/contract/contract";
import type { DeclaredCheck } from "@/server/contract/declared";
import { describeRung, ladderOf, type Rung } from "@/server/contract/ladder";
import { setupFailure, succeeded } from "@/server/run/stops";
import type { TriedCheck, TriedStatus, Tryout } from "@/server/run/tryout";
import { calibrateCanaries } from "./canary-run";
import { CannotRun } from "./cannot-run";
import { countsShown, ranToItsEnd } from "./command-check";
import { runDeclaredCheck } from "./declared-check";
import { guardOf } from "./guard";
import type { Lab } from "./lab";
import { isNamed } from "./reports/compare";
import { Rig, type Rigs } from "./rig";
import { runOn } from "./run-on";
import { ranTests, weigh, type Baseline, type Weighed } from "./weigh";

const MAX_FAILING_TESTS = 200;
/** The shell's own exit codes. */
const NOT_STARTED: Record<number, string> = {
  126: "A program that it calls may not be executed.",
  127: "A program that it calls was not found.",
};

type Seen = Pick<TriedCheck, "status" | "reason"> &
  Partial<Pick<TriedCheck, "output" | "findings" | "tests" | "failingTests">>;

/** Runs set-up and then every check on the base, whichever fail. Once `lab.signal` aborts, the rest is `not_run`. */
export async function tryChecks(lab: Lab): Promise<Pick<Tryout, "setup" | "checks">> {
  const guard = await guardOf(lab, []);
  const base = new Rig(lab, guard, "base");
  const rigs: Rigs = { lab, guard, base, delivered: base, guarded: base };
  const setup = await trySetup(rigs);
  const checks: TriedCheck[] = [];
  for (const rung of ladderOf(lab.recorder.run.contract)) {
    const startedAt = Date.now();
    const seen: Seen =
      setup?.succeeded === false ? { status: "not_run", reason: "Set-up did not succeed." } : await tryRung(rigs, rung);
    checks.push({
      name: rung.check.name,
      stage: rung.check.stage,
      run: describeRung(rung),
      output: "",
      findings: [],
      failingTests: [],
      ...seen,
      meaning: meaningOf(rung, seen),
      durationMs: Date.now() - startedAt,
    });
  }
  return { setup, checks };
}

async function trySetup({ lab, base }: Rigs): Promise<Tryout["setup"]> {
  try {
    const outcome = await base.setUp();
    if (!outcome) return null;
    return succeeded(outcome)
      ? { succeeded: true, outcome }
      : { succeeded: false, reason: `On the base, ${setupFailure(outcome)}.`, outcome };
  } catch (error) {
    if (lab.signal.aborted) return { succeeded: false, reason: "The time ran out." };
    throw error;
  }
}

async function tryRung(rigs: Rigs, rung: Rung): Promise<Seen> {
  try {
    rigs.lab.signal.throwIfAborted();
    return await (rung.kind === "command" ? tryCommand(rigs, rung.check) : tryDeclared(rigs, rung.check));
  } catch (error) {
    if (rigs.lab.signal.aborted) return { status: "not_run", reason: "The time ran out." };
    if (!(error instanceof CannotRun)) throw error;
    return { status: "cannot_run", reason: error.message, output: error.outcome?.output ?? "" };
  }
}

async function tryCommand(rigs: Rigs, check: Check): Promise<Seen> {
  const { outcome, report, remarks } = await runOn(rigs, rigs.base, check);
  const { output, exitCode } = outcome;
  const notStarted = exitCode === null || ranTests(report) > 0 ? undefined : NOT_STARTED[exitCode];
  if (notStarted) return { status: "cannot_run", reason: notStarted, output };

  // The base stands on both sides of the scales, as it would for work that changed nothing.
  const weighWith = (canaryFiles: string[]): Weighed => {
    const baseline: Baseline = { passed: succeeded(outcome), exitCode, report, canaryFiles };
    return weigh({ check, baseline, mayRemove: () => false }, outcome, report);
  };
  let weighed = weighWith([]);
  // Canaries cost a second run, and matter here only for test files that name no test.
  if (weighed.status === "no_evidence" && report?.tests.passed)
    weighed = weighWith(await calibrateCanaries(rigs, check));
  const findings = [...(weighed.risks ?? []), ...remarks];
  if (weighed.status === "passed" && !succeeded(outcome)) weighed = await ranToItsEnd(rigs, check);

  const failed = report?.cases.filter(({ status }) => status === "failed") ?? [];
  const unknown = failed.filter((test) => !test.wholeFile && !check.knownFailures.some((name) => isNamed(test, name)));
  const files = failed.filter(({ wholeFile }) => wholeFile).slice(0, MAX_FAILING_TESTS);
  return {
    status: statusOf(weighed),
    reason: weighed.reason,
    output,
    findings: [...findings, ...files.map(({ name }) => `${name} fails as a whole, which known_failures cannot allow.`)],
    tests: report && countsShown(report),
    failingTests: [...new Set(unknown.map(({ name }) => name))].slice(0, MAX_FAILING_TESTS),
  };
}

async function tryDeclared(rigs: Rigs, check: DeclaredCheck): Promise<Seen> {
  // No effect is on its way to an outside service, so there is nothing to wait for.
  const once = "withinMs" in check && check.target === "outside" ? { ...check, withinMs: 0 } : check;
  const finding = await runDeclaredCheck(rigs, once);
  const { reason, outcome, findings = [] } = finding;
  return { status: statusOf(finding), reason, output: outcome?.output ?? "", findings };
}

function statusOf({ status }: Pick<Weighed, "status">): TriedStatus {
  return status === "flaky" ? "no_evidence" : status;
}

function meaningOf(rung: Rung, { status, failingTests = [] }: Seen): string {
  switch (status) {
    case "passed":
      return rung.kind === "command" && rung.check.failsBefore
        ? "It has fails_before, so the work must bring a test that fails without the change."
        : "It passes already. It guards against breaking something, and proves nothing about the change.";
    case "failed":
      return failingTests.length > 0
        ? "The work must make these tests pass. List those that are not its job under known_failures."
        : "The work must make it pass. If that is not its job, correct the check or remove it.";
    case "no_evidence":
      return "As it stands, a run would not count it, and would end unverified.";
    case "cannot_run":
      return "Unless the work is to supply what it lacks, correct the check or workspace.setup.";
    case "not_run":
      return "Nothing is known about it yet.";
  }
}
