import { junitOf, type JunitCase } from "@/server/receipt/junit";
import type { CaseResult, EvalView, TrialView } from "./read";

/** One test for each trial, or for each case of a proof. A fault of the infrastructure is an error, and no failure. */
export function evalJunit(view: EvalView): string {
  const suites =
    view.purpose === "proof"
      ? [[view.suite, view.cases.map(proofOf)] as const]
      : view.variants.map(({ label }, place) => {
          const name = view.variants.length > 1 ? `${view.suite}: ${label}` : view.suite;
          return [name, view.cases.flatMap((each) => trialsOf(each, place))] as const;
        });
  return junitOf(view.suite, new Map(suites));
}

function trialsOf({ name, runs }: CaseResult, place: number): JunitCase[] {
  const own = runs.filter(({ variant }) => variant === place);
  return own.map((trial, index) => ({
    name: own.length > 1 ? `${name} (trial ${index + 1})` : name,
    status: statusOf(trial),
    message: [trial.detail ?? `It is ${trial.state}.`, trial.runId].filter(Boolean).join("\n"),
    seconds: trial.activeMs / 1000,
  }));
}

function proofOf(result: CaseResult): JunitCase {
  if (result.proved) return { name: result.name, status: "passed" };
  const odd = result.runs.map(statusOf).find((status) => status === "error" || status === "skipped");
  return { name: result.name, status: odd ?? "failed", message: result.problem };
}

function statusOf({ state }: TrialView): JunitCase["status"] {
  if (state === "passed" || state === "failed") return state;
  return state === "fault" ? "error" : "skipped";
}
