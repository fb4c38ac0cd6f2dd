import { statedWindow, tokensIn } from "@/server/context/budget";
import { waysToCompact, type Way } from "@/server/context/compactions";
import type { Context } from "@/server/context/compile";
import type { Compacted } from "@/server/run/context-events";
import type { RunEvent } from "@/server/run/events";
import { recoveryOf } from "@/server/run/recovery";
import type { RunState } from "@/server/run/state";

/** A request that fits is compacted only if at most this much of it is left. */
const WORTHWHILE = 0.9;

type Overflow = Extract<RunEvent, { type: "model.failed" }>;

/** What the window asks for before this request is sent: nothing, a compaction, or a stop. */
export function keepWithinContext(run: RunState, context: Context): Compacted | Overflow | undefined {
  const { bytes, budget, start } = context;
  if (bytes <= budget.easyBytes) return undefined;
  let least: Way | undefined;
  for (least of waysToCompact(run, start.tools, budget)) {
    const left = least.context.bytes;
    if (left > budget.mostBytes && bytes > budget.mostBytes) continue;
    if (bytes <= budget.mostBytes && left > bytes * WORTHWHILE) return undefined;
    const [fromTokens, toTokens] = [tokensIn(bytes, budget), tokensIn(left, budget)];
    return { type: "context.compacted", compaction: least.compaction, fromTokens, toTokens };
  }
  // A window that was only learnt from a refusal is left to the provider to hold.
  if (budget.window < statedWindow(run)) return undefined;
  const failure = { kind: "too_long", message: whyNothingFits(run, least!.context), retryable: false } as const;
  return { type: "model.failed", failure, recovery: recoveryOf("context_too_long", "stop") };
}

function whyNothingFits({ contract }: RunState, { bytes, budget, start }: Context): string {
  const tokens = (size: number): string => tokensIn(size, budget).toLocaleString("en");
  const { window, replyTokens } = budget;
  const needs = `What is never cut needs about ${tokens(bytes)} tokens (${tokens(start.opening.uncutBytes)} for the contract and policy, ${tokens(start.toolBytes)} for the tools), and a reply ${replyTokens.toLocaleString("en")} more.`;
  return window === contract.agent.contextTokens
    ? `${needs} The contract says "context_tokens: ${window}". Fork the run with a higher value, a shorter contract or fewer tools.`
    : `${needs} The model's window is taken to be ${window.toLocaleString("en")}. Fork the run with a larger model, a shorter contract or fewer tools.`;
}

/** The longest reply that the window has room for, with a margin for the estimate. */
export function replyRoom({ bytes, budget }: Context): number {
  return Math.max(budget.replyTokens, budget.window - tokensIn(bytes * 1.1, budget));
}
