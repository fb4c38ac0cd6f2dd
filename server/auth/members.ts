import { BelayError } from "@/server/base/errors";
import { holds, roleIn, type Role } from "@/server/base/roles";
import { oneLine } from "@/server/base/visible";
import { audit } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import type { Member, Prisma, User } from "@/server/database/generated/client";
import { announceLoss, changingAccess, disconnectAgentsOf, revokeTokens, withdrawInvitationsOf } from "./access-change";

type Transaction = Prisma.TransactionClient;
export type MemberRow = Member & { user: User };

/** `given` is the member's id or e-mail address. Their tokens follow by themselves. */
export function setRole(database: Database, organisationId: string, given: string, role: Role): Promise<MemberRow> {
  return changingAccess(database, organisationId, async (tx) => {
    const member = await findMember(tx, organisationId, given);
    const theirs = [member.userId, ...(await tokenIdsOf(tx, member))];
    if (role !== "owner") {
      await requireAnotherOwner(tx, member);
      await withdrawInvitationsOf(tx, organisationId, theirs);
    }
    if (!holds(role, "author")) await disconnectAgentsOf(tx, organisationId, theirs);
    await tx.member.update({ where: { id: member.id }, data: { role } });
    await announceLoss(tx, organisationId);
    await audit(database, tx, { target: member.id, email: member.user.email, from: roleIn(member), to: role });
    return { ...member, role };
  });
}

/** Ends all that the person holds in the organisation. An account that is left with no organisation goes too. */
export function removeMember(database: Database, organisationId: string, given: string): Promise<MemberRow> {
  return changingAccess(database, organisationId, async (tx) => {
    const member = await findMember(tx, organisationId, given);
    const { id, userId, user } = member;
    await requireAnotherOwner(tx, member);
    const revoked = await revokeTokens(tx, organisationId, await tokenIdsOf(tx, member));
    await withdrawInvitationsOf(tx, organisationId, [userId]);
    await disconnectAgentsOf(tx, organisationId, [userId]);
    // Before the count, so that a join to another organisation is either seen or waits.
    await tx.$executeRaw`SELECT 1 FROM users WHERE id = ${userId} FOR UPDATE`;
    await tx.member.delete({ where: { id } });
    await tx.user.deleteMany({ where: { id: userId, memberships: { none: {} } } });
    await audit(database, tx, { target: id, email: user.email, role: roleIn(member), tokensRevoked: revoked.length });
    return member;
  });
}

async function findMember(tx: Transaction, organisationId: string, given: string): Promise<MemberRow> {
  const member = await tx.member.findFirst({
    where: { organisationId, OR: [{ id: given }, { userId: given }, { user: { email: given.toLowerCase() } }] },
    include: { user: true },
  });
  if (member) return member;
  throw new BelayError("not_found", `There is no member "${oneLine(given)}". "belay member list" lists them.`);
}

async function tokenIdsOf(tx: Transaction, { organisationId, userId }: Member): Promise<string[]> {
  const tokens = await tx.apiToken.findMany({ where: { organisationId, ownerId: userId }, select: { id: true } });
  return tokens.map(({ id }) => id);
}

async function requireAnotherOwner(tx: Transaction, { id, organisationId, role, user }: MemberRow): Promise<void> {
  if (role !== "owner" || (await tx.member.count({ where: { organisationId, role, id: { not: id } } })) > 0) return;
  throw new BelayError("conflict", `${user.name} is the last owner. Make another member an owner first.`);
}
