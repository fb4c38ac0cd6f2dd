import type { z } from "zod";
import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import type { Role } from "@/server/base/roles";
import { oneLine } from "@/server/base/visible";
import { acting, audit, audited } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import type { Invitation, Organisation, Prisma, User } from "@/server/database/generated/client";
import type { Actor } from "@/server/run/records";
import { changingAccess } from "./access-change";
import { actorOf, createAccount, hashOf, type newAccountSchema } from "./accounts";
import { newSecret } from "./tokens";

type Transaction = Prisma.TransactionClient;
type Person = Pick<User, "id" | "name">;

const INVITATION_DAYS = 7;
const MAX_INVITATIONS = 1000;

export interface Invite {
  organisationId: string;
  email: string;
  role: Role;
  by: Actor;
}

export interface Invited {
  row: Invitation;
  /** Only its hash is stored. */
  secret: string;
}

export function invite(database: Database, wanted: Invite): Promise<Invited> {
  return changingAccess(database, wanted.organisationId, async (tx) => {
    const invited = await insertInvitation(tx, wanted);
    await audit(database, tx, { target: invited.row.id, email: wanted.email, role: wanted.role });
    return invited;
  });
}

/** It takes the place of an earlier invitation to the same address, whose link then ends. */
export async function insertInvitation(tx: Transaction, { organisationId, email, role, by }: Invite): Promise<Invited> {
  if ((await tx.member.count({ where: { organisationId, user: { email } } })) > 0) {
    throw new BelayError("conflict", `${email} is already a member. Change their role instead.`);
  }
  await tx.invitation.deleteMany({ where: { organisationId, email } });
  if ((await tx.invitation.count({ where: { organisationId } })) >= MAX_INVITATIONS) {
    throw new BelayError("conflict", `An organisation can have ${MAX_INVITATIONS} invitations. Withdraw some first.`);
  }
  const secret = newSecret();
  const expiresAt = new Date(Date.now() + INVITATION_DAYS * 86_400_000);
  const inviter = { invitedBy: by.name, inviterId: by.id };
  const data = { id: newId("inv"), organisationId, email, role, hash: sha256(secret), expiresAt, ...inviter };
  return { row: await tx.invitation.create({ data }), secret };
}

/** `given` is the invitation's id or e-mail address. */
export function withdrawInvitation(database: Database, organisationId: string, given: string): Promise<Invitation> {
  const subjectOf = ({ id, email }: Invitation): { target: string; email: string } => ({ target: id, email });
  return audited(database, subjectOf, async (tx) => {
    const where = { organisationId, OR: [{ id: given }, { email: given.toLowerCase() }] };
    const row = await tx.invitation.findFirst({ where });
    if (row && (await tx.invitation.deleteMany({ where: { id: row.id } })).count === 1) return row;
    throw new BelayError("not_found", `There is no invitation "${oneLine(given)}". "belay invitation" lists them.`);
  });
}

export async function openInvitation(
  { prisma }: Database,
  secret: string,
): Promise<Invitation & { organisation: Organisation }> {
  const row = await prisma.invitation.findUnique({ where: { hash: sha256(secret) }, include: { organisation: true } });
  if (!row) throw spent();
  if (row.expiresAt > new Date()) return row;
  throw new BelayError("unauthorized", `This invitation has expired. Ask ${row.invitedBy} for a new one.`);
}

export function invitationsTo({ prisma }: Database, email: string): Promise<Invitation[]> {
  return prisma.invitation.findMany({ where: { email, expiresAt: { gt: new Date() } }, orderBy: { number: "asc" } });
}

/** For someone who has shown that the invitation's address is theirs. */
export function joinAs(database: Database, row: Invitation, user: Person, address: string | undefined): Promise<void> {
  return join(database, row, address, async () => user);
}

export async function joinWithNewAccount(
  database: Database,
  row: Invitation,
  { name, password }: z.infer<typeof newAccountSchema>,
  address: string | undefined,
): Promise<void> {
  const passwordHash = await hashOf(password);
  return join(database, row, address, (tx) => createAccount(tx, { name, email: row.email, passwordHash }));
}

function join(
  database: Database,
  { id, organisationId, email, role, invitedBy }: Invitation,
  address: string | undefined,
  who: (tx: Transaction) => Promise<Person>,
): Promise<void> {
  return changingAccess(database, organisationId, async (tx) => {
    if ((await tx.invitation.deleteMany({ where: { id } })).count === 0) throw spent();
    const user = await who(tx);
    const member = { id: newId("mem"), organisationId, userId: user.id, role };
    if ((await tx.member.createMany({ data: member, skipDuplicates: true })).count === 0) return;
    const joining = acting(database, { name: "members.join", organisationId, actor: actorOf(user), address });
    await audit(joining, tx, { target: member.id, email, role, invitedBy });
  });
}

function spent(): BelayError {
  return new BelayError("unauthorized", "This invitation was used, replaced or withdrawn. Ask for a new one.");
}
