import type { Margin, MetricCheck } from "@/server/contract/kinds/metric";
import { endingOf, succeeded } from "@/server/run/stops";
import type { CommandOutcome } from "@/server/run/values";
import type { DeclaredContext, Finding } from "./context";
import { fromFaults, quoted } from "./findings";
import { runForOutput } from "./printed";

const MAX_PRINTED_BYTES = 1024 * 1024;
/** A unit may follow, but no more digits: `1,234` and `1 234` are never read as 1. */
const LEADING_NUMBER = /^[-+]?(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?(?=$|[a-z%]+(?:\s|$)|\s+[^\s\d])/i;

type Measurement = { outcome: CommandOutcome } & ({ value: number } | { problem: string });

export async function checkMetric(check: MetricCheck, context: DeclaredContext): Promise<Finding> {
  const { min = -Infinity, max = Infinity, maxIncrease, maxDecrease } = check;
  const result = await measure(check, context, "result");
  const { outcome } = result;
  if ("problem" in result) {
    return { status: succeeded(outcome) ? "no_evidence" : "failed", reason: `It ${result.problem}.`, outcome };
  }
  const { value } = result;
  const faults: string[] = [];
  if (value < min) faults.push(`It is ${value}, and must be at least ${min}.`);
  if (value > max) faults.push(`It is ${value}, and may be at most ${max}.`);
  if (faults.length > 0 || !(maxIncrease ?? maxDecrease))
    return { ...fromFaults(faults, [`It is ${value}.`]), outcome };

  const base = await measure(check, context, "base");
  if ("problem" in base) {
    return { status: "no_evidence", reason: `On the base it ${base.problem}.`, outcome: base.outcome };
  }
  const moved = ({ amount, percent }: Margin, sign: number): number =>
    Number((base.value + sign * (percent ? (Math.abs(base.value) * amount) / 100 : amount)).toPrecision(15));
  const both = `It is ${value}, against ${base.value} on the base`;
  if (maxIncrease && value > moved(maxIncrease, 1))
    faults.push(`${both}, and may be at most ${moved(maxIncrease, 1)}.`);
  if (maxDecrease && value < moved(maxDecrease, -1))
    faults.push(`${both}, and must be at least ${moved(maxDecrease, -1)}.`);
  return { ...fromFaults(faults, [`${both}.`]), outcome };
}

async function measure(
  { run }: MetricCheck,
  { withCopy, signal }: DeclaredContext,
  side: "base" | "result",
): Promise<Measurement> {
  const { outcome, stdout } = await withCopy(side, (copy) =>
    copy.inSandbox((session) => runForOutput(session, { script: run, limitBytes: MAX_PRINTED_BYTES, signal })),
  );
  if (!succeeded(outcome)) return { outcome, problem: endingOf(outcome) };
  if (stdout === undefined) return { outcome, problem: "printed over 1 MiB" };
  const line = stdout.trimEnd().split("\n").at(-1)?.trim() ?? "";
  const value = Number(LEADING_NUMBER.exec(line)?.[0]);
  if (Number.isFinite(value)) return { outcome, value };
  return {
    outcome,
    problem: line ? `ended with ${quoted(line)}, which does not start with a plain number` : "printed nothing",
  };
}
