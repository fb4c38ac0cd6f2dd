import { quote } from "@/server/contract/findings";
import type { Args } from "@/server/contract/tools";
import { mayHaveHappened } from "@/server/run/effects";
import type { RuledCall, RunHistory } from "../call";
import { fitsTool } from "../tool-patterns";

/** The `run` of a condition. Its counts and totals include the call that is being ruled on. */
export class RunSoFar {
  readonly untrusted: boolean;
  readonly untrusted_tools: string[];
  readonly #history: RunHistory;
  readonly #call: RuledCall;

  constructor(history: RunHistory, call: RuledCall) {
    this.untrusted = history.untrustedTools.length > 0;
    this.untrusted_tools = history.untrustedTools;
    this.#history = history;
    this.#call = call;
  }

  /** A tool of the harness counts as a command too. */
  count(tools: string): number {
    const scripts = fitsTool("run_command", tools) ? (this.#history.harnessVersion?.tools ?? []) : [];
    return [...Object.entries(this.#history.callCounts), [this.#call.tool, 1] as const]
      .filter(([tool]) => fitsTool(tool, tools) || scripts.some(({ name }) => name === tool))
      .reduce((sum, [, count]) => sum + count, 0);
  }

  /** A negative amount counts as 0, or one could make room for any other. */
  total(tools: string, argument: string): number {
    const sum = [...this.#history.effects.filter(mayHaveHappened), this.#call]
      .filter(({ tool }) => fitsTool(tool, tools))
      .reduce((total, { args }) => total + Math.max(0, numberOf(argumentAt(args, argument))), 0);
    // So that 0.1 and 0.2 do not exceed 0.3.
    return Number(sum.toPrecision(15));
  }
}

function argumentAt(args: Args, dotted: string): unknown {
  return dotted.split(".").reduce((value: unknown, key) => {
    if (typeof value === "object" && value !== null && Object.hasOwn(value, key)) return (value as Args)[key];
    throw new Error(`a call in the total has no argument ${quote(dotted)}`);
  }, args);
}

/** A number, or text that every service reads as the same number. */
export function numberOf(value: unknown): number {
  const isPlain = typeof value === "string" && /^-?(0|[1-9]\d*)(\.\d+)?$/.test(value);
  const number = isPlain || typeof value === "number" || typeof value === "bigint" ? Number(value) : NaN;
  if (Number.isFinite(number)) return number;
  const shown = typeof value === "string" ? quote(value) : "the value";
  throw new Error(`${shown} is not a plain number such as 1200.50`);
}
