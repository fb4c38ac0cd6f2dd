import { randomBytes } from "node:crypto";
import { sha256 } from "@/server/base/digest";
import { newId } from "@/server/base/ids";
import type { Database } from "@/server/database/connect";
import type { Caller } from "./caller";

export function newSecret(): string {
  return randomBytes(32).toString("base64url");
}

/** Only the token's hash is stored, so this is the one time it can be read. */
export async function createToken({ prisma }: Database, organisationId: string, name: string): Promise<string> {
  const token = `belay_${newSecret()}`;
  await prisma.apiToken.create({ data: { id: newId("tok"), organisationId, name, hash: sha256(token) } });
  return token;
}

export async function callerOfToken({ prisma }: Database, token: string): Promise<Caller | undefined> {
  const row = await prisma.apiToken.findUnique({ where: { hash: sha256(token) } });
  return row ? { organisationId: row.organisationId, actor: { kind: "token", id: row.id, name: row.name } } : undefined;
}
