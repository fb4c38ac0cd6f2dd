import type { Database } from "@/server/database/connect";
import type { Settings } from "@/server/machine/settings";

const NAME = "public_url";

/** Lets a worker in another process link to this server's pages. */
export async function notePublicUrl({ prisma }: Database, value: string): Promise<void> {
  await prisma.setting.upsert({ where: { name: NAME }, create: { name: NAME, value }, update: { value } });
}

/** Undefined until a server has run, unless BELAY_PUBLIC_URL is set. */
export async function knownPublicUrl({ env }: Settings, { prisma }: Database): Promise<string | undefined> {
  const given = URL.parse(env.BELAY_PUBLIC_URL?.trim() ?? "");
  if (given?.protocol.startsWith("http")) return given.origin;
  return (await prisma.setting.findUnique({ where: { name: NAME } }))?.value;
}
