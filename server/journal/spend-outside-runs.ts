import { SPEND_COLUMNS } from "./caps";
import type { Journal } from "./journal";

const ROOM = `
  SELECT daily_usd AS "dailyUsd", monthly_usd AS "monthlyUsd", ${SPEND_COLUMNS},
    (SELECT coalesce(sum(reserved_usd), 0) FROM runs WHERE project_id = $1 AND lease_holder IS NOT NULL) AS "reservedUsd",
    (now() AT TIME ZONE 'UTC')::date::text AS day
  FROM projects WHERE id = $1`;
const BOOK = `
  INSERT INTO spend_days (project_id, day, shard, usd) VALUES ($1, $2::text::date, 0, $3)
  ON CONFLICT (project_id, day, shard) DO UPDATE SET usd = greatest(0, spend_days.usd + excluded.usd)`;

interface Room {
  dailyUsd: number | null;
  monthlyUsd: number | null;
  todayUsd: number;
  monthUsd: number;
  reservedUsd: number;
  day: string;
}

export interface Booking<Held> {
  held: Held;
  /** Puts what the request cost in the place of what was held. */
  settle(usd: number): Promise<void>;
}

/**
 * Books the most that a model request outside any run can cost, so that it counts under the project's caps even if this
 * process dies. `within` makes a reservation of at most the given sum. Undefined when it cannot.
 */
export function bookUnderCaps<Held extends { usd: number }>(
  { database: { prisma } }: Journal,
  projectId: string,
  within: (leftUsd: number) => Held | undefined,
): Promise<Booking<Held> | undefined> {
  return prisma.$transaction(async (tx) => {
    await tx.$executeRaw`SELECT 1 FROM projects WHERE id = ${projectId} FOR NO KEY UPDATE`;
    const [room] = await tx.$queryRawUnsafe<Room[]>(ROOM, projectId);
    if (!room) throw new Error(`There is no project ${projectId}.`);
    const { dailyUsd, monthlyUsd, todayUsd, monthUsd, reservedUsd, day } = room;
    const held = within(Math.min((dailyUsd ?? Infinity) - todayUsd, (monthlyUsd ?? Infinity) - monthUsd) - reservedUsd);
    if (!held) return undefined;
    await tx.$executeRawUnsafe(BOOK, projectId, day, held.usd);
    return { held, settle: async (usd) => void (await prisma.$executeRawUnsafe(BOOK, projectId, day, usd - held.usd)) };
  });
}
