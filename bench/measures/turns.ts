import { inTurns, ms, timed, times, type Figure } from "../figures";
import { openPeer, type Peer } from "../peer";
import { idleTurns, type Rig, type Turn } from "../rig";

const TURNS = 200;
const RUNS_AT_ONCE = 50;

/** From the first reply to the last, so that the workspace's making and the verification are left out. */
export async function turnTime(rig: Rig, turns: Turn[]): Promise<{ runId: string; msPerTurn: number }> {
  const runId = await rig.start(turns);
  await rig.drive(runId);
  const replies = await rig.replyTimes(runId, turns.length + 1);
  return { runId, msPerTurn: (Math.max(...replies) - Math.min(...replies)) / turns.length };
}

async function withPeers<Result>(rig: Rig, use: (dbos: Peer, langgraph: Peer) => Promise<Result>): Promise<Result> {
  const { url } = rig.journal.database;
  const peers = [await openPeer("dbos", url), await openPeer("langgraph", url)] as const;
  try {
    return await use(...peers);
  } finally {
    await Promise.all(peers.map((peer) => peer.close()));
  }
}

export async function oneRun(rig: Rig): Promise<Figure[]> {
  const { pool } = rig.journal.database;
  await pool.query("CREATE TABLE floor (run text, seq int, body text, PRIMARY KEY (run, seq))");
  const turns = idleTurns(TURNS);
  const body = JSON.stringify(turns[0]);
  let floors = 0;
  const insertAll = async (run: string): Promise<void> => {
    for (let seq = 0; seq < 2 * TURNS; seq += 1) {
      await pool.query({ name: "floor", text: "INSERT INTO floor VALUES ($1, $2, $3)", values: [run, seq, body] });
    }
  };
  const { belay, floor, dbos, langgraph } = await withPeers(rig, (dbosPeer, langgraphPeer) =>
    inTurns(5, {
      belay: async () => (await turnTime(rig, turns)).msPerTurn,
      floor: async () => (await timed(() => insertAll(String((floors += 1))))) / TURNS,
      dbos: async () => (await dbosPeer.work(1, TURNS)) / TURNS,
      langgraph: async () => (await langgraphPeer.work(1, TURNS)) / TURNS,
    }),
  );
  return [
    {
      measure: `Engine time per turn, one run of ${TURNS} turns`,
      belay: ms(belay),
      beside: `floor ${ms(floor)}, DBOS ${ms(dbos)}, LangGraph ${ms(langgraph)}`,
      result: `${times(belay / floor)} floor`,
      target: "≤ 1.5 × floor, ahead of both peers",
      met: belay <= 1.5 * floor && belay < Math.min(dbos, langgraph),
    },
  ];
}

export async function manyRuns(rig: Rig): Promise<Figure[]> {
  const turns = idleTurns(TURNS);
  const perSecond = (elapsedMs: number, count: number): number => (RUNS_AT_ONCE * count * 1000) / elapsedMs;
  const { belay, dbos, langgraph } = await withPeers(rig, (dbosPeer, langgraphPeer) =>
    inTurns(3, {
      async belay() {
        const runIds: string[] = [];
        while (runIds.length < RUNS_AT_ONCE) runIds.push(await rig.start(turns));
        await Promise.all(runIds.map(rig.drive));
        const replies = (await Promise.all(runIds.map((runId) => rig.replyTimes(runId, TURNS + 1)))).flat();
        return perSecond(Math.max(...replies) - Math.min(...replies), TURNS);
      },
      // Shorter runs, which cost the peers no more per turn, keep the benchmark to a few minutes.
      dbos: async () => perSecond(await dbosPeer.work(RUNS_AT_ONCE, TURNS / 5), TURNS / 5),
      langgraph: async () => perSecond(await langgraphPeer.work(RUNS_AT_ONCE, TURNS / 10), TURNS / 10),
    }),
  );
  const ratio = belay / Math.max(dbos, langgraph);
  return [
    {
      measure: `Turns per second, ${RUNS_AT_ONCE} runs at once`,
      belay: belay.toFixed(0),
      beside: `DBOS ${dbos.toFixed(0)}, LangGraph ${langgraph.toFixed(0)}`,
      result: `${times(ratio)} the best peer`,
      target: "≥ 5 ×",
      met: ratio >= 5,
    },
  ];
}

export async function longRun(rig: Rig): Promise<Figure[]> {
  const bytes = { short: 0, long: 0 };
  const runOf = (size: keyof typeof bytes, turns: Turn[]) => async (): Promise<number> => {
    const { runId, msPerTurn } = await turnTime(rig, turns);
    const { rows } = await rig.journal.database.pool.query<{ sum: string }>(
      "SELECT sum(pg_column_size(events.*)) FROM events WHERE run_id = $1",
      [runId],
    );
    bytes[size] = Number(rows[0]?.sum) / turns.length;
    return msPerTurn;
  };
  const time = await inTurns(5, { short: runOf("short", idleTurns(100)), long: runOf("long", idleTurns(1000)) });
  const figure = (what: string, { short, long }: typeof bytes, show: (value: number) => string): Figure => ({
    measure: `${what} per turn, 1,000 turns against 100`,
    belay: show(long),
    beside: `${show(short)} at 100`,
    result: times(long / short),
    target: "≤ 1.2 ×",
    met: long <= 1.2 * short,
  });
  return [figure("Time", time, ms), figure("Stored bytes", bytes, (value) => `${value.toFixed(0)} B`)];
}
