import { cannotFail } from "@/server/contract/cannot-fail";
import type { Check } from "@/server/contract/contract";
import { counted } from "@/server/receipt/figures";
import type { CheckResult } from "@/server/run/evidence";
import { endingOf, succeeded } from "@/server/run/stops";
import type { CommandOutcome } from "@/server/run/values";
import type { SandboxSession } from "@/server/sandbox/sandbox";
import { TapReader, type TestReport } from "./tap";

const OUTPUT_BYTES = 64_000;

export async function runCheck(check: Check, session: SandboxSession, signal: AbortSignal): Promise<CheckResult> {
  const tap = check.report === "tap" ? new TapReader() : undefined;
  const outcome = await session.spawn({
    script: check.run,
    strict: true,
    timeoutMs: check.timeoutMs,
    outputLimit: OUTPUT_BYTES,
    onStdout: tap && ((chunk) => tap.write(chunk)),
    signal,
  });
  signal.throwIfAborted();
  const report = tap?.end();
  const { name, stage, run } = check;
  return {
    name,
    stage,
    run,
    ...weigh(check, outcome, report),
    outcome,
    tests: report?.tests,
  };
}

/** A pass needs the exit code and the report to agree, and something to have been tested. */
function weigh(check: Check, outcome: CommandOutcome, report?: TestReport): Pick<CheckResult, "status" | "reason"> {
  if (report?.tests.failed && !outcome.timedOut) {
    return { status: "failed", reason: `${counted(report.tests.failed, "test")} failed.` };
  }
  if (!succeeded(outcome)) return { status: "failed", reason: `It ${endingOf(outcome)}.` };
  if (report?.fault) return { status: "no_evidence", reason: `Its TAP report ${report.fault}.` };
  if (report?.tests.passed === 0) {
    const cause = report.tests.skipped > 0 ? "Every test was skipped." : "It printed no TAP test on stdout.";
    return { status: "no_evidence", reason: cause };
  }
  if (cannotFail(check))
    return { status: "no_evidence", reason: "Its command cannot fail, so passing proves nothing." };
  return { status: "passed" };
}
