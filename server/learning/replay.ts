import { setImmediate } from "node:timers/promises";
import { boundText } from "@/server/base/bounded-text";
import { OUTCOMES } from "@/server/contract/rules";
import type { Args } from "@/server/contract/tools";
import type { RuledRun } from "@/server/policy/call";
import { pathHold, ruleOn, ruleOnChanges } from "@/server/policy/rule";
import { LEVELS, type Decision, type PolicyLayer } from "@/server/run/rights";
import type { Past, PastCall } from "./past-calls";

const MAX_CHANGES_LISTED = 200;
export const REPLAY_TIME_LIMIT_MS = 20_000;
const ARGUMENT_BYTES = 1000;
const PAUSE_AFTER_MS = 20;
/** The gateway's own holds, which no rule lifts. */
const FIXED_HOLDS = ["ask_human", "rollback", "repeat of an unconfirmed effect"];

export interface ChangedCall extends Pick<PastCall, "runId" | "runName" | "seq" | "at"> {
  tool: string;
  /** Long values are cut. */
  args: Args;
  before: Decision;
  after: Decision;
  answer: { decision: "approved" | "edited" | "denied" | "expired"; by: string | null; reason: string | null } | null;
}

export interface Replay {
  totals: { runs: number; calls: number; changed: number; stricter: number; looser: number; deniedNowAllowed: number };
  changes: ChangedCall[];
  /** Some runs or calls were left out, for a limit on their number or on time. */
  partial: boolean;
}

/** Gives a run the rules that are to be tried. */
export type Draft = (past: PastCall) => RuledRun;

export function withLayer(run: RuledRun, layer: PolicyLayer): RuledRun {
  const policy = [...run.policy.filter(({ level }) => level !== layer.level), layer];
  return { ...run, policy: policy.toSorted((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level)) };
}

/** Rules on each past call again, in the state that its run really had. */
export async function replay(
  past: Past,
  draft: Draft,
  deadline = performance.now() + REPLAY_TIME_LIMIT_MS,
): Promise<Replay> {
  const totals = { runs: past.runs, calls: 0, changed: 0, stricter: 0, looser: 0, deniedNowAllowed: 0 };
  const changes: ChangedCall[] = [];
  for await (const each of paced(past.calls, deadline)) {
    totals.calls++;
    const { runId, runName, seq, at, call, decision: before } = each;
    const after = ruleAgain(draft(each), each);
    if (after.outcome === before.outcome) continue;
    const answer = answerTo(each);
    totals.changed++;
    totals[strictness(after) > strictness(before) ? "stricter" : "looser"]++;
    if (after.outcome === "allow" && answer?.decision === "denied") totals.deniedNowAllowed++;
    if (changes.length < MAX_CHANGES_LISTED) {
      changes.push({ runId, runName, seq, at, tool: call.tool, args: shortened(call.args), before, after, answer });
    }
  }
  return { totals, changes, partial: past.partial || totals.calls < past.calls.length };
}

/** The items until the deadline, with pauses in which the server answers others. */
export async function* paced<Item>(items: Item[], deadline: number): AsyncGenerator<Item> {
  let pausedAt = performance.now();
  for (const item of items) {
    if (performance.now() > deadline) return;
    if (performance.now() - pausedAt > PAUSE_AFTER_MS) pausedAt = await setImmediate().then(() => performance.now());
    yield item;
  }
}

export function ruleAgain(run: RuledRun, { call, decision, changed }: PastCall): Decision {
  const ruled = ruleOn(run, call);
  if (ruled.outcome === "deny") return ruled;
  if (FIXED_HOLDS.includes(decision.rule)) return decision;
  const held = [...(changed ?? [])].flatMap(([path, unseen]) => {
    const hold = pathHold(run, path);
    return hold === "end" || (hold === "each" && unseen) ? [path] : [];
  });
  const onChanges = held.length > 0 ? ruleOnChanges(run, held) : ruled;
  return onChanges.outcome === "allow" ? ruled : onChanges;
}

export function answerTo({ approval }: PastCall): ChangedCall["answer"] {
  const answer = approval?.answer;
  if (!answer) return approval?.expired ? { decision: "expired", by: null, reason: null } : null;
  const decision = answer.decision === "deny" ? "denied" : answer.args ? "edited" : "approved";
  return { decision, by: answer.by.name, reason: answer.reason ?? null };
}

function strictness({ outcome }: Decision): number {
  return OUTCOMES.indexOf(outcome);
}

function shortened(args: Args): Args {
  const short = (value: unknown): unknown => {
    const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
    return text.length > ARGUMENT_BYTES ? boundText(text, ARGUMENT_BYTES) : value;
  };
  return Object.fromEntries(Object.entries(args).map(([name, value]) => [name, short(value)]));
}
