import { sha256 } from "@/server/base/digest";
import { agentKindOf, type AgentKind } from "@/server/contract/agent";
import { contestClauses } from "@/server/contract/candidate-clauses";
import { contractFor } from "@/server/contract/candidates";
import { describeClauses } from "@/server/contract/clauses";
import type { Clause } from "@/server/contract/contract";
import type { ParameterValues } from "@/server/contract/parameters";
import type { ApprovalStatus } from "@/server/run/approvals";
import type { CanaryMark } from "@/server/run/canary";
import { turnsUsed } from "@/server/run/children";
import type { AuditDecision } from "@/server/run/dial";
import type { Effect } from "@/server/run/effects";
import type { CheckResult, Ruling, TestCounts } from "@/server/run/evidence";
import { ownEffects } from "@/server/run/handover";
import type { Origin } from "@/server/run/origin";
import { outsideNameOf } from "@/server/run/outside";
import type { ModelUse } from "@/server/run/proxy-state";
import type { Review, Stop, Verdict } from "@/server/run/records";
import type { Cost, RunState } from "@/server/run/state";
import type { Trial } from "@/server/run/trial";
import type { Base, Change } from "@/server/run/values";
import { standingVerification, unsupportedClaims, verdictRulings } from "@/server/run/verdict";
import { approvalSentencesOf, type ApprovalSentence } from "./approval-sentences";
import { contestRisks, familyRecordOf, subagentGaps, type FamilyRecord } from "./children";
import { controlRecordOf, type ControlRecord } from "./control";
import { receiptDeliveryOf, type ReceiptDelivery } from "./deliveries";
import { notUndone, outsideRisks, unconfirmedEffects } from "./effects";
import { notVerifiedOf } from "./not-verified";
import { planGaps, planRecordOf, type PlanRecord } from "./plan";
import { proxyRisks } from "./proxy";
import { recoveryFactsOf, recoveryRisks, type RecoveryFacts } from "./recovery";
import { risksOf } from "./risks";
import { workflowRecordOf, type ReceiptStage } from "./workflow";

export interface ReceiptApproval {
  id: string;
  tool: string;
  /** The arguments that were answered, with the reviewer's edits. */
  args: Record<string, unknown>;
  rule: string;
  decision: Exclude<ApprovalStatus, "pending">;
  by: string | null;
  reason: string | null;
}

export interface ReceiptEffect extends Pick<Effect, "id" | "tool" | "args" | "state"> {
  /** More than 1 when it was sent again with the same key. */
  sends: number;
  detail: string | null;
  /** Null when a rule allowed it. */
  approvedBy: string | null;
  /** The person who said what became of it. Null when the service did. */
  settledBy: string | null;
}

/** What a person made of a result that the dial accepted. */
export interface ReceiptAudit {
  decision: AuditDecision;
  by: string;
  at: string;
  reason: string | null;
}

export interface Receipt extends RecoveryFacts, ControlRecord, FamilyRecord {
  runId: string;
  name: string;
  objective: string;
  /** Present when the contract declares some. */
  parameters?: ParameterValues;
  /** Present when a trigger started the run. */
  origin?: Origin;
  verdict: Verdict;
  stop: Stop | null;
  changed: Change[];
  verified: { name: string; run: string; tests?: TestCounts }[];
  /** Rulings on sentences, by a model or a person. They are opinions, and stand apart from `verified`. */
  judged: Ruling[];
  notVerified: { name: string; reason: string }[];
  /** Each check that ran on these files, with its tests. `evidence` is the SHA-256 of its whole result as JSON. */
  checks: (Omit<CheckResult, "outcome"> & { evidence: string })[];
  /** The agent's own account. Nothing checks it. */
  decisions: { text: string; reason: string | null }[];
  plan?: PlanRecord;
  /** Present for a workflow. */
  stages?: ReceiptStage[];
  risks: { text: string }[];
  approvals: ReceiptApproval[];
  /** Sentences of `approval_required`, for the person who accepts the result. */
  approvalRequired: ApprovalSentence[];
  /** Those that were sent. */
  effects: ReceiptEffect[];
  /** They come after the finish, so like the review they are not signed. */
  deliveries?: ReceiptDelivery[];
  /** Times that the agent said "done" and verification then refuted it. */
  unsupportedClaims: number;
  attempts: number;
  turns: number;
  activeMs: number;
  cost: Cost;
  /** Present when an outside agent asked a model through Belay: its part of `cost`, by model. */
  models?: ModelUse[];
  clauses: Clause[];
  contract: { version: number; digest: string };
  /** The saved policies that last held for the run. */
  policy: { level: string; version: number }[];
  author: string;
  /** Null for attested work and rollbacks. */
  model: { id: string; scripted: boolean } | null;
  /** Present for an outside agent. */
  agent?: { kind: AgentKind; name: string };
  attested: { ref: string; commit: string | null; forDelivery?: string } | null;
  /** Present for a rollback: the run whose effects it undoes. */
  rollbackOf?: string;
  /** Present for a trial of an eval, which takes no review. */
  trial?: Trial;
  harness: string;
  /** Absent for Belay's own harness. The digest covers every file of the version. */
  harnessVersion?: { number: number; digest: string };
  /** Present when a canary drew the run's version. */
  canary?: CanaryMark;
  sandbox: { driver: string | null; isolated: boolean };
  base: Omit<Base, "packs" | "added" | "notes">;
  resultTree: string;
  /** The finish, or the last ruling or settled effect after it. Its hash covers every event before it. */
  journalHead: { seq: number; hash: string };
  /** The `journalHead` of the receipt that this one replaces. */
  supersedes: { seq: number; hash: string } | null;
  finishedAt: string;
  review: (Omit<Review, "by"> & { by: string; at: string; audit?: ReceiptAudit }) | null;
}

