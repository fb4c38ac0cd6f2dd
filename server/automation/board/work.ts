import type { Database } from "@/server/database/connect";
import type { Approval, Delivery, Prisma, Run, WorkflowAction } from "@/server/database/generated/client";
import { MAX_READ } from "@/server/run/board";
import type { RunSummary } from "@/server/run/summary";

/** Of the children, approvals and actions of the runs that were read, this many each. */
const MAX_RELATED = 2000;
const OPEN_STATUSES = ["queued", "running", "waiting", "paused"];
const OPEN_DELIVERIES = ["waiting", "working", "open", "needs_person"];
/** Upkeep that found nothing to do asks for no review. */
const FOUND_NOTHING = { summary: { contains: '"foundNothing":true' } };
const COLUMNS = {
  id: true,
  number: true,
  status: true,
  verdict: true,
  review: true,
  summary: true,
  createdAt: true,
  prunedAt: true,
  parentId: true,
  rootId: true,
} as const;

export type Row = Omit<Pick<Run, keyof typeof COLUMNS>, "summary"> & { summary: RunSummary };

/** A run that a person or a trigger started, with all that tells where it stands. */
export interface Work {
  run: Row;
  /** Its descendants that have not finished. */
  children: Row[];
  approvals: Approval[];
  actions: WorkflowAction[];
  /** Those of its stages' runs that a delivery waits to see reviewed. */
  offered: string[];
  delivery: Pick<Delivery, "state" | "pullNumber"> | undefined;
}

export interface Scope {
  organisationId: string;
  projectId: string | undefined;
  workflow?: string | undefined;
}

/** All that is open, and the newest `done` of the rest. It reads no journal, and each query has a limit. */
export async function readWork(
  { prisma }: Database,
  { organisationId, projectId, workflow }: Scope,
  done: number,
): Promise<{ work: Work[]; isPartial: boolean }> {
  const newest = { orderBy: { number: "desc" } } as const;
  const runs = async (where: Prisma.RunWhereInput, take: number): Promise<Row[]> =>
    (await prisma.run.findMany({ where: { organisationId, ...where }, select: COLUMNS, take, ...newest })).map(
      (row) => ({
        ...row,
        summary: JSON.parse(row.summary) as RunSummary,
      }),
    );
  const started = { projectId, workflow, parentId: null, evalId: null, forDelivery: null };
  const deliveries = await prisma.delivery.findMany({
    where: { organisationId, projectId, state: { in: OPEN_DELIVERIES } },
    select: { runId: true, state: true, pullNumber: true },
    take: MAX_READ + 1,
    ...newest,
  });
  const [open, unreviewed, delivering, reviewed] = await Promise.all([
    runs({ ...started, status: { in: OPEN_STATUSES } }, MAX_READ + 1),
    runs(
      { ...started, status: "finished", review: null, rollbackOf: null, prunedAt: null, NOT: FOUND_NOTHING },
      MAX_READ + 1,
    ),
    runs({ ...started, id: { in: deliveries.map(({ runId }) => runId) } }, MAX_READ + 1),
    runs({ ...started, status: "finished", review: { not: null } }, done + deliveries.length),
  ]);

  const ids = open.slice(0, MAX_READ).map(({ id }) => id);
  const children = await runs({ rootId: { in: ids }, status: { in: OPEN_STATUSES } }, MAX_RELATED);
  const [approvals, actions, offered] = await Promise.all([
    prisma.approval.findMany({
      where: { runId: { in: [...open, ...children].filter(mayAsk).map(({ id }) => id) }, status: "pending" },
      orderBy: { number: "asc" },
      take: MAX_RELATED,
    }),
    prisma.workflowAction.findMany({ where: { runId: { in: ids }, status: "pending" }, take: MAX_RELATED }),
    runs({ rootId: { in: ids }, offered: true, review: null }, MAX_RELATED),
  ]);

  // A run that moves on between two queries is in both, and the later one knows better.
  const lists = [open, unreviewed, delivering].map((list) => list.slice(0, MAX_READ));
  const found = new Map([...lists.flat(), ...reviewed].map((run) => [run.id, run]));
  const work = [...found.values()].map((run): Work => {
    const own = children.filter(({ rootId }) => rootId === run.id);
    const family = new Set([run, ...own].map(({ id }) => id));
    return {
      run,
      children: own,
      approvals: approvals.filter(({ runId }) => family.has(runId)),
      actions: actions.filter(({ runId }) => runId === run.id),
      offered: offered.filter(({ rootId }) => rootId === run.id).map(({ id }) => id),
      delivery: deliveries.find(({ runId }) => runId === run.id),
    };
  });
  return { work, isPartial: [open, unreviewed, deliveries].some(({ length }) => length > MAX_READ) };
}

/** A workflow may ask at one gate while another of its stages works. */
function mayAsk({ status, summary }: Row): boolean {
  return status === "waiting" || summary.workflow !== undefined;
}
