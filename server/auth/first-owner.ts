import { z } from "zod";
import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { acting, audit } from "@/server/database/audit";
import type { Database } from "@/server/database/connect";
import type { Prisma } from "@/server/database/generated/client";
import { changingAccess } from "./access-change";
import { actorOf, createAccount, emailAddress, hashOf, newAccountSchema } from "./accounts";
import { HOME_ORGANISATION } from "./caller";
import { newSecret } from "./tokens";

const LINK_SETTING = "first_owner_link";

export const firstOwnerSchema = newAccountSchema.extend({ token: z.string(), email: emailAddress });

/** A token for the one-time link, which replaces any earlier one. Undefined once there is an owner. */
export async function issueFirstOwnerToken({ prisma }: Database): Promise<string | undefined> {
  if (await hasOwner(prisma)) return undefined;
  const token = newSecret();
  const value = sha256(token);
  await prisma.setting.upsert({
    where: { name: LINK_SETTING },
    create: { name: LINK_SETTING, value },
    update: { value },
  });
  return token;
}

/** An owner who came by invitation spends the link too. */
export async function isFirstOwnerToken({ prisma }: Database, token: string): Promise<boolean> {
  const isKnown = (await prisma.setting.count({ where: { name: LINK_SETTING, value: sha256(token) } })) > 0;
  return isKnown && !(await hasOwner(prisma));
}

export async function createFirstOwner(
  database: Database,
  { token, name, email, password }: z.infer<typeof firstOwnerSchema>,
  address: string | undefined,
): Promise<void> {
  const spent = new BelayError(
    "unauthorized",
    "This link was used or replaced. Sign in, or use the link that Belay printed last.",
  );
  // Checked before the slow hash too, so that strangers cannot keep the server busy.
  if (!(await isFirstOwnerToken(database, token))) throw spent;
  const passwordHash = await hashOf(password);
  const organisationId = HOME_ORGANISATION;
  await changingAccess(database, organisationId, async (tx) => {
    const { count } = await tx.setting.deleteMany({ where: { name: LINK_SETTING, value: sha256(token) } });
    if (count === 0) throw spent;
    const user = await createAccount(tx, { name, email, passwordHash });
    const { id } = await tx.member.create({
      data: { id: newId("mem"), userId: user.id, organisationId, role: "owner" },
    });
    const joining = acting(database, { name: "members.join", organisationId, actor: actorOf(user), address });
    await audit(joining, tx, { target: id, email, role: "owner" });
  });
}

async function hasOwner({ member }: Pick<Prisma.TransactionClient, "member">): Promise<boolean> {
  return (await member.count({ where: { organisationId: HOME_ORGANISATION, role: "owner" } })) > 0;
}
