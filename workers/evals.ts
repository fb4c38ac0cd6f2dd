import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";
import { DueLoop } from "./due-loop";

const SWEEP_EVERY_MS = 5000;
const MAX_IN_HAND = 4;

// The end of a trial's run makes its eval due at once. The later look finds a run that Belay cannot go on with.
const CLAIM = `
  UPDATE evals SET due_at = now() + interval '15 seconds' WHERE id IN (
    SELECT id FROM evals WHERE due_at <= now() AND id <> ALL($2::text[]) AND id = coalesce($3, id)
    ORDER BY due_at LIMIT $1 FOR NO KEY UPDATE SKIP LOCKED)
  RETURNING id`;

/** Moves evals on whenever they are due. With `only`, the one that it names at that moment. */
export function keepEvalsGoing(
  settings: Settings,
  journal: Journal,
  only?: string | (() => Promise<string>),
): DueLoop<string> {
  const loop = new DueLoop<string>(journal, {
    doing: "go on with an eval",
    channel: "evals",
    sweepMs: SWEEP_EVERY_MS,
    mostInHand: MAX_IN_HAND,
    async claim(room, inHand) {
      const evalId = typeof only === "function" ? await only() : only;
      const { rows } = await journal.database.pool.query<{ id: string }>(CLAIM, [room, inHand, evalId ?? null]);
      return rows.map(({ id }) => id);
    },
    work: async (id) => (await import("@/server/learning/evals/advance")).advanceEval(settings, journal, id),
  });
  loop.look();
  return loop;
}
