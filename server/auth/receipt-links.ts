import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { oneLine } from "@/server/base/visible";
import type { Database } from "@/server/database/connect";
import type { Prisma, ReceiptLink } from "@/server/database/generated/client";
import { newSecret } from "./tokens";

const MAX_LIVE_LINKS = 20;

export interface NewLink {
  link: ReceiptLink;
  token: string;
}

const live = (): Prisma.ReceiptLinkWhereInput => ({
  revokedAt: null,
  OR: [{ expiresAt: null }, { expiresAt: { gt: new Date() } }],
});

/** Only the token's hash is stored, so this is the one time it can be read. */
export async function createLink(
  tx: Prisma.TransactionClient,
  link: Pick<ReceiptLink, "runId" | "createdBy" | "expiresAt">,
): Promise<NewLink> {
  const { runId } = link;
  await tx.$executeRaw`SELECT 1 FROM runs WHERE id = ${runId} FOR NO KEY UPDATE`;
  if ((await tx.receiptLink.count({ where: { runId, ...live() } })) >= MAX_LIVE_LINKS) {
    throw new BelayError("conflict", `A receipt can have ${MAX_LIVE_LINKS} live links. Revoke one first.`);
  }
  const token = `belayshare_${newSecret()}`;
  return { link: await tx.receiptLink.create({ data: { ...link, id: newId("lnk"), hash: sha256(token) } }), token };
}

/** A second time changes nothing. */
export async function revokeLink(tx: Prisma.TransactionClient, runId: string, id: string): Promise<ReceiptLink> {
  await tx.receiptLink.updateMany({ where: { id, runId, revokedAt: null }, data: { revokedAt: new Date() } });
  const link = await tx.receiptLink.findFirst({ where: { id, runId } });
  if (link) return link;
  throw new BelayError("not_found", `${runId} has no link "${oneLine(id)}". "belay share list ${runId}" lists them.`);
}

/** Null alike for a token that is unknown, revoked or expired. */
export function liveLinkOf({ prisma }: Database, token: string): Promise<ReceiptLink | null> {
  return prisma.receiptLink.findFirst({ where: { hash: sha256(token), ...live() } });
}