/** The account of a finished run, or null while it goes on. */
export function receiptOf(run: RunState): Receipt | null {
  const { finished, review, audit, contract, attested } = run;
  const [outcome, earlier] = [...run.superseded, ...run.outcomes].toReversed();
  if (!finished || !outcome) return null;
  const verification = standingVerification(run);
  const { packs: _packs, added: _added, notes: _notes, ...base } = run.base;
  const agent = outsideNameOf(run);
  return {
    runId: run.runId,
    name: run.name,
    objective: contract.objective,
    ...(run.parameters && { parameters: run.parameters }),
    ...(run.origin && { origin: run.origin }),
    verdict: outcome.verdict,
    stop: outcome.stop,
    changed: finished.changes,
    verified: (verification?.checks ?? [])
      .filter(({ status }) => status === "passed")
      .map(({ name, run: command, tests }) => ({ name, run: command, ...(tests && { tests }) })),
    judged: verdictRulings(verification),
    notVerified: run.rollback
      ? notUndone(run)
      : [...(subagentGaps(run) ?? notVerifiedOf(run, finished.changes)), ...unconfirmedEffects(run), ...planGaps(run)],
    checks: (verification?.checks ?? []).map((result) => {
      const { outcome: _output, ...shown } = result;
      return { ...shown, evidence: sha256(JSON.stringify(result)) };
    }),
    decisions: run.memories
      .filter(({ kind }) => kind === "decision")
      .map(({ text, reason }) => ({ text, reason: reason ?? null })),
    risks: [
      ...recoveryRisks(run),
      ...risksOf(run, finished.changes),
      ...outsideRisks(run),
      ...contestRisks(run),
      ...proxyRisks(run),
    ].map((text) => ({ text })),
    approvals: run.approvals.map(({ request, answer, expired }) => ({
      id: request.id,
      tool: request.tool,
      args: answer?.args ?? request.args,
      rule: request.rule,
      decision: answer ? (answer.decision === "approve" ? "approved" : "denied") : expired ? "expired" : "withdrawn",
      by: answer?.by.name ?? null,
      reason: answer?.reason ?? null,
    })),
    approvalRequired: approvalSentencesOf(run),
    effects: ownEffects(run)
      .filter(({ sends }) => sends > 0)
      .map(({ id, tool, args, state, sends, detail, approvedBy, settledBy }) => ({
        id,
        tool,
        args,
        state,
        sends,
        detail: detail ?? null,
        approvedBy: approvedBy?.name ?? null,
        settledBy: settledBy?.name ?? null,
      })),
    ...(run.deliveries.length > 0 && { deliveries: run.deliveries.map(receiptDeliveryOf) }),
    unsupportedClaims: unsupportedClaims(run),
    attempts: run.attempt,
    turns: turnsUsed(run),
    activeMs: run.activeMs,
    cost: run.cost,
    ...(run.proxy.models.length > 0 && { models: run.proxy.models }),
    clauses: clausesOf(run).filter(({ section }) =>
      run.rollback ? section === "tools" || section === "policy" : section !== "agent" || agent !== undefined,
    ),
    contract: { version: run.contractVersion, digest: run.contractDigest },
    policy: run.policy.map(({ level, version }) => ({ level, version })),
    author: run.author.name,
    model: run.model && { id: run.model.id, scripted: run.model.scripted },
    ...(agent && { agent: { kind: agentKindOf(contract.agent), name: agent } }),
    attested: attested
      ? {
          ref: attested.ref,
          commit: attested.commit,
          ...(attested.forDelivery && { forDelivery: attested.forDelivery }),
        }
      : null,
    ...(run.rollback && { rollbackOf: run.rollback.of }),
    ...(run.trial && { trial: run.trial }),
    ...recoveryFactsOf(run),
    ...controlRecordOf(run),
    ...familyRecordOf(run),
    ...planRecordOf(run),
    ...workflowRecordOf(run),
    harness: run.harness,
    ...(run.harnessVersion && {
      harnessVersion: { number: run.harnessVersion.number, digest: run.harnessVersion.digest },
    }),
    ...(run.canary && { canary: run.canary }),
    sandbox: { driver: run.sandboxDriver, isolated: !run.unsandboxed },
    base,
    resultTree: finished.tree,
    journalHead: { seq: outcome.head.seq, hash: outcome.head.hash },
    supersedes: earlier ? { seq: earlier.head.seq, hash: earlier.head.hash } : null,
    finishedAt: finished.at,
    review: review && {
      ...(review.followUp && { followUp: review.followUp, comments: review.comments }),
      decision: review.decision,
      by: review.by.name,
      at: review.at,
      reason: review.reason,
      approved: review.approved,
      ...(review.via && { via: review.via }),
      delivery: review.delivery,
      ...(review.activeMs !== undefined && { activeMs: review.activeMs }),
      ...(review.dial && { dial: review.dial }),
      ...(audit && {
        audit: { decision: audit.decision, by: audit.by.name, at: audit.at, reason: audit.reason ?? null },
      }),
    },
  };
}

/** Of `best_of`, a receipt shows what held the winner. Attested work has no candidates, whatever its contract says. */
function clausesOf({ contract, contest }: RunState): Clause[] {
  if (!contest) return describeClauses({ ...contract, bestOf: undefined });
  return [...describeClauses(contractFor(contract, contract)), ...contestClauses(contract)];
}
