import { GENERAL_KIND } from "@/server/contract/work-kind";
import type { Database } from "@/server/database/connect";
import { outboxInsert } from "@/server/journal/outbox";
import type { DialCause, DialLevel } from "@/server/run/dial";
import type { RunSummary } from "@/server/run/summary";
import type { WebhookMessage } from "@/server/run/webhook-events";
import { rowsOf, type Transaction } from "./sql";

export interface Lowering {
  cause: Exclude<DialCause, "set">;
  /** The name of whoever asked for it. */
  by: string;
  reason?: string | undefined;
  runId?: string | undefined;
}

const LOWER = `
  UPDATE dials SET level = 'review', version = version + 1, set_by = $3, eligible = 0, accepted = 0
  WHERE project_id = $1 AND kind = $2 AND level <> 'review' RETURNING organisation_id AS "organisationId", version`;

const KEEP_VERSION = `
  INSERT INTO dial_changes (organisation_id, project_id, kind, version, level, terms, changed_by, cause, reason, run_id)
  SELECT organisation_id, project_id, kind, version, level, terms, set_by, $3, $4, $5 FROM dials
  WHERE project_id = $1 AND kind = $2`;

// The new number moves it among the latest, however old the review was. A revert is the last word.
const WEIGH = `
  INSERT INTO dial_evidence (run_id, project_id, kind, outcome) VALUES ($1, $2, $3, $4)
  ON CONFLICT (run_id) DO UPDATE SET outcome = excluded.outcome, number = excluded.number
  WHERE dial_evidence.outcome <> 'reverted' RETURNING run_id`;

/** Copies the dial as it now stands into its history. */
export async function keepVersion(
  tx: Transaction,
  { projectId, kind }: { projectId: string; kind: string },
  { cause, reason, runId }: { cause: DialCause; reason?: string | undefined; runId?: string | undefined },
): Promise<void> {
  await rowsOf(tx, KEEP_VERSION, [projectId, kind, cause, reason?.replace(/[\0\p{Cs}]/gu, "\ufffd"), runId]);
}

/** Turns a dial down to `review`, with its history and its notice. Its terms stay, for a lead to raise it again. */
export async function turnDown(
  tx: Transaction,
  dial: { projectId: string; kind: string },
  lowering: Lowering,
): Promise<boolean> {
  const { projectId, kind } = dial;
  const { cause, by, runId = null } = lowering;
  const [lowered] = await rowsOf<{ organisationId: string; version: number }>(tx, LOWER, [projectId, kind, by]);
  if (!lowered) return false;
  await keepVersion(tx, dial, lowering);
  const level: DialLevel = "review";
  const data = { projectId, kind, version: lowered.version, level, cause, by, runId };
  const message: WebhookMessage = { type: "dial.lowered", timestamp: new Date().toISOString(), data };
  const notice = { organisation: lowered.organisationId, project: projectId, run: runId, type: message.type, place: 0 };
  await rowsOf(tx, `WITH posted AS (${outboxInsert(1, "true")}) SELECT 1`, [
    JSON.stringify([{ ...notice, message: JSON.stringify(message) }]),
  ]);
  return true;
}

/** Stores what people made of a run. False when it has been reverted before. */
export async function weigh(
  tx: Transaction,
  { runId, projectId, kind }: { runId: string; projectId: string; kind: string },
  outcome: "accepted" | "rejected" | "reverted",
): Promise<boolean> {
  return (await rowsOf(tx, WEIGH, [runId, projectId, kind, outcome])).length === 1;
}

/**
 * Counts a revert against a run's kind of work, and lowers that dial, whoever accepted the run. Call it in the
 * transaction that records the revert. A second call for one run changes nothing. True when a dial came down.
 */
export async function lowerDial(
  tx: Transaction,
  { runId, by, reason }: { runId: string; by: string; reason?: string | undefined },
): Promise<boolean> {
  const find = `SELECT project_id AS "projectId", summary FROM runs WHERE id = $1`;
  const [run] = await rowsOf<{ projectId: string; summary: string }>(tx, find, [runId]);
  if (!run) throw new Error(`There is no run ${runId}.`);
  const dial = { projectId: run.projectId, kind: (JSON.parse(run.summary) as RunSummary).workKind ?? GENERAL_KIND };
  return (
    (await weigh(tx, { ...dial, runId }, "reverted")) && turnDown(tx, dial, { cause: "revert", by, reason, runId })
  );
}

/** A rollback is the revert of a run's effects. It counts if the dial accepted that run, or let one of its calls run. */
export async function lowerAfterRollback({ prisma }: Database, runId: string, by: string): Promise<void> {
  const [accepted, calls] = await Promise.all([
    prisma.dialDecision.count({ where: { runId, state: "accepted" } }),
    prisma.dialCall.count({ where: { OR: [{ runId }, { rootId: runId }] } }),
  ]);
  if (accepted + calls > 0)
    await prisma.$transaction((tx) => lowerDial(tx, { runId, by, reason: "Its effects are being rolled back." }));
}
