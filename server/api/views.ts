import { noSuchRun } from "@/server/auth/scope";
import { awaitsDial } from "@/server/automation/autonomy/queue";
import { BelayError } from "@/server/base/errors";
import type { Approval, Run } from "@/server/database/generated/client";
import { requestIn, statusOf } from "@/server/journal/approvals";
import { courseOf } from "@/server/journal/control";
import { openChildRows } from "@/server/journal/family";
import { readRun } from "@/server/journal/read";
import { receiptOf, type Receipt } from "@/server/receipt/receipt";
import type { ApprovalStatus } from "@/server/run/approvals";
import type { HoldMark } from "@/server/run/holds";
import type { ApprovalAnswer, ApprovalRequest, Review, Verdict } from "@/server/run/records";
import type { MetCap } from "@/server/run/spend";
import type { RunStatus, RunSummary } from "@/server/run/summary";
import { candidatesOf, type CandidateView } from "./candidate-views";
import { unknownEffectsOf, type EffectListItem } from "./effect-views";
import type { Context } from "./trpc";
import { workflowFactsOf, type WorkflowFacts } from "./workflow-views";

/** What `runs.get` returns, and `belay run --json` prints. */
export interface RunView extends WorkflowFacts {
  runId: string;
  status: RunStatus;
  verdict: Verdict | null;
  stopReason: string | null;
  pendingApprovals: ApprovalRequest[];
  /** Effects that wait for a person to say what became of them. Absent when there are none. */
  unknownEffects?: EffectListItem[];
  /** The cap of its project at which the run waits. Absent when it waits at none. */
  cap?: MetCap;
  /** The pause of many runs, or the stop switch, that has paused it. Absent when there is none. */
  hold?: HoldMark;
  /** Its children that have not finished. What they wait for is above, with its own. Absent when there are none. */
  children?: { runId: string; status: RunStatus }[];
  /** The autonomy dial is about to look at it. Absent otherwise. */
  awaitsDial?: true;
  /** For `best_of`. The rest of the view is about the winner. */
  candidates?: CandidateView[];
  receipt: Receipt | null;
}

export interface RunListItem extends RunSummary {
  id: string;
  runId: string;
  status: RunStatus;
  verdict: Verdict | null;
  review: Review["decision"] | null;
  createdAt: string;
}

export interface ApprovalListItem extends ApprovalRequest {
  runId: string;
  run: Pick<RunSummary, "name" | "objective" | "model" | "scripted">;
  status: ApprovalStatus;
  requestedAt: string;
  answeredAt: string | null;
  answer: ApprovalAnswer | null;
}

/** Every procedure finds its run here, so that another organisation's run looks like none at all. */
export async function findRun({ journal, caller }: Context, id: string): Promise<Run> {
  const run = await journal.database.prisma.run.findFirst({ where: { id, organisationId: caller.organisationId } });
  if (!run) throw noSuchRun(id);
  return run;
}

export async function findFinishedRun(context: Context, id: string): Promise<Run> {
  const run = await findRun(context, id);
  if (run.status === "finished") return run;
  throw new BelayError(
    "conflict",
    `${id} is ${run.status} and has no receipt yet. "belay resume ${id}" goes on with it.`,
  );
}

