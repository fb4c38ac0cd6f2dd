import { hasAgent } from "@/server/run/outside";
import type { Verdict } from "@/server/run/records";
import { totalOf, type Family } from "./family";

const MAX_NAMES = 40;

/** What a finished run really used of its harness, beside its measures. It is stored, so add only optional fields. */
export interface HarnessUsage {
  verdict: Verdict;
  /** By a person. */
  accepted: boolean;
  /** By the autonomy dial. */
  autoAccepted?: true | undefined;
  hasAgent: boolean;
  unsandboxed: boolean;
  attempts: number;
  /** Calls by tool. */
  tools: [string, number][];
  refusedCalls: number;
  effects: number;
  confirmedEffects: number;
  children: number;
  instructionFiles: number;
  skills: string[];
  recalledMemories: number;
  compactions: number;
  notes: number;
  checkpoints: number;
  hasPlan: boolean;
  checks: number;
  rulings: number;
  failureClasses: [string, number][];
  fellBack: boolean;
  events: number;
}

export function usageOf({ root: { run }, own }: Family): HarnessUsage {
  const sent = run.effects.filter(({ sends }) => sends > 0);
  const runs = own.map((activity) => activity.run);
  const most = (valueOf: (each: typeof run) => number): number => Math.max(...runs.map(valueOf));
  return {
    verdict: run.outcomes.at(-1)?.verdict ?? "stopped",
    accepted: run.review?.decision === "accepted" && !run.review.dial,
    autoAccepted: run.review?.dial && true,
    hasAgent: hasAgent(run),
    unsandboxed: run.unsandboxed,
    attempts: run.attempt,
    tools: countsOf(own.flatMap(({ calls }) => calls)),
    refusedCalls: totalOf(own, ({ refusedCalls }) => refusedCalls),
    effects: sent.length,
    confirmedEffects: sent.filter(({ state }) => state === "verified").length,
    children: run.family.children.length,
    instructionFiles: most(({ knowledge }) => knowledge.survey.instructions.length + knowledge.nested.length),
    skills: [...new Set(runs.flatMap(({ knowledge }) => knowledge.used.map(({ skill }) => skill.name)))],
    recalledMemories: most(({ briefing }) => briefing.memories.length),
    compactions: totalOf(own, ({ compactions }) => compactions),
    notes: run.memories.length - (run.fork?.memories.length ?? 0),
    checkpoints: run.checkpoints.length,
    hasPlan: run.plan !== null,
    checks: totalOf(run.verifications, ({ checks }) => checks.length),
    rulings: totalOf(run.verifications, ({ rulings }) => rulings.length),
    failureClasses: countsOf(own.flatMap(({ failureClasses }) => failureClasses)),
    fellBack: run.recovery.fallbackFrom !== undefined,
    events: totalOf(runs, ({ head }) => head.seq),
  };
}

function countsOf(names: string[]): [string, number][] {
  return mergedCounts(names.map((name) => [name, 1]));
}

/** The commonest first. An agent can make up names, so only so many are kept. */
export function mergedCounts(counts: [string, number][]): [string, number][] {
  const merged = new Map<string, number>();
  for (const [name, count] of counts) merged.set(name, (merged.get(name) ?? 0) + count);
  return [...merged].toSorted((a, b) => b[1] - a[1]).slice(0, MAX_NAMES);
}
