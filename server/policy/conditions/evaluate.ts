import type { Environment, ParseResult } from "@marcbachmann/cel-js";
import { codeOf, messageOf } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { RuledCall, RunHistory } from "../call";
import { policyEnvironment, variablesOf } from "./environment";

export const TIME_LIMIT_MS = 1000;
const MAX_CACHED = 2000;
/** Whatever can take more than linear time in the agent's text. Other conditions are spared the cost of a timer. */
const MAY_RUN_LONG = /\b(matches|all|exists|exists_one|map|filter|bind|glob|domains|duration|lastIndexOf|in)\b/;

let shared: Environment | undefined;
const compiled = new Map<string, ParseResult>();

export function environment(): Environment {
  return (shared ??= policyEnvironment());
}

/** Whether the condition holds for the call, or why that cannot be said. */
export function evaluate(condition: string, history: RunHistory, call: RuledCall): boolean | { cause: string } {
  try {
    const program = compile(condition);
    const run = (): unknown => program(variablesOf(history, call));
    const value = MAY_RUN_LONG.test(condition) ? withinTimeLimit(run) : run();
    return typeof value === "boolean" ? value : { cause: "it gave neither true nor false" };
  } catch (error) {
    if (codeOf(error) !== "ERR_SCRIPT_EXECUTION_TIMEOUT") return { cause: causeOf(error) };
    // It was stopped at an arbitrary point, and keeps state between runs.
    compiled.delete(condition);
    return { cause: `it took more than ${TIME_LIMIT_MS} ms` };
  }
}

/** The first line of an error. The rest draws the expression. */
export function causeOf(error: unknown): string {
  return oneLine(messageOf(error).slice(0, 1000).split("\n")[0] ?? "", 200).replace(/\.$/, "");
}

function compile(condition: string): ParseResult {
  const known = compiled.get(condition);
  if (known) return known;
  const program = environment().parse(condition);
  const { error } = program.check();
  if (error) throw error;
  if (compiled.size >= MAX_CACHED) compiled.clear();
  compiled.set(condition, program);
  return program;
}

let timed: ((work: () => unknown) => unknown) | undefined;

/** `node:vm` can stop a backtracking regular expression. A page has none, and evaluates only its user's own examples. */
export function withinTimeLimit(work: () => unknown): unknown {
  const vm = globalThis.process?.getBuiltinModule?.("node:vm");
  if (!vm) return work();
  if (!timed) {
    const [script, context] = [new vm.Script("work()"), vm.createContext({})];
    timed = (next) => script.runInContext(Object.assign(context, { work: next }), { timeout: TIME_LIMIT_MS });
  }
  return timed(work);
}
