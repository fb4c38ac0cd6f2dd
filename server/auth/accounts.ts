import { z } from "zod";
import { BelayError } from "@/server/base/errors";
import { newId } from "@/server/base/ids";
import { oneLine } from "@/server/base/visible";
import type { Prisma, User } from "@/server/database/generated/client";
import type { Actor } from "@/server/run/records";

export const emailAddress = z
  .string()
  .trim()
  .toLowerCase()
  .max(254)
  .pipe(z.email("Give an e-mail address, such as you@example.com."));

export const newAccountSchema = z.object({
  name: z.string("Give your name.").trim().min(1, "Give your name.").max(100, "A name has at most 100 characters."),
  password: z
    .string("Choose a password.")
    .min(8, "A password needs at least 8 characters.")
    .max(128, "A password has at most 128 characters."),
});

/** The round trip replaces half a surrogate pair, which Postgres cannot store. */
export function storableName(name: string): string {
  return Buffer.from(oneLine(name, 100)).toString();
}

export function actorOf({ id, name }: Pick<User, "id" | "name">): Actor {
  return { kind: "person", id, name };
}

/** Loaded when needed, because every command loads the routers, and few hash a password. */
export async function hashOf(password: string): Promise<string> {
  return (await import("better-auth/crypto")).hashPassword(password);
}

export async function createAccount(
  tx: Prisma.TransactionClient,
  { name, email, passwordHash }: { name: string; email: string; passwordHash: string },
): Promise<Pick<User, "id" | "name">> {
  const times = { createdAt: new Date(), updatedAt: new Date() };
  const user = { id: newId("usr"), name: storableName(name), email, emailVerified: false, ...times };
  const { count } = await tx.user.createMany({ data: user, skipDuplicates: true });
  if (count === 0) throw new BelayError("conflict", `${email} already has an account. Sign in with it.`);
  const userId = user.id;
  await tx.account.create({
    data: { id: newId("acc"), userId, accountId: userId, providerId: "credential", password: passwordHash, ...times },
  });
  return user;
}
