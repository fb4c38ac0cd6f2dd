import type { Journal } from "./journal";

/** Unpinned dependencies drift in ways that no key can see, so an old baseline is made again. */
const MAX_AGE_MS = 24 * 3_600_000;

export async function findBaseline({ database, blobs }: Journal, key: string): Promise<Uint8Array | undefined> {
  const row = await database.prisma.baseline.findFirst({
    where: { key, createdAt: { gt: new Date(Date.now() - MAX_AGE_MS) } },
  });
  return row ? blobs.get(row.blob) : undefined;
}

export async function storeBaseline({ database, blobs }: Journal, key: string, bytes: Uint8Array): Promise<void> {
  await database.pool.query(
    "INSERT INTO baselines (key, blob) VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET blob = $2, created_at = now()",
    [key, await blobs.put(bytes)],
  );
}
