import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";
import { DueLoop } from "./due-loop";

// The end of its eval makes a loop due at once. The later look finds one whose worker has died.
const CLAIM = `
  UPDATE improvements SET due_at = now() + interval '15 seconds' WHERE id IN (
    SELECT id FROM improvements WHERE due_at <= now() AND id <> ALL($2::text[]) AND id = coalesce($3, id)
    ORDER BY due_at LIMIT $1 FOR NO KEY UPDATE SKIP LOCKED)
  RETURNING id`;

/** Moves improvement loops on whenever they are due. With `only`, that one alone. */
export function keepImproving(settings: Settings, journal: Journal, only?: string): DueLoop<string> {
  const loop = new DueLoop<string>(journal, {
    doing: "go on with an improvement loop",
    channel: "improvements",
    sweepMs: 15_000,
    mostInHand: 2,
    async claim(room, inHand) {
      const { rows } = await journal.database.pool.query<{ id: string }>(CLAIM, [room, inHand, only ?? null]);
      return rows.map(({ id }) => id);
    },
    work: async (id, cutOff) =>
      (await import("@/server/learning/loop/advance")).advanceLoop(settings, journal, id, cutOff),
  });
  loop.look();
  return loop;
}
