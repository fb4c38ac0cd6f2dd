import { hashPassword } from "better-auth/crypto";
import { z } from "zod";
import { sha256 } from "@/server/base/digest";
import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { oneLine } from "@/server/base/visible";
import type { Database } from "@/server/database/connect";
import { HOME_ORGANISATION } from "./caller";
import { newSecret } from "./tokens";

const LINK_SETTING = "first_owner_link";

export const firstOwnerSchema = z.object({
  token: z.string(),
  name: z.string().trim().min(1, "Give your name.").max(100, "A name has at most 100 characters."),
  email: z.string().trim().toLowerCase().max(254).pipe(z.email("Give an e-mail address, such as you@example.com.")),
  password: z
    .string()
    .min(8, "A password needs at least 8 characters.")
    .max(128, "A password has at most 128 characters."),
});

/** A token for the one-time link, which replaces any earlier one. Undefined once there is an owner. */
export async function issueFirstOwnerToken({ prisma }: Database): Promise<string | undefined> {
  if ((await prisma.member.count()) > 0) return undefined;
  const token = newSecret();
  const value = sha256(token);
  await prisma.setting.upsert({
    where: { name: LINK_SETTING },
    create: { name: LINK_SETTING, value },
    update: { value },
  });
  return token;
}

export async function isFirstOwnerToken({ prisma }: Database, token: string): Promise<boolean> {
  return (await prisma.setting.count({ where: { name: LINK_SETTING, value: sha256(token) } })) > 0;
}

export async function createFirstOwner(database: Database, input: z.infer<typeof firstOwnerSchema>): Promise<void> {
  const spent = new BelayError(
    "unauthorized",
    "This link was used or replaced. Sign in, or use the link that Belay printed last.",
  );
  // Checked before the slow hash too, so that strangers cannot keep the server busy.
  if (!(await isFirstOwnerToken(database, input.token))) throw spent;
  const password = await hashPassword(input.password);
  await database.prisma.$transaction(async (tx) => {
    const { count } = await tx.setting.deleteMany({ where: { name: LINK_SETTING, value: sha256(input.token) } });
    if (count === 0) throw spent;
    const userId = newId("usr");
    const times = { createdAt: new Date(), updatedAt: new Date() };
    await tx.user.create({
      data: { id: userId, name: oneLine(input.name), email: input.email, emailVerified: false, ...times },
    });
    await tx.account.create({
      data: { id: newId("acc"), userId, accountId: userId, providerId: "credential", password, ...times },
    });
    await tx.member.create({ data: { id: newId("mem"), userId, organisationId: HOME_ORGANISATION, role: "owner" } });
  });
}
