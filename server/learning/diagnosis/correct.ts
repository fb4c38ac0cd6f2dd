import { BelayError } from "@/server/base/errors";
import { audit } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import type { Run, RunDiagnosis } from "@/server/database/generated/client";
import { CAUSE_WORDS, type Cause, type Diagnosis } from "@/server/run/diagnosis";
import { diagnosisOf } from "./diagnose";
import { columnsOf, credited, standingIn } from "./labels";
import { normalise } from "./signature";
import { lockDiagnosis, queueParent } from "./store";

export interface Correction {
  cause: Cause;
  /** Becomes the summary. */
  reason: string;
  /** Default: the one that stands, so that runs which failed alike and are corrected alike stay together. */
  signature?: string | undefined;
  /** The events that show it. Default: those that are cited now. */
  events?: number[] | undefined;
  by: string;
}

export function noDiagnosis(runId: string): BelayError {
  return new BelayError("conflict", `${runId} has no diagnosis. "belay diagnose ${runId}" says why.`);
}

/** Puts a person's label before the others. With no `correction`, it takes that away again. */
export function correct(database: Database, run: Run, correction: Correction | undefined): Promise<RunDiagnosis> {
  const runId = run.id;
  const unknown = correction?.events?.find((seq) => seq > run.headSeq);
  if (unknown !== undefined)
    throw new BelayError("bad_input", `${runId} has the events 1 to ${run.headSeq}, and no event ${unknown}.`);
  if (correction?.signature !== undefined && normalise(correction.signature) === "")
    throw new BelayError("bad_input", "signature: must have a word.");
  return database.prisma.$transaction(async (tx) => {
    const row = await lockDiagnosis(tx, runId);
    if (!row) throw noDiagnosis(runId);
    const byPerson = correction ? JSON.stringify(corrected(standingIn(row), correction)) : null;
    const saved = await tx.runDiagnosis.update({ where: { runId }, data: columnsOf({ ...row, byPerson }) });
    await queueParent(tx, runId);
    await audit(database, tx, { target: runId, from: row.cause, to: saved.cause });
    return saved;
  });
}

function corrected(before: Diagnosis, { cause, reason, signature, events, by }: Correction): Diagnosis {
  const why = `${by} named this event as evidence of: ${CAUSE_WORDS[cause].toLowerCase()}.`;
  // The diagnosis now bears a person's name, and these words are still a model's.
  const kept = before.citations.map((each) => ({ ...each, why: credited(each.why, before) }));
  const citations = events?.length ? events.map((seq) => ({ seq, why })) : kept;
  const found = { ...before, cause, signature: signature ?? before.signature, summary: reason, citations };
  return diagnosisOf(found, { kind: "person", name: by });
}
