import type { Pool } from "pg";
import { reservedUsd } from "@/server/run/fold-spend";
import type { RunState } from "@/server/run/state";
import { summarise } from "@/server/run/summary";
import type { Batch } from "./append";

export interface TurnCommit {
  epoch: number;
  run: RunState;
  batch: Batch;
}

// Lists travel as lines, which JSON never breaks. An array literal would have to escape and parse every quote.
const lines = (parameter: number, type: string = "text"): string => `string_to_array($${parameter}, E'\\n')::${type}[]`;

const EVENT_COLUMNS = [lines(1, "int"), lines(2), lines(3), lines(4)].join(", ");

const APPEND_ONE = `
  WITH fenced AS (
    UPDATE runs SET head_seq = $7, usd = $8, summary = $9, spent_usd = $10, reserved_usd = $11
    WHERE id = $5 AND lease_epoch = $6 AND lease_holder IS NOT NULL
    RETURNING id
  )
  INSERT INTO events (run_id, seq, type, body, hash)
  SELECT fenced.id, event.* FROM fenced, unnest(${EVENT_COLUMNS}) AS event`;

const APPEND_MANY = `
  WITH fenced AS (
    UPDATE runs SET head_seq = given.head_seq, usd = given.usd, summary = given.summary,
      spent_usd = given.spent_usd, reserved_usd = given.reserved_usd
    FROM unnest(${lines(6)}, ${lines(7, "int")}, ${lines(8, "int")}, $9::float8[], ${lines(10)}, ${lines(11, "float8")}, ${lines(12, "float8")})
      AS given (id, epoch, head_seq, usd, summary, spent_usd, reserved_usd)
    WHERE runs.id = ANY(${lines(6)}) AND runs.id = given.id AND lease_epoch = given.epoch AND lease_holder IS NOT NULL
    RETURNING runs.id
  ), stored AS (
    INSERT INTO events (seq, type, body, hash, run_id)
    SELECT * FROM unnest(${EVENT_COLUMNS}, ${lines(5)}) AS event (seq, type, body, hash, run_id)
    WHERE run_id IN (SELECT id FROM fenced)
  )
  SELECT id FROM fenced`;

/** The hot path: one statement for the turns of one run or many. Returns the runs whose lease still held. */
export async function appendTurns(pool: Pool, commits: TurnCommit[]): Promise<Set<string>> {
  const stored = commits.flatMap(({ batch }) => batch.entries.map((entry) => entry.stored));
  const events = (["seq", "type", "body", "hash"] as const).map((key) => stored.map((event) => event[key]).join("\n"));
  const [only] = commits;
  if (only && commits.length === 1) {
    const { run, epoch } = only;
    const values = [...events, run.runId, epoch, run.head.seq, run.cost.usd, JSON.stringify(summarise(run))];
    values.push(run.spentUsd, reservedUsd(run));
    const { rowCount } = await pool.query({ name: "append-one", text: APPEND_ONE, values });
    return new Set(rowCount ? [run.runId] : []);
  }
  const column = (valueOf: (commit: TurnCommit) => string | number): string => commits.map(valueOf).join("\n");
  const { rows } = await pool.query<{ id: string }>({
    name: "append-many",
    text: APPEND_MANY,
    values: [
      ...events,
      column(({ run, batch }) => batch.entries.map(() => run.runId).join("\n")),
      column(({ run }) => run.runId),
      column(({ epoch }) => epoch),
      column(({ run }) => run.head.seq),
      commits.map(({ run }) => run.cost.usd),
      column(({ run }) => JSON.stringify(summarise(run))),
      column(({ run }) => run.spentUsd),
      column(({ run }) => reservedUsd(run)),
    ],
  });
  return new Set(rows.map(({ id }) => id));
}
