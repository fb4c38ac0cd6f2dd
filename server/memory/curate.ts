import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import { audited } from "@/server/database/audit";
import { topicOf } from "@/server/run/memory";
import type { Actor, Memory } from "@/server/run/records";
import { place, setStatus } from "./place";
import { columnsOf, insertRows, type Row } from "./rows";
import { lockShelf, type Shelf, type Transaction } from "./shelf";

// What people do to a project's memory. From then on, no run's verdict or note overrules them.

/** Each is in every brief. */
const MAX_PINNED = 30;

export type Draft = Pick<Memory, "kind" | "text" | "reason" | "topic">;

/** An empty reason or topic removes it. */
export type Changes = Partial<Draft> & {
  /** It stays true whatever becomes of its files. */
  untie?: boolean | undefined;
  /** The text that the editor started from. */
  was?: string | undefined;
};

/** Gives the memory that now says it, which is an older one when this is a duplicate. */
export function addMemory(shelf: Shelf, draft: Draft, pinned: boolean, by: Actor): Promise<Row> {
  const { projectId } = shelf;
  return locked(shelf, async (tx) => {
    const source = { runId: null, seq: null, notedAt: new Date() };
    const written = columnsOf(redacted(shelf, draft));
    const [id] = await insertRows(tx, [{ ...written, ...source, projectId, scope: "project", status: "merged" }]);
    const row = await letIn(tx, id!, by);
    return pinned ? pin(tx, row, by) : row;
  });
}

export function editMemory(shelf: Shelf, id: string, { untie, was, ...changes }: Changes, by: Actor): Promise<Row> {
  return withMemory(shelf, id, async (tx, row) => {
    requireStatus(row, ["active", "waiting"], "edited");
    if (was !== undefined && was !== shelf.redact(row.text)) {
      throw new BelayError("conflict", `Someone else has edited it. It now says: ${shelf.redact(row.text)}`);
    }
    const kind = row.kind as Memory["kind"];
    // A topic that was read from the old text is read again from the new one.
    const givenTopic = row.topic === topicOf({ kind, text: row.text }) ? null : row.topic;
    const {
      files: _,
      replaces: __,
      ...written
    } = columnsOf(
      redacted(shelf, {
        kind: changes.kind ?? kind,
        text: changes.text ?? row.text,
        reason: changes.reason ?? row.reason ?? undefined,
        topic: (changes.topic ?? givenTopic) || undefined,
      }),
    );
    if (written.digest !== row.digest) {
      await tx.memory.updateMany({ where: { successorId: id, status: "merged" }, data: { status: "superseded" } });
    }
    const data = { ...written, ...(untie && { files: "[]", staleIn: null }), ...signed(by) };
    const edited = await tx.memory.update({ where: { id }, data });
    return row.status === "active" ? letIn(tx, id, by) : edited;
  });
}

/** Makes it active: one that waits, one that was set aside, or a note that its run kept to itself. */
export function acceptMemory(shelf: Shelf, id: string, by: Actor): Promise<Row> {
  return withMemory(shelf, id, (tx, row) => {
    if (row.scope === "project") requireStatus(row, ["waiting", "retired", "refused", "superseded"], "accepted");
    return letIn(tx, id, by);
  });
}

export function refuseMemory(shelf: Shelf, id: string, by: Actor): Promise<Row> {
  return withMemory(shelf, id, async (tx, row) => {
    requireStatus(row, ["waiting"], "refused");
    return setStatus(tx, await tx.memory.update({ where: { id }, data: signed(by) }), "refused");
  });
}

export function retireMemory(shelf: Shelf, id: string, by: Actor): Promise<Row> {
  return withMemory(shelf, id, async (tx, row) => {
    requireStatus(row, ["active"], "retired");
    return setStatus(tx, await tx.memory.update({ where: { id }, data: signed(by) }), "retired");
  });
}

export function pinMemory(shelf: Shelf, id: string, pinned: boolean, by: Actor): Promise<Row> {
  return withMemory(shelf, id, async (tx, row) => {
    requireStatus(row, ["active"], pinned ? "pinned" : "unpinned");
    return pinned ? pin(tx, row, by) : tx.memory.update({ where: { id }, data: { pinned } });
  });
}

export async function memoryOf(tx: Transaction, projectId: string, id: string): Promise<Row> {
  const row = await tx.memory.findUnique({ where: { id } });
  if (row?.projectId === projectId) return row;
  throw new BelayError("not_found", `This project has no memory "${oneLine(id)}". "belay memory list" gives the ids.`);
}

async function letIn(tx: Transaction, id: string, by: Actor): Promise<Row> {
  const vouched = { doubt: null, ...signed(by) };
  const row = await place(tx, await tx.memory.update({ where: { id }, data: { scope: "project", ...vouched } }));
  return row.successorId ? tx.memory.update({ where: { id: row.successorId }, data: vouched }) : row;
}

async function pin(tx: Transaction, { id, projectId }: Row, by: Actor): Promise<Row> {
  if ((await tx.memory.count({ where: { projectId, pinned: true, id: { not: id } } })) >= MAX_PINNED) {
    throw new BelayError("conflict", `A project can have ${MAX_PINNED} pinned memories. Unpin one first.`);
  }
  return tx.memory.update({ where: { id }, data: { pinned: true, ...signed(by) } });
}

function requireStatus({ id, scope, status, successorId }: Row, allowed: string[], done: string): void {
  if (scope === "run") {
    throw new BelayError(
      "conflict",
      `${id} is a note of one run, so it cannot be ${done}. Accept it for the project first.`,
    );
  }
  if (allowed.includes(status)) return;
  const successor = successorId ? ` See ${successorId}.` : "";
  throw new BelayError(
    "conflict",
    `${id} is ${status}, and only what is ${allowed.join(" or ")} can be ${done}.${successor}`,
  );
}

function redacted({ redact }: Shelf, { kind, text, reason, topic }: Draft): Draft {
  return { kind, text: redact(text), reason: reason && redact(reason), topic: topic ? redact(topic) : undefined };
}

function signed(by: Actor): Pick<Row, "changedBy" | "changedAt"> {
  return { changedBy: JSON.stringify(by), changedAt: new Date() };
}

function withMemory(shelf: Shelf, id: string, change: (tx: Transaction, row: Row) => Promise<Row>): Promise<Row> {
  return locked(shelf, async (tx) => change(tx, await memoryOf(tx, shelf.projectId, id)));
}

function locked({ database, projectId }: Shelf, change: (tx: Transaction) => Promise<Row>): Promise<Row> {
  return audited(
    database,
    ({ id, status, pinned }: Row) => ({ target: id, status, pinned }),
    async (tx) => {
      await lockShelf(tx, projectId);
      return change(tx);
    },
  );
}
