import type { ClientBase } from "pg";
import { newId } from "@/server/base/ids";
import { partyOf, type Actor } from "@/server/run/records";
import type { Prisma, PrismaClient } from "./generated/client";

/** What a request is doing. It becomes one entry of the audit log, however many transactions the request takes. */
export interface Action {
  id: string;
  /** A procedure's path, such as `secrets.set`. */
  name: string;
  organisationId: string;
  projectId?: string | undefined;
  actor: Actor;
  address?: string | undefined;
  isWritten: boolean;
}

/** What was acted on, and a few plain facts. Never a secret, and no text that a person wrote freely. */
export interface Subject {
  target?: string | undefined;
  [fact: string]: string | number | boolean | null | undefined;
}

interface Database {
  prisma: PrismaClient;
  action?: Action;
}

type Writer = Pick<Prisma.TransactionClient, "$executeRawUnsafe"> | Pick<ClientBase, "query">;

const INSERT = `
  INSERT INTO audit_entries (id, organisation_id, project_id, action, actor, party_id, address, target, detail)
  VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (id) DO NOTHING`;

/** The same database, on which `audit` writes this action. */
export function acting<Given extends Database>(database: Given, action: Omit<Action, "id" | "isWritten">): Given {
  return { ...database, action: { ...action, id: newId("aud"), isWritten: false } };
}

/** Writes the request's entry in `tx`, the transaction that makes the change. Outside a request it does nothing. */
export async function audit({ action }: Database, tx: Writer, { target, ...detail }: Subject = {}): Promise<void> {
  if (!action) return;
  const { id, organisationId, projectId, name, actor, address } = action;
  const who = [JSON.stringify(actor), partyOf(actor), address ?? null];
  const values = [id, organisationId, projectId ?? null, name, ...who, target ?? null, JSON.stringify(detail)];
  await ("$executeRawUnsafe" in tx ? tx.$executeRawUnsafe(INSERT, ...values) : tx.query(INSERT, values));
  action.isWritten = true;
}

/** Makes a change and its entry together, or neither. */
export function audited<Result>(
  database: Database,
  subject: Subject | ((result: Result) => Subject),
  change: (tx: Prisma.TransactionClient) => Promise<Result>,
): Promise<Result> {
  return database.prisma.$transaction(async (tx) => {
    const result = await change(tx);
    await audit(database, tx, typeof subject === "function" ? subject(result) : subject);
    return result;
  });
}
