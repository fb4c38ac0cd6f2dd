import { MINUTE_MS } from "@/server/base/durations";
import type { Budget } from "@/server/contract/contract";
import { childOf, openChildren, turnsUsed } from "./children";
import { remainingUsd } from "./fold-spend";
import { approvalOf, isPending, type OpenCall, type RunState } from "./state";
import { remainingMs } from "./stops";

export const MAX_SUBAGENTS_AT_ONCE = 8;
export const MAX_SUBAGENTS = 100;

/** The calls, from the first open one on, whose subagents work side by side. */
function batchOf(run: RunState): OpenCall[] {
  const { readOnly, atOnce = MAX_SUBAGENTS_AT_ONCE } = run.harnessVersion?.subagents ?? {};
  const isReadOnly = ({ name, args, childId }: OpenCall): boolean =>
    childId === undefined
      ? name === "delegate" && (readOnly || (args as { read_only?: unknown } | null)?.read_only === true)
      : childOf(run, childId)?.readOnly === true;
  const end = run.openCalls.findIndex((call) => !isReadOnly(call));
  const size = countsCalls(run) ? 1 : Math.min(end === -1 ? Infinity : end, atOnce);
  return run.openCalls.slice(0, Math.max(1, size));
}

/** Subagents that work side by side cannot see each other's calls, so under a rule that counts them they take turns. */
function countsCalls({ policy, contract }: RunState): boolean {
  const rules = [...policy.flatMap((layer) => layer.rules), ...contract.policy];
  return rules.some(({ when = "" }) => /\bcount\b/.test(when));
}

/** The call whose subagent can join those that are at work. */
export function nextInBatch(run: RunState): OpenCall | undefined {
  const call = batchOf(run).find(({ childId }) => childId === undefined);
  const approval = call && approvalOf(run, call);
  return approval && isPending(approval) ? undefined : call;
}

/**
 * A subagent's budget: a share of the turns and the money that are left, which by default go in equal parts to the
 * subagents of a batch and their parent. Undefined when the parent would have no turn left to read the summary.
 */
export function shareOf(run: RunState, asked: number | undefined): Budget | undefined {
  const { budget } = run.contract;
  const share = asked ?? defaultShare(run);
  const siblings = openChildren(run);
  const promised = (name: "turns" | "usd"): number =>
    siblings.reduce((sum, sibling) => sum + (sibling.budget[name] ?? 0), 0);
  const [turnsLeft, usdLeft] = [budget.turns - turnsUsed(run), remainingUsd(run)];
  const turns = Math.min(Math.max(1, Math.floor(turnsLeft * share)), turnsLeft - promised("turns") - 1);
  const usd = budget.usd === undefined ? undefined : roundedDown(Math.min(usdLeft * share, usdLeft - promised("usd")));
  if (turns < 1 || (usd !== undefined && usd <= 0)) return undefined;
  const minutes = roundedDown(remainingMs(run) / MINUTE_MS);
  return { attempts: 1, turns, minutes, usd, deletedFiles: budget.deletedFiles };
}

/** A lone subagent may play on in its parent's replay file. Stopped halfway, it would leave its turns to the parent. */
function defaultShare(run: RunState): number {
  const { length } = batchOf(run);
  return length === 1 && run.model?.scripted ? 1 : 1 / (length + 1);
}

/** So that shares read well and never add up to more than the whole. */
function roundedDown(amount: number): number {
  return Math.floor(amount * 10_000) / 10_000;
}
