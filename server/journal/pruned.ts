import { BelayError } from "@/server/base/errors";
import type { Prisma } from "@/server/database/generated/client";

/** Refuses what needs the blobs of a run that retention has pruned. `consequence` completes "…, so". */
export function refusePruned({ id, prunedAt }: { id: string; prunedAt: Date | null }, consequence: string): void {
  if (!prunedAt) return;
  const day = prunedAt.toISOString().slice(0, 10);
  throw new BelayError(
    "conflict",
    `${id} was pruned on ${day}, so ${consequence}. Its trace and receipt remain. For its files, run the contract again.`,
  );
}

/** As `refusePruned`. Inside a transaction, the run also cannot be pruned until that ends. */
export async function requireUnpruned(tx: Prisma.TransactionClient, id: string, consequence: string): Promise<void> {
  const [row] = await tx.$queryRaw<{ prunedAt: Date | null }[]>`
    SELECT pruned_at AS "prunedAt" FROM runs WHERE id = ${id} FOR SHARE`;
  refusePruned({ id, prunedAt: row?.prunedAt ?? null }, consequence);
}
