import { randomBytes } from "node:crypto";
import { sha256 } from "@/server/base/digest";
import { newId } from "@/server/base/ids";
import { roleIn, weakerOf } from "@/server/base/roles";
import type { Database } from "@/server/database/connect";
import type { Caller } from "./caller";

export function newSecret(): string {
  return randomBytes(32).toString("base64url");
}

/** Only the token's hash is stored, so this is the one time it can be read. */
export async function createToken(
  { prisma }: Database,
  { organisationId, actor, role }: Caller,
  name: string,
): Promise<string> {
  const token = `belay_${newSecret()}`;
  // The operator makes tokens for other people, so each of those stands for itself.
  const ownerId = actor.kind === "operator" ? null : (actor.owner ?? actor.id);
  await prisma.apiToken.create({
    data: { id: newId("tok"), organisationId, name, ownerId, role: weakerOf(role, "lead"), hash: sha256(token) },
  });
  return token;
}

export async function callerOfToken({ prisma }: Database, token: string): Promise<Caller | undefined> {
  const row = await prisma.apiToken.findUnique({ where: { hash: sha256(token) } });
  if (!row) return undefined;
  const { organisationId, id, name, ownerId } = row;
  return {
    organisationId,
    role: roleIn(row),
    actor: { kind: "token", id, name, ...(ownerId !== null && { owner: ownerId }) },
  };
}
