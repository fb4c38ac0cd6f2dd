import type { Pool } from "pg";
import { BelayError } from "@/server/base/errors";
import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";
import type { RoundStage } from "@/server/run/improvements";
import { wakeEval } from "../evals/advance";
import { LEAST_USD } from "../evals/schedule";
import { stopAfter } from "./decide";
import { finish, loopOf, ofRound, requireSameCases, trialsLeft, trialsOn, type Loop } from "./loop";
import { decide, EVAL_OF, startMeasuring } from "./measure";
import { baselineTrials, mine } from "./mine";
import { ask, ruleOn } from "./propose";
import { ASKING, findLoop } from "./terms";

/** With the hash of a loop's id. Two numbers, so that it is never a process's own lock, which is one. */
const LOCK = "1650814050, hashtext($1)";

/** Takes a loop's steps until it has to wait for an eval. Each step starts from the rows alone, and ends in one commit. */
export function advanceLoop(settings: Settings, journal: Journal, id: string, cutOff: AbortSignal): Promise<void> {
  const { database } = journal;
  return alone(database.pool, id, async () => {
    while (!cutOff.aborted) {
      const row = await findLoop(database, id);
      if (row.finishedAt) return;
      const last = row.evalId === null ? null : await database.prisma.eval.findUnique({ where: { id: row.evalId } });
      if (last && !last.finishedAt) {
        if (row.stop && last.stop !== "cancelled") await wakeEval(database, last.id, true).catch(unlessFinished);
        return;
      }
      const loop = await loopOf(settings, journal, row);
      if (row.stop || last?.stop === "cancelled") return finish(loop, "cancelled");
      try {
        await step(last?.stop === "usd" ? { ...loop, leftUsd: 0 } : loop, cutOff);
      } catch (error) {
        if (!(error instanceof BelayError)) throw error;
        await finish(loop, "failed", error.message);
      }
    }
  });
}

function step(loop: Loop, cutOff: AbortSignal): Promise<void> {
  const { round, candidates } = loop;
  const stage = round.stage as RoundStage;
  switch (stage) {
    case "mining":
      if (round.number > 1 || round.miningEvalId) return findWeaknesses(loop);
      return paying(loop, () => startMeasuring(loop, stage));
    case "proposing":
      return propose(loop, cutOff);
    case "held_in":
    case "held_out": {
      const evalId = round[EVAL_OF[stage]];
      if (evalId) return decide(loop, stage, evalId);
      return candidates.length > 0 ? paying(loop, () => startMeasuring(loop, stage)) : moveOn(loop, "done");
    }
    case "done":
      return nextRound(loop);
  }
}

async function findWeaknesses(loop: Loop): Promise<void> {
  if (loop.leftUsd < LEAST_USD) return finish(loop, "usd");
  const trials = await baselineTrials(loop.journal, loop.row);
  const weaknesses = await mine(loop.journal, trials);
  if (weaknesses.length > 0) return moveOn(loop, "proposing", JSON.stringify(weaknesses));
  const lost = trials.find(({ state }) => state === "fault" || state === "skipped");
  if (!lost) return finish(loop, "no_weakness");
  return finish(loop, "failed", `No held-in trial failed, but some did not count. The first: ${lost.detail}`);
}

function propose(loop: Loop, cutOff: AbortSignal): Promise<void> {
  const { row, round, terms, candidates } = loop;
  const made = row.proposals.filter((each) => each.round === round.number);
  const unread = made.find(({ status }) => status === ASKING);
  if (unread) return ruleOn(loop, unread);
  if (made.length >= terms.budget.proposals) return moveOn(loop, "held_in");
  if (!hasTrialsFor(loop, candidates.length + 1)) return moveOn(loop, "held_in");
  return paying(loop, () => untilCancelled(loop, cutOff, (signal) => ask(loop, made.length + 1, signal)));
}

async function nextRound(loop: Loop): Promise<void> {
  const { journal, row, round, terms, spent } = loop;
  const accepted = row.proposals.filter(({ status }) => status === "accepted").length;
  if (accepted === 0 && loop.leftUsd < LEAST_USD) return finish(loop, "usd");
  const stop = stopAfter({ rounds: round.number, looks: spent.looks, accepted }, terms.budget);
  const made = row.proposals.filter((each) => each.round === round.number);
  // An outage uses up rounds in seconds, which must not read as a search that found nothing.
  if (stop && made.every(({ ground }) => ground === "no_reply")) {
    return finish(loop, "failed", `The proposer gave no reply in the last round. ${made.at(-1)?.reason ?? ""}`);
  }
  if (stop || !hasTrialsFor(loop, 1)) return finish(loop, stop ?? "trials");
  await journal.database.prisma.improvementRound.create({ data: { improvementId: row.id, number: round.number + 1 } });
}

/** To try so many proposals on the held-in cases, and then one of them on the held-out ones. */
function hasTrialsFor(loop: Loop, proposals: number): boolean {
  return trialsLeft(loop) >= (proposals + 1) * trialsOn(loop, "held_in") + 2 * trialsOn(loop, "held_out");
}

async function paying(loop: Loop, spend: () => Promise<void>): Promise<void> {
  if (loop.leftUsd < LEAST_USD) return finish(loop, "usd");
  await requireSameCases(loop);
  return spend();
}

async function moveOn(loop: Loop, stage: RoundStage, weaknesses?: string): Promise<void> {
  const where = { ...ofRound(loop), stage: loop.round.stage };
  await loop.journal.database.prisma.improvementRound.updateMany({ where, data: { stage, weaknesses } });
}

async function untilCancelled(
  { journal, row: { id } }: Loop,
  cutOff: AbortSignal,
  work: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const cancelled = new AbortController();
  const look = (): void =>
    void journal.database.prisma.improvement.count({ where: { id, stop: "cancelled" } }).then(
      (count) => count > 0 && cancelled.abort(),
      // The next step sees the cancel.
      () => {},
    );
  const unlisten = journal.presence.on("improvements", look);
  look();
  await work(AbortSignal.any([cutOff, cancelled.signal])).finally(unlisten);
}

/** Does nothing while another worker has the loop. The lock goes with its process, so a resume need not wait. */
async function alone(pool: Pool, id: string, work: () => Promise<void>): Promise<void> {
  const client = await pool.connect();
  try {
    const { rows } = await client.query<{ taken: boolean }>(`SELECT pg_try_advisory_lock(${LOCK}) AS taken`, [id]);
    // Only a lost connection fails the unlock, and that has freed the lock.
    if (rows[0]?.taken)
      await work().finally(() => client.query(`SELECT pg_advisory_unlock(${LOCK})`, [id]).catch(() => {}));
  } finally {
    client.release();
  }
}

function unlessFinished(error: unknown): void {
  if (!(error instanceof BelayError && error.kind === "conflict")) throw error;
}
