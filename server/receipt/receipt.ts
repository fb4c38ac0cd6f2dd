import { describeClauses } from "@/server/contract/clauses";
import type { Clause } from "@/server/contract/contract";
import type { Review, Stop, TestCounts, Verdict } from "@/server/run/records";
import type { Cost, RunState } from "@/server/run/state";
import type { Base, Change } from "@/server/run/values";
import { standingVerification } from "@/server/run/verdict";
import { notVerifiedOf } from "./not-verified";
import { risksOf } from "./risks";

export interface ReceiptApproval {
  id: string;
  tool: string;
  /** The arguments that were answered, with the reviewer's edits. */
  args: Record<string, unknown>;
  rule: string;
  decision: "approved" | "denied" | "unanswered";
  by: string | null;
  reason: string | null;
}

export interface Receipt {
  runId: string;
  name: string;
  objective: string;
  verdict: Verdict;
  stop: Stop | null;
  changed: Change[];
  verified: { name: string; run: string; tests?: TestCounts }[];
  notVerified: { name: string; reason: string }[];
  /** The agent's own account. Nothing checks it. */
  decisions: { text: string; reason: string | null }[];
  risks: { text: string }[];
  approvals: ReceiptApproval[];
  /** Sentences of `approval_required`, for the person who accepts the result. */
  approvalRequired: { text: string }[];
  effects: { tool: string; state: string }[];
  attempts: number;
  turns: number;
  activeMs: number;
  cost: Cost;
  clauses: Clause[];
  contract: { version: number; digest: string };
  model: { id: string; scripted: boolean };
  sandbox: { driver: string | null; isolated: boolean };
  base: Omit<Base, "packs" | "notes">;
  resultTree: string;
  /** The event that finished the run, whose hash covers every event before it. */
  journalHead: { seq: number; hash: string };
  finishedAt: string;
  review: (Omit<Review, "by"> & { by: string; at: string }) | null;
}

/** The account of a finished run, or null while it goes on. */
export function receiptOf(run: RunState): Receipt | null {
  const { finished, review, contract } = run;
  if (!finished) return null;
  const { packs: _packs, notes: _notes, ...base } = run.base;
  return {
    runId: run.runId,
    name: run.name,
    objective: contract.objective,
    verdict: finished.verdict,
    stop: finished.stop,
    changed: finished.changes,
    verified: (standingVerification(run)?.checks ?? [])
      .filter(({ status }) => status === "passed")
      .map(({ name, run: command, tests }) => ({ name, run: command, ...(tests && { tests }) })),
    notVerified: notVerifiedOf(run, finished.changes),
    decisions: run.memories
      .filter(({ kind }) => kind === "decision")
      .map(({ text, reason }) => ({ text, reason: reason ?? null })),
    risks: risksOf(run, finished.changes).map((text) => ({ text })),
    approvals: run.approvals.map(({ request, answer }) => ({
      id: request.id,
      tool: request.tool,
      args: answer?.args ?? request.args,
      rule: request.rule,
      decision: answer ? (answer.decision === "approve" ? "approved" : "denied") : "unanswered",
      by: answer?.by.name ?? null,
      reason: answer?.reason ?? null,
    })),
    approvalRequired: contract.approvalRequired.sentences.map((text) => ({ text })),
    // An effect changes something outside the workspace, and no built-in tool does.
    effects: [],
    attempts: run.attempt,
    turns: run.turn,
    activeMs: run.activeMs,
    cost: run.cost,
    clauses: describeClauses(contract),
    contract: { version: run.contractVersion, digest: run.contractDigest },
    model: { id: run.model.id, scripted: run.model.scripted },
    sandbox: { driver: run.sandboxDriver, isolated: !run.unsandboxed },
    base,
    resultTree: finished.tree,
    journalHead: { seq: finished.seq, hash: finished.hash },
    finishedAt: finished.at,
    review: review && {
      decision: review.decision,
      by: review.by.name,
      at: review.at,
      reason: review.reason,
      delivery: review.delivery,
    },
  };
}
