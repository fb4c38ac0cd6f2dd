import type { ClientBase } from "pg";
import type { Prisma } from "@/server/database/generated/client";

/** A request's transaction is Prisma's, and that of a run's commit is a plain connection. */
export type Transaction = Pick<Prisma.TransactionClient, "$queryRawUnsafe"> | Pick<ClientBase, "query">;

export async function rowsOf<Row>(tx: Transaction, text: string, given: unknown[]): Promise<Row[]> {
  const values = given.map((value) => value ?? null);
  return "$queryRawUnsafe" in tx ? tx.$queryRawUnsafe<Row[]>(text, ...values) : (await tx.query(text, values)).rows;
}
