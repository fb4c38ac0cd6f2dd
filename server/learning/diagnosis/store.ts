import type { Labeller, Prisma, RunDiagnosis } from "@/server/database/generated/client";
import type { Journal } from "@/server/journal/journal";
import { pagesOfEvents } from "@/server/journal/read";
import { crashPoint } from "@/server/machine/crash-points";
import { failureOf, type Diagnosis, type Scope, type Trait } from "@/server/run/diagnosis";
import type { JournalEvent } from "@/server/run/events";
import { hasAgent, outsideNameOf } from "@/server/run/outside";
import type { RunState } from "@/server/run/state";
import { blamedPart, diagnoseTrace } from "./diagnose";
import { columnsOf, standingIn } from "./labels";
import { plain } from "./signature";
import { traceOf, type Trace } from "./trace";

/** With the run, the key of an advisory lock. */
const LOCK_CLASS = 27;
const TRAIT_CHARACTERS = 200;
const BEARING: JournalEvent["type"][] = [
  "run.finished",
  "review.recorded",
  "review.audited",
  "sentence.ruled",
  "attempt.taken",
];

export async function readTrace(journal: Journal, runId: string): Promise<Trace> {
  const pages: JournalEvent[][] = [];
  for await (const page of pagesOfEvents(journal, runId)) pages.push(page);
  return traceOf(pages.flat());
}

/** Every change of a run's diagnosis holds this until it commits, and is given the row as it then is. */
export async function lockDiagnosis(tx: Prisma.TransactionClient, runId: string): Promise<RunDiagnosis | null> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(${LOCK_CLASS}::int, hashtext(${runId}))`;
  return tx.runDiagnosis.findFirst({ where: { runId } });
}

/** Brings a run's stored diagnosis up to date, if it is queued, and gives it. Any number may do this at once. */
export async function takeIn(journal: Journal, runId: string): Promise<RunDiagnosis | null> {
  const { prisma } = journal.database;
  const queued = await prisma.diagnosisIntake.findFirst({ where: { runId } });
  if (!queued) return prisma.runDiagnosis.findFirst({ where: { runId } });
  const trace = await readTrace(journal, runId);
  const part = blamedPart(trace);
  if (part) await takeIn(journal, part.runId);
  crashPoint("diagnosis.before_store");
  return prisma.$transaction(async (tx) => {
    const known = await lockDiagnosis(tx, runId);
    // A run that has changed since it was read keeps its place, and someone else may have taken it in.
    const { count } = await tx.diagnosisIntake.deleteMany({ where: { runId, headSeq: { lte: trace.run.head.seq } } });
    if (count === 0) return known;
    const ofPart = part && (await tx.runDiagnosis.findFirst({ where: { runId: part.runId } }));
    const diagnosis = diagnoseTrace(trace, ofPart ? standingIn(ofPart) : undefined);
    if (diagnosis) return store(tx, trace, diagnosis, known);
    await tx.runDiagnosis.deleteMany({ where: { runId } });
    return null;
  });
}

async function store(
  tx: Prisma.TransactionClient,
  trace: Trace,
  diagnosis: Diagnosis,
  known: RunDiagnosis | null,
): Promise<RunDiagnosis> {
  const { run } = trace;
  const { runId, organisationId, projectId } = run;
  const at = new Date(run.finished!.at);
  const basis = trace.events.findLast(
    (event) => BEARING.includes(event.type) || (event.type === "delivery.moved" && event.move.kind === "reverted"),
  )!;
  // A model has not seen what came since. A person's word stands until the run is reopened.
  const isSameBasis = known?.basisSeq === basis.seq;
  const byModel = isSameBasis ? known.byModel : null;
  const byPerson = known?.at.getTime() === at.getTime() ? known.byPerson : null;
  const labeller = isSameBasis || byPerson ? null : await tx.labeller.findFirst({ where: { projectId } });
  const isDue =
    labeller !== null && Date.parse(basis.at) >= labeller.since.getTime() && wants(labeller, run, diagnosis);
  if (isDue) await tx.$executeRaw`SELECT pg_notify('belay_labels', ${runId})`;
  const data = {
    failure: failureOf(run)!,
    at,
    basisSeq: basis.seq,
    ...columnsOf({ byRules: JSON.stringify(diagnosis), byModel, byPerson }),
    ...(!isSameBasis && { labelDueAt: isDue ? new Date(basis.at) : null, labelTries: 0, labelNote: null }),
  };
  if (known) return tx.runDiagnosis.update({ where: { runId }, data });
  const { number } = await tx.run.findFirstOrThrow({ where: { id: runId }, select: { number: true } });
  const facts = { scope: scopeOf(run), startedAt: new Date(run.createdAt), traits: JSON.stringify(traitsOf(run)) };
  return tx.runDiagnosis.create({ data: { runId, number, organisationId, projectId, ...facts, ...data } });
}

/** An eval has many trials and a budget of its own, so none is labelled unasked. */
function wants({ labels }: Labeller, run: RunState, { cause }: Diagnosis): boolean {
  if (run.trial || !hasAgent(run) || run.contest || cause === "infrastructure") return false;
  return labels === "all" || (labels === "thin" && cause === "too_thin");
}

function scopeOf({ trial, parent, attested }: RunState): Scope {
  if (parent || attested?.forDelivery) return "part";
  return trial ? "trial" : "work";
}

function traitsOf(run: RunState): Trait[] {
  const agent = outsideNameOf(run) ?? run.model?.id;
  const traits: Trait[] = [
    { kind: "contract", name: run.name },
    ...(agent ? [{ kind: "agent", name: `${agent}${run.model?.scripted ? " (scripted)" : ""}` } as const] : []),
    { kind: "harness", name: run.harnessVersion ? `version ${run.harnessVersion.number}` : "built-in" },
  ];
  return traits.map(({ kind, name }) => ({ kind, name: plain(name, TRAIT_CHARACTERS) }));
}

/** A workflow or a `best_of` repeats the diagnosis of a part, so it is read again when that changes. */
export async function queueParent(tx: Prisma.TransactionClient, runId: string): Promise<void> {
  await tx.$executeRaw`
    INSERT INTO diagnosis_intake (run_id, project_id, head_seq, due_at)
    SELECT above.id, above.project_id, above.head_seq, date_trunc('milliseconds', now())
    FROM runs AS part JOIN runs AS above ON above.id IN (part.parent_id, part.root_id)
    WHERE part.id = ${runId} AND may_need_diagnosis(above)
    ON CONFLICT DO NOTHING`;
}
