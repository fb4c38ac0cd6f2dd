import type { MemoryStatus } from "@/server/run/memory";
import { addEntries, removeEntry } from "./entries";
import type { Row } from "./rows";
import type { Transaction } from "./shelf";

// The rules by which a memory of a project gets its status. The caller holds the shelf's lock.

/** Every change of status passes here, so that exactly the active memories can be recalled. */
export async function setStatus(tx: Transaction, row: Row, status: MemoryStatus, successor?: Row): Promise<Row> {
  await removeEntry(tx, row);
  const pinned = row.pinned && status === "active";
  const data = { status, pinned, successorId: successor?.id ?? null };
  const changed = await tx.memory.update({ where: { id: row.id }, data });
  if (status === "active") await addEntries(tx, row.projectId, [changed]);
  return changed;
}

/** The active memories that `row` would replace. */
export async function rivalsOf(tx: Transaction, row: Row): Promise<Row[]> {
  const OR = [...(row.topic ? [{ topic: row.topic }] : []), ...(row.replaces ? [{ id: row.replaces }] : [])];
  if (OR.length === 0) return [];
  const found = await tx.memory.findMany({
    where: { projectId: row.projectId, scope: "project", status: "active", OR },
  });
  return found.filter(({ id, digest }) => id !== row.id && digest !== row.digest);
}

/** Gives a memory the status that it should have, and supersedes what it replaces. */
export async function place(tx: Transaction, row: Row): Promise<Row> {
  const { projectId, digest, id } = row;
  const twins = await tx.memory.findMany({
    where: { projectId, scope: "project", digest, id: { not: id }, status: { notIn: ["merged", "superseded"] } },
    orderBy: { number: "asc" },
  });
  const rivals = await rivalsOf(tx, row);
  const known = twins.find(({ status }) => status === "active");
  const isByPerson = row.changedBy !== null && row.doubt === null;

  // What a person has turned down is not put to them again.
  const dismissed = twins.find(({ status }) => status === "retired" || status === "refused");
  if (dismissed && !known && !isByPerson) return setStatus(tx, row, "merged", dismissed);
  if (row.doubt !== null || (!isByPerson && rivals.some(isPersons))) {
    const twin = rivals.length === 0 ? (known ?? twins[0]) : twins.find((each) => asksTheSame(each, row));
    return twin ? setStatus(tx, row, "merged", twin) : setStatus(tx, row, "waiting");
  }

  const newer = isByPerson ? undefined : rivals.find(({ notedAt }) => notedAt > row.notedAt);
  if (newer) return setStatus(tx, row, "superseded", newer);
  for (const rival of rivals) await setStatus(tx, rival, "superseded", row);
  const pinned = [row, known, ...rivals].some((each) => each?.pinned);
  if (known) {
    await tx.memory.update({
      where: { id: known.id },
      data: { pinned, topic: known.topic ?? row.topic, staleIn: null },
    });
    return setStatus(tx, row, "merged", known);
  }
  for (const twin of twins) if (twin.status === "waiting") await setStatus(tx, twin, "merged", row);
  return setStatus(tx, { ...row, pinned }, "active");
}

/** Takes back a memory and all that it did: what it replaced or absorbed is placed again, as if it had never been. */
export async function withdraw(tx: Transaction, row: Row): Promise<void> {
  const followers = await tx.memory.findMany({ where: { successorId: row.id }, orderBy: { number: "asc" } });
  if (row.status === "superseded") {
    await tx.memory.updateMany({ where: { successorId: row.id }, data: { successorId: row.successorId } });
    return;
  }
  // Out of everyone's way, until the caller places it.
  await setStatus(tx, row, "merged");
  for (const follower of followers) await place(tx, follower);
}

/** A person wrote, edited, approved or pinned it, so only a person may replace it. */
function isPersons({ changedBy }: Row): boolean {
  return changedBy !== null;
}

function asksTheSame(twin: Row, row: Row): boolean {
  return twin.status === "waiting" && twin.topic === row.topic && twin.replaces === row.replaces;
}
