import { BelayError } from "@/server/base/errors";
import type { Run } from "@/server/database/generated/client";
import { refuseChild } from "@/server/journal/family";
import { runAsOf } from "@/server/journal/history";
import type { Journal } from "@/server/journal/journal";
import { refusePruned } from "@/server/journal/pruned";
import type { Settings } from "@/server/machine/settings";
import type { Actor, ChangeRequest } from "@/server/run/records";
import type { RunState } from "@/server/run/state";
import type { RunSummary } from "@/server/run/summary";
import { openRunSecrets } from "@/server/secrets/run-secrets";
import { Parent } from "./fork-parent";
import { startRun } from "./start";

export interface ForkRequest {
  author: Actor;
  /** An event of the parent. The default is its last. */
  at?: number | undefined;
  contractText?: string | undefined;
  directory?: string | undefined;
  model?: string | undefined;
  /** By default, the parent's version. */
  harness?: string | number | undefined;
  secrets?: Record<string, string> | undefined;
  /** Makes the fork a follow-up. */
  review?: ChangeRequest;
  /** In place of the parent's own, such as its work on top of a later base. */
  instead?: Partial<Pick<RunState, "base" | "checkpoints" | "tree" | "reds" | "verifications" | "untrustedTools">>;
  idempotencyKey?: string;
}

/** Starts a run from another's files, notes and evidence as of one event. All else is as for any new run. */
export async function forkRun(settings: Settings, journal: Journal, row: Run, request: ForkRequest): Promise<string> {
  const { author } = request;
  const { organisationId, projectId } = row;
  if (row.workflow !== null || (JSON.parse(row.summary) as RunSummary).stage) {
    const fix = "Run the workflow again, or accept its result and start a contract from that branch.";
    throw new BelayError("conflict", `${row.id} is a workflow or a part of one, so it cannot be forked. ${fix}`);
  }
  refuseChild(row, "forked");
  if (row.evalId !== null) {
    throw new BelayError("conflict", `${row.id} is a trial of an eval, so it cannot be forked. Run its case again.`);
  }
  if (row.rollbackOf !== null) {
    throw new BelayError(
      "conflict",
      `${row.id} is a rollback, and has no files to go on from. Fork ${row.rollbackOf}.`,
    );
  }
  refusePruned(row, "it cannot be forked");
  const { database } = journal;
  const run = { ...(await runAsOf(journal, row, request.at ?? row.headSeq)), ...request.instead };
  const { text } = await database.prisma.contractVersion.findUniqueOrThrow({ where: { id: row.contractVersionId } });
  const given = await openRunSecrets({ settings, database, projectId }, row.id);
  // They were the operator's to give, so nobody else may spend them.
  const isOperator = author.kind === "operator";
  const directory = request.directory ?? row.directory ?? undefined;
  const parent = new Parent(settings, journal, {
    run,
    parentDirectory: row.directory ?? undefined,
    directory,
    model: request.model,
    review: request.review,
    keptSecrets: isOperator ? new Map() : given,
  });
  return startRun(settings, journal, {
    organisationId,
    projectId,
    author,
    contractText: request.contractText ?? text,
    directory,
    secrets: { ...(isOperator && Object.fromEntries(given)), ...request.secrets },
    idempotencyKey: request.idempotencyKey,
    parent,
    origin: run.origin,
    harness: request.harness ?? run.harnessVersion?.number ?? 0,
  });
}
