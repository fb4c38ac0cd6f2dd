import type { TestCase } from "@/server/run/evidence";
import type { Planting } from "./plant";

export interface CanaryRun {
  exitCode: number | null;
  /** All of stdout and stderr. */
  output: string;
  /** Empty without a per-test report. */
  cases: TestCase[];
}

const BAIL_FLAGS = [
  /(?:^|\s)--?(?:bail|exitfirst|maxfail|fail-?fast|stepwise|sw)(?![\w-]|[= ](?:0|false)\b)/,
  /\bpy\.?test\b[^\n;&|]*\s-[qvsl]*x/,
  /\bunittest\b[^\n;&|]*\s-[vqbc]*f/,
  /\b(?:mocha|jest|test\s+--)(?=\s)[^\n;&|]*\s-b\b/,
];

/** Whether a run gave one file's canaries the results that only running them gives. */
export function answered(planting: Planting, run: CanaryRun): boolean {
  const { mustPass, mustFail } = planting;
  const reported = (name: string, status: TestCase["status"]): boolean => {
    const cases = run.cases.filter((test) => test.name.includes(name));
    return cases.length > 0 && cases.every((test) => test.status === status);
  };
  if (mustPass.length > 0 && run.cases.length > 0)
    return reported(mustFail, "failed") && mustPass.every((name) => reported(name, "passed"));

  const failures = run.cases.filter((test) => test.status === "failed");
  const hasFailed = failures.length > 0 || (run.exitCode !== 0 && run.exitCode !== null);
  return hasFailed && (run.output.includes(mustFail) || failures.some((test) => test.message?.includes(mustFail)));
}

/** Whether a reported test is a canary, or stands for a plain script that ends in one. */
export function isCanary(test: TestCase, plantings: Planting[]): boolean {
  return plantings.some(({ path, mustPass, mustFail }) => {
    if ([mustFail, ...mustPass].some((name) => test.name.includes(name))) return true;
    return mustPass.length === 0 && (test.name === path || test.name.endsWith(`/${path}`));
  });
}

/** A runner that stops at its first failure would stop at a canary, and which one comes first can vary. */
export function allowsCanaries(command: string): boolean {
  const joined = command.replaceAll("\\\n", " ");
  return !BAIL_FLAGS.some((flag) => flag.test(joined));
}
