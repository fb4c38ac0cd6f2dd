import { BelayError } from "@/server/base/errors";
import { audited } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import type { Prisma } from "@/server/database/generated/client";

/** One project's documents and skills. A saved version never changes. */
export interface Library {
  database: Database;
  projectId: string;
}

/** `basedOn` is the newest version that the editor has seen, and 0 for something new. */
export function requireBase(name: string, newest: number | undefined, basedOn: number | undefined): void {
  if (basedOn === undefined || basedOn === (newest ?? 0)) return;
  const problem =
    newest === undefined
      ? `${name} has been removed. Add it anew.`
      : basedOn === 0
        ? `${name} already exists. Edit it, or choose another name.`
        : `${name} is at version ${newest}, and this edit is based on version ${basedOn}. Read it again, and make your change there.`;
  throw new BelayError("conflict", problem);
}

/** The table's key lets only one of two editors have a version. */
export function insertVersion(
  { database }: Library,
  { name, version }: { name: string; version: number },
  insert: (tx: Prisma.TransactionClient) => Promise<{ count: number }>,
): Promise<void> {
  return audited(database, { target: name, version }, async (tx) => {
    if ((await insert(tx)).count === 1) return;
    throw new BelayError("conflict", `Someone else has just saved ${name}. Read it again, and make your change there.`);
  });
}
