import type { Database } from "@/server/database/connect";
import { CHANNELS } from "@/server/journal/presence";
import { UNDER_WAY } from "@/server/run/delivery";
import { wake } from "./rows";

export interface ForgeNews {
  connectionId: string;
  /** One that was merged, closed or reviewed. */
  pullRequest?: number | undefined;
  /** One that was pushed to. */
  branch?: string | undefined;
}

/** A webhook only says "look again": what counts is read from the forge, so a repeated or late one does no harm. */
export async function heedForge({ prisma }: Database, { connectionId, pullRequest, branch }: ForgeNews): Promise<void> {
  const subjects = [
    ...(pullRequest === undefined ? [] : [{ pullNumber: pullRequest }]),
    ...(branch === undefined ? [] : [{ branch }]),
  ];
  const where = { connectionId, state: { in: UNDER_WAY }, OR: subjects };
  const ids = (await prisma.delivery.findMany({ where, select: { id: true } })).map(({ id }) => id);
  await wake(prisma, ids);
  if (branch === undefined) return;
  await prisma.$executeRaw`
    WITH woken AS (
      UPDATE watched_targets SET due_at = date_trunc('milliseconds', now())
      WHERE connection_id = ${connectionId} AND target = ${branch} RETURNING target
    ) SELECT pg_notify(${CHANNELS.deliveries}, '') FROM woken`;
}
