import { JOB_TOOL } from "./jobs";
import type { CallResult, Stop } from "./records";
import { recoveryOf, type Condition, type FailureClass, type Recovery } from "./recovery";

const LONGEST_CYCLE = 3;
const ROUNDS_TO_WARN = 3;
/** A cycle that sleeps gives the world time to change, so the same answer may come more often. */
const WAITING_ROUNDS_TO_WARN = 20;
const ROUNDS_AFTER_WARNING = 2;

const WAITS = /\bsleep\s+["$\d.]/;
/** Timings and made-up names. Clock times and whole seconds stay, since they are how a job shows that it goes on. */
const NOISE =
  /duration_ms:? [\d.]+|\b\d{1,9}(?:\.\d{1,12})? ?[mµn]s\b|\b\d{1,9}\.\d{1,12} ?(?:s|secs?|seconds)\b|\/tmp\/[\w.-]+(?:\/pytest-\d+)?|\b0x[\da-f]{6,16}\b|Started (?:process |job-)\d+|\(node:\d+\)/g;

/** A finished call. It points at what the state holds anyway, and is compared only with a call like it. */
export interface SeenCall extends Pick<CallResult, "tool" | "status" | "output" | "images"> {
  args: unknown;
  /** The files after it. */
  tree: string;
  turn: number;
  /** How often a person had spoken to the run. */
  heard: number;
  failure?: FailureClass | undefined;
}

/** The end of one conversation's calls. Its size is fixed, so a turn costs the same however long the run is. */
export interface LoopWatch {
  recent: SeenCall[];
  /** For cycles of one, two and three calls: how many calls in a row were the same as one cycle before. */
  streaks: number[];
  warned?: SeenCall | undefined;
}

export const NO_CALLS: LoopWatch = { recent: [], streaks: [0, 0, 0] };

export function watched(watch: LoopWatch, call: SeenCall): LoopWatch {
  return {
    recent: [...watch.recent.slice(1 - LONGEST_CYCLE), call],
    streaks: watch.streaks.map((streak, index) => (isSame(watch.recent.at(-1 - index), call) ? streak + 1 : 0)),
    warned: watch.warned,
  };
}

/** Whether this call earns the warning, or the stop. */
export function loopRecovery(before: LoopWatch, call: SeenCall): Recovery | undefined {
  const { recent, streaks, warned } = watched(before, call);
  for (const [index, streak] of streaks.entries()) {
    if (streak === 0) continue;
    const cycle = recent.slice(-1 - index);
    const spare = 1 + streak / cycle.length - (cycle.some(waits) ? WAITING_ROUNDS_TO_WARN : ROUNDS_TO_WARN);
    if (spare < 0) continue;
    if (!warned || !cycle.some((each) => isSame(warned, each))) return recoveryOf("repeating");
    // The calls of the reply that earned the warning were written before it could be read.
    if (call.turn === warned.turn) return undefined;
    // With none to spare, the agent left the loop that it was warned of, and is back in it.
    return spare === 0 || spare >= ROUNDS_AFTER_WARNING ? recoveryOf("repeating", "stop") : undefined;
  }
  return undefined;
}

export const LOOP_WARNING: string =
  "You are repeating yourself: the same calls gave the same results, and no file changed. Try something else, or finish and say what blocks you. To wait for a job, sleep between looks. If this goes on, the run stops.";

export function loopStop(tool: string): Stop {
  const detail = `The agent went on calling ${tool} with the same result after a warning. Give it what it lacks in the contract, or try another model.`;
  return { reason: "repeating", detail };
}

/** What differs from the failed call that this one tries again. Undefined when it is no retry. */
export function changedSinceFailure({ recent }: LoopWatch, call: SeenCall): Condition[] | undefined {
  const failed = recent.findLast((each) => each.tool === call.tool && (each.failure || !waits(each)));
  if (!failed?.failure || failed.turn === call.turn) return undefined;
  const names = differingArguments(failed.args, call.args);
  // After a command fails, most other commands are no second try at it.
  if (failed.failure === "tool_error" && names.length > 0) return undefined;
  const changed: Condition[] = [];
  if (names.length > 0) changed.push({ condition: "arguments", detail: names.join(", ").slice(0, 200) });
  if (failed.tree !== recent.at(-1)?.tree) changed.push({ condition: "files", detail: "changed since the failure" });
  if (failed.heard !== call.heard) changed.push({ condition: "answer", detail: "from a person" });
  if (recent.slice(recent.indexOf(failed) + 1).some(waits) || (changed.length === 0 && waits(call))) {
    changed.push({ condition: "time", detail: "the agent slept" });
  }
  return changed;
}

function isSame(one: SeenCall | undefined, other: SeenCall): boolean {
  if (one?.tool !== other.tool || one.tree !== other.tree || one.status !== other.status) return false;
  if (one.heard !== other.heard || differingArguments(one.args, other.args).length > 0) return false;
  if (JSON.stringify(one.images) !== JSON.stringify(other.images)) return false;
  return one.output === other.output || one.output.replace(NOISE, "") === other.output.replace(NOISE, "");
}

function differingArguments(one: unknown, other: unknown): string[] {
  if (!isRecord(one) || !isRecord(other)) return JSON.stringify(one) === JSON.stringify(other) ? [] : ["all"];
  const differs = (name: string): boolean =>
    one[name] !== other[name] &&
    (typeof one[name] !== "object" || JSON.stringify(one[name]) !== JSON.stringify(other[name]));
  return [...Object.keys(one), ...Object.keys(other).filter((name) => !Object.hasOwn(one, name))].filter(differs);
}

function waits({ tool, args }: SeenCall): boolean {
  if (tool === JOB_TOOL && isRecord(args)) return Boolean(args.wait_s ?? args.until);
  return tool === "run_command" && isRecord(args) && typeof args.command === "string" && WAITS.test(args.command);
}

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null;
}
