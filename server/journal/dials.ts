import type { Dial as DialRow, Prisma } from "@/server/database/generated/client";
import { GENERAL_KIND } from "@/server/contract/work-kind";
import { dialTermsSchema, type DialLevel, type DialTerms } from "@/server/run/dial";
import type { RunState } from "@/server/run/state";

export interface Dial extends Omit<DialRow, "level" | "terms"> {
  level: DialLevel;
  terms: DialTerms;
}

export function dialIn(row: DialRow): Dial {
  return { ...row, level: row.level as DialLevel, terms: dialTermsSchema.parse(JSON.parse(row.terms)) };
}

export function dialKeyOf({ projectId, contract }: RunState): { projectId: string; kind: string } {
  return { projectId, kind: contract.kind ?? GENERAL_KIND };
}

/** Undefined when nobody has ever set it. */
export async function readDial(
  tx: Pick<Prisma.TransactionClient, "dial">,
  { projectId, kind }: { projectId: string; kind: string },
): Promise<Dial | undefined> {
  const row = await tx.dial.findFirst({ where: { projectId, kind } });
  return row ? dialIn(row) : undefined;
}
