import type { Database } from "@/server/database/connect";
import type { Prisma } from "@/server/database/generated/client";
import type { Settings } from "@/server/machine/settings";

/** One project's memory. */
export interface Shelf {
  settings: Settings;
  database: Database;
  projectId: string;
  /** Takes the project's secrets out of text that is to be shown, or sent to an embedder. */
  redact(text: string): string;
}

export type Transaction = Prisma.TransactionClient;

/** Any number that no other two-part advisory lock starts with. */
const LOCK_CLASS = 0x6d656d;

/** A project's memory changes one step at a time, so two runs cannot both add a lesson, or both replace a fact. */
export async function lockShelf(tx: Transaction, projectId: string): Promise<void> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(${LOCK_CLASS}::int, hashtext(${projectId}))`;
}
