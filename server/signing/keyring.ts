import type { Database } from "@/server/database/connect";
import type { Settings } from "@/server/machine/settings";
import { replaceSigningKey, signingKeyOf } from "./key-file";
import type { SigningKey } from "./keys";

// The database keeps the public half of every key that was handed out or signed with, wherever the key came from.

const SETTING_PREFIX = "public_key:";

export interface KnownKey {
  id: string;
  pem: string;
  firstUsedAt: string;
  current: boolean;
}

export async function currentKey(settings: Settings, database: Database): Promise<SigningKey> {
  return remember(database, await signingKeyOf(settings));
}

export async function rotateKey(
  settings: Settings,
  database: Database,
): Promise<{ retired: SigningKey; current: SigningKey }> {
  const retired = await currentKey(settings, database);
  return { retired, current: await remember(database, await replaceSigningKey(settings)) };
}

/** The current key, then the others, newest first. */
export async function knownKeys(settings: Settings, database: Database): Promise<KnownKey[]> {
  const { id } = await currentKey(settings, database);
  const rows = await database.prisma.setting.findMany({ where: { name: { startsWith: SETTING_PREFIX } } });
  return rows
    .map(({ value }) => JSON.parse(value) as Omit<KnownKey, "current">)
    .map((key) => ({ ...key, current: key.id === id }))
    .toSorted((a, b) => Number(b.current) - Number(a.current) || b.firstUsedAt.localeCompare(a.firstUsedAt));
}

async function remember({ prisma }: Database, key: SigningKey): Promise<SigningKey> {
  const value = JSON.stringify({ id: key.id, pem: key.pem, firstUsedAt: new Date().toISOString() });
  await prisma.setting.createMany({ data: { name: SETTING_PREFIX + key.id, value }, skipDuplicates: true });
  return key;
}
