import type { Database } from "@/server/database/connect";
import type { Prisma } from "@/server/database/generated/client";
import { CHANNELS } from "@/server/journal/presence";

type Transaction = Prisma.TransactionClient;

/** An organisation's members, invitations and tokens change one at a time, so that two owners cannot remove each other. */
export function changingAccess<Result>(
  { prisma }: Database,
  organisationId: string,
  change: (tx: Transaction) => Promise<Result>,
): Promise<Result> {
  return prisma.$transaction(async (tx) => {
    await lockAccess(tx, organisationId);
    return change(tx);
  });
}

export async function lockAccess(tx: Transaction, organisationId: string): Promise<void> {
  await tx.$executeRaw`SELECT 1 FROM organisations WHERE id = ${organisationId} FOR NO KEY UPDATE`;
}

/** Has every server look again at who holds its open streams, once `tx` commits. */
export async function announceLoss(tx: Transaction, organisationId: string): Promise<void> {
  await tx.$executeRaw`SELECT pg_notify(${CHANNELS.access}, ${organisationId})`;
}

/** Revokes tokens with all that they handed out. Gives the ids of those that were not revoked before. */
export async function revokeTokens(tx: Transaction, organisationId: string, ids: string[]): Promise<string[]> {
  const rows = await tx.$queryRaw<{ id: string }[]>`
    WITH RECURSIVE family AS (
      SELECT id FROM api_tokens WHERE organisation_id = ${organisationId} AND id = ANY(${ids}::text[])
      UNION SELECT child.id FROM api_tokens AS child JOIN family ON child.parent_id = family.id
    )
    UPDATE api_tokens SET revoked_at = now() WHERE id IN (SELECT id FROM family) AND revoked_at IS NULL RETURNING id`;
  const revoked = rows.map(({ id }) => id);
  await withdrawInvitationsOf(tx, organisationId, revoked);
  await disconnectAgentsOf(tx, organisationId, revoked);
  await announceLoss(tx, organisationId);
  return revoked;
}

export async function withdrawInvitationsOf(tx: Transaction, organisationId: string, ids: string[]): Promise<void> {
  await tx.invitation.deleteMany({ where: { organisationId, inviterId: { in: ids } } });
}

/** Ends the tokens that these actors got for remote agents. */
export async function disconnectAgentsOf(tx: Transaction, organisationId: string, ids: string[]): Promise<void> {
  const where = { organisationId, agentTokenBy: { in: ids } };
  await tx.run.updateMany({ where, data: { agentTokenHash: null, agentTokenBy: null } });
}
