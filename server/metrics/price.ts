import type { Database } from "@/server/database/connect";

export const MAX_REVIEW_MINUTE_USD = 1000;

/** It is applied when metrics are read, so a new price holds for past runs too. */
export async function reviewMinuteUsd({ prisma }: Database, organisationId: string): Promise<number> {
  const select = { reviewMinuteUsd: true };
  return (await prisma.organisation.findUniqueOrThrow({ where: { id: organisationId }, select })).reviewMinuteUsd;
}