export async function runView(context: Context, id: string): Promise<RunView> {
  const { journal } = context;
  const row = await findRun(context, id);
  const { status, verdict, stopReason, cap, hold } = runListItem(row);
  const unknownEffects = await unknownEffectsOf(journal, row);
  const unknown = unknownEffects.length > 0 && { unknownEffects };
  if (status === "finished") {
    // After the row, so that a review which the dial has just made is either awaited or read.
    const isOpen = verdict === "verified" && row.review === null;
    const isAwaited = isOpen && (await awaitsDial(journal.database, id));
    const latest = isOpen && !isAwaited ? await findRun(context, id) : row;
    return {
      ...(isAwaited && { awaitsDial: true }),
      runId: id,
      status,
      verdict,
      stopReason,
      pendingApprovals: [],
      ...unknown,
      ...(await candidatesOf(context, row)),
      ...(await workflowFactsOf(context, row)),
      receipt: receiptOf(await readRun(journal, latest.review === null ? row : latest)),
    };
  }
  const { approvals, signals } = await journal.database.prisma.run.findUniqueOrThrow({
    where: { id },
    select: { approvals: { where: { status: "pending" }, orderBy: { number: "asc" } }, signals: { take: 1 } },
  });
  const pending = approvals.filter((approval) => statusOf(approval) === "pending");
  // An answer may arrive just as the run begins to wait, and then the run is about to go on.
  const movedOn = async (): Promise<boolean> => (await findRun(context, id)).headSeq !== row.headSeq;
  const capEnded = cap !== undefined && Date.parse(cap.until) <= Date.now();
  const nothingHolds = unknown || cap ? capEnded || (await movedOn()) : approvals.length === 0;
  const answered = signals.length > 0 || pending.length < approvals.length || nothingHolds;
  const isWoken =
    status === "paused" && !["paused", "pausing", "held"].includes(await courseOf(journal.database.prisma, id));
  const ofWorkflow = await workflowFactsOf(context, row);
  const waitsAtAction = ofWorkflow.waitsFor && status === "queued" && signals.length === 0 && row.dueAt === null;
  return withChildren(context, row, {
    runId: id,
    status: isWoken || (status === "waiting" && answered) ? "queued" : waitsAtAction ? "waiting" : status,
    verdict,
    stopReason,
    pendingApprovals: pending.map(requestIn),
    ...unknown,
    ...(cap && status === "waiting" && !answered && { cap }),
    ...(hold && status === "paused" && !isWoken && { hold }),
    ...(await candidatesOf(context, row)),
    ...ofWorkflow,
    receipt: null,
  });
}

/** A parent waits for a person once none of its children can go on without one. */
async function withChildren(context: Context, row: Run, own: RunView): Promise<RunView> {
  const rows = await openChildRows(context.journal, row.id);
  if (rows.length === 0) return own;
  const views = await Promise.all(rows.map(({ id }) => runView(context, id)));
  const children = views.filter(({ status }) => status !== "finished");
  const has = (status: RunStatus): boolean => views.some((child) => child.status === status);
  const now = await findRun(context, row.id);
  const isAtRest =
    now.headSeq === row.headSeq && (now.dueAt === null || now.dueAt > new Date()) && now.leaseHolder === null;
  const isHeld = isAtRest && !has("running") && !has("queued") && !has("finished");
  const theirs = isHeld ? (has("waiting") ? "waiting" : "paused") : "running";
  const unknownEffects = [own, ...children].flatMap((view) => view.unknownEffects ?? []);
  const cap = children.find((child) => child.cap)?.cap;
  const hold = own.hold ?? children.find((child) => child.hold)?.hold;
  return {
    ...own,
    status: own.status === "paused" && isHeld ? "paused" : theirs,
    pendingApprovals: [own, ...children].flatMap((view) => view.pendingApprovals),
    ...(unknownEffects.length > 0 && { unknownEffects }),
    ...(cap && isHeld && { cap }),
    ...(hold && isHeld && { hold }),
    children: children.map(({ runId, status }) => ({ runId, status })),
  };
}

export function runListItem(row: Run): RunListItem {
  return {
    id: row.id,
    runId: row.id,
    status: row.status as RunStatus,
    verdict: row.verdict as Verdict | null,
    review: row.review as RunListItem["review"],
    createdAt: row.createdAt.toISOString(),
    ...(JSON.parse(row.summary) as RunSummary),
  };
}

export function approvalListItem(row: Approval & { run: Run }): ApprovalListItem {
  const { name, objective, model, scripted } = runListItem(row.run);
  return {
    ...requestIn(row),
    runId: row.runId,
    run: { name, objective, model, scripted },
    status: statusOf(row),
    requestedAt: row.requestedAt.toISOString(),
    answeredAt: row.answeredAt?.toISOString() ?? null,
    answer: row.answer === null ? null : (JSON.parse(row.answer) as ApprovalAnswer),
  };
}
