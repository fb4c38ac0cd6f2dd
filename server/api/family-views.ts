import type { Prisma, Run } from "@/server/database/generated/client";
import type { RunStatus } from "@/server/run/summary";
import type { Context } from "./trpc";

/** A parent holds no worker while its children work, so their statuses say more than its own. */
export async function withFamilyStatus<Row extends Run>({ journal }: Context, rows: Row[]): Promise<Row[]> {
  const ids = rows.filter(({ status }) => status === "queued").map(({ id }) => id);
  if (ids.length === 0) return rows;
  const open = await journal.database.prisma.run.findMany({
    where: { status: { not: "finished" }, OR: [{ parentId: { in: ids } }, { rootId: { in: ids } }] },
    select: { parentId: true, rootId: true, status: true },
  });
  return rows.map((row) => {
    const theirs = open.filter(({ parentId, rootId }) => parentId === row.id || rootId === row.id);
    const status = TELLING.find((each) => theirs.some((child) => child.status === each));
    return status && row.status === "queued" ? { ...row, status } : row;
  });
}

/** The first that any child has is its parent's. */
const TELLING: RunStatus[] = ["waiting", "running", "paused"];

/** The runs that people started and whose status, as `withFamilyStatus` gives it, is this one. */
export async function havingStatus(context: Context, status: RunStatus | undefined): Promise<Prisma.RunWhereInput> {
  if (status === undefined || status === "finished") return { status };
  const { run } = context.journal.database.prisma;
  const { organisationId } = context.caller;
  const open = await run.findMany({
    where: { organisationId, rootId: { not: null }, status: { not: "finished" } },
    select: { rootId: true },
  });
  const where = { id: { in: open.flatMap(({ rootId }) => rootId ?? []) } };
  const parents = await withFamilyStatus(context, await run.findMany({ where }));
  const ids = (fits: boolean): string[] =>
    parents.filter((row) => (row.status === status) === fits).map(({ id }) => id);
  return { OR: [{ status, id: { notIn: ids(false) } }, { id: { in: ids(true) } }] };
}
