import type { MemoryStatus } from "@/server/run/memory";
import type { MemoryView } from "@/server/run/memory-view";
import type { Actor, Memory } from "@/server/run/records";
import { rivalsOf } from "./place";
import { tiesOf, type Row } from "./rows";
import type { Shelf } from "./shelf";

const OVERRULES_A_PERSON = "It would replace what a person wrote, accepted or pinned.";

/** Redacted again, as a secret may have been stored after the memory. */
export async function viewsOf({ database: { prisma }, redact }: Shelf, rows: Row[]): Promise<MemoryView[]> {
  const merged = await prisma.memory.groupBy({
    by: ["successorId"],
    where: { successorId: { in: rows.map(({ id }) => id) }, status: "merged" },
    _count: true,
  });
  const views: MemoryView[] = [];
  for (const row of rows) {
    const { id, runId, seq, status, changedBy, changedAt } = row;
    const isCurrent = status === "active" && row.scope === "project";
    const rivals = isCurrent || status === "merged" ? [] : await rivalsOf(prisma, row);
    views.push({
      id,
      scope: row.scope as MemoryView["scope"],
      status: status as MemoryStatus,
      kind: row.kind as Memory["kind"],
      text: redact(row.text),
      reason: row.reason && redact(row.reason),
      topic: row.topic && redact(row.topic),
      files: tiesOf(row).map(({ path }) => path),
      pinned: row.pinned,
      source: runId === null || seq === null ? null : { runId, seq },
      notedAt: row.notedAt.toISOString(),
      duplicates: merged.find(({ successorId }) => successorId === id)?._count ?? 0,
      waitsBecause: status === "waiting" ? (row.doubt ?? OVERRULES_A_PERSON) : null,
      wouldReplace: rivals.map((rival) => ({ id: rival.id, text: redact(rival.text) })),
      successorId: row.successorId,
      staleIn: row.staleIn,
      changed: changedBy && changedAt ? { by: JSON.parse(changedBy) as Actor, at: changedAt.toISOString() } : null,
    });
  }
  return views;
}

export async function viewOf(shelf: Shelf, row: Row): Promise<MemoryView> {
  return (await viewsOf(shelf, [row]))[0]!;
}
