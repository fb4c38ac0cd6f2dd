import { setTimeout as sleep } from "node:timers/promises";
import { CRASH_POINTS } from "@/server/machine/crash-points";
import { LEASE_MS } from "./rig";
import { startWorkerProcess } from "./worker";

/** A worker that has not come to its crash point after this many turns is killed where it is. */
const MOST_TURNS = 3;
const LONGEST_LIFE_MS = 20_000;
const MAX_DELAY_MS = 250;
const LOOK_EVERY_MS = 40;

/** What happens to the worker with this number, from 1. Everything is drawn here, so a seed gives one plan. */
export function fateOf(dice, number) {
  return {
    point: dice.below(3) === 0 ? `${dice.pick(CRASH_POINTS)}:${dice.pick([1, 1, 1, 2])}` : undefined,
    turns: dice.pick([0, 0, 0, 1, 1, 2]),
    delayMs: dice.below(MAX_DELAY_MS),
    crashesPostgres: dice.below(2) === 0,
    // By number, so that even a short suite has each of them.
    freeze: number % 20 === 2,
    flush: number % 15 === 3,
    restart: number % 60 === 4,
    terminate: number % 40 === 5,
  };
}

/** Starts a worker and lets its fate befall it. */
export async function liveAndDie(rig, fate, tally) {
  const point = fate.freeze || fate.terminate || fate.restart ? undefined : fate.point;
  const worker = await startWorkerProcess(rig, point ? { BELAY_CRASH_AT: point } : {});
  const until = async (condition, ms = LONGEST_LIFE_MS) => {
    const deadline = Date.now() + ms;
    while (!worker.hasEnded && Date.now() < deadline && !(await condition())) await sleep(LOOK_EVERY_MS);
  };
  const count = (name) => (tally.counts[name] = (tally.counts[name] ?? 0) + 1);
  let signal;
  let held = false;
  try {
    await until(worker.holdsRun);
    await until(() => worker.turns >= fate.turns);
    await sleep(fate.delayMs);
    if (fate.flush && rig.redis) await rig.redis.flushall().then(() => count("Redis flushes"));
    if (fate.restart) {
      await rig.postgres.restart({ crash: fate.crashesPostgres });
      count("Postgres restarts");
      const { turns } = worker;
      await until(() => worker.turns > turns);
    }
    if (fate.freeze) {
      await until(worker.holdsRun);
      worker.wasFrozen = true;
      worker.signal("SIGSTOP");
      await until(async () => !(await worker.holdsRun()), 3 * LEASE_MS);
      count((await worker.holdsRun()) ? "freezes with no takeover" : "freezes with a takeover");
      worker.signal("SIGCONT");
      // Its stale steps get their chance to do harm.
      await sleep(500);
    }
    if (point) await until(() => worker.turns >= MOST_TURNS);
    await until(worker.holdsRun);
  } finally {
    signal = worker.hasEnded ? undefined : fate.terminate ? "SIGTERM" : "SIGKILL";
    if (signal) worker.signal(signal);
  }
  if (signal === "SIGKILL") held = await worker.holdsRun();

  const ending = await worker.ended;
  if (!signal && point && ending === "SIGKILL") {
    // Every crash point lies inside a lease.
    tally.kills += 1;
    tally.points.add(point.split(":")[0]);
    count("kills at a crash point");
  } else if (signal === "SIGKILL") {
    if (held) tally.kills += 1;
    count(held ? "kills at a random instant" : "kills of a worker with no run (not counted)");
  } else if (signal === "SIGTERM" && ending === 0) count("SIGTERMs");
  else if (!worker.wasReady && /Postgres|database/.test(worker.stderr)) count("starts refused while Postgres was down");
  else tally.deaths.push(`A worker ended by itself with ${ending}: ${worker.stderr}`);
}
