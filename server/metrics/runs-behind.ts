import type { Journal } from "@/server/journal/journal";
import { METRICS, readingOf, type MetricId, type Reading } from "./definitions";
import { catchUp } from "./intake";
import { columnOf, MEASURES, measuresOf } from "./measures";
import { reviewMinuteUsd } from "./price";
import { conditionOf, type Selection } from "./selection";

/** A place in the list is its day and the run's number, as one number. */
const NUMBERS_PER_DAY = 10_000_000_000n;
const EPOCH = "date '1970-01-01'";

export interface RunBehind {
  runId: string;
  /** Its place, for the cursor. */
  number: bigint;
  reading: Reading;
}

/** The runs in a metric's sample, the latest day first, each with the metric over that run alone. */
export async function runsBehind(
  journal: Journal,
  selection: Selection,
  metric: MetricId,
  { before, take }: { before: bigint | undefined; take: number },
): Promise<RunBehind[]> {
  const { database } = journal;
  await catchUp(journal, selection.organisationId);
  const { sample, behind = sample } = METRICS[metric];
  const { where, values, bind } = conditionOf(selection);
  const after =
    before === undefined
      ? ""
      : `AND (day, number) < (${EPOCH} + ${bind(before / NUMBERS_PER_DAY)}::int, ${bind(before % NUMBERS_PER_DAY)})`;
  const [{ rows }, minuteUsd] = await Promise.all([
    database.pool.query<{ runId: string; place: string; measures: number[] }>(
      `SELECT run_id AS "runId", (day - ${EPOCH}) * ${NUMBERS_PER_DAY} + number AS place,
         array_to_json(ARRAY[${MEASURES.map(columnOf).join(", ")}]) AS measures
       FROM run_facts WHERE ${where} AND ${columnOf(behind)} > 0 ${after}
       ORDER BY day DESC, number DESC LIMIT ${bind(take)}`,
      values,
    ),
    reviewMinuteUsd(database, selection.organisationId),
  ]);
  return rows.map(({ runId, place, measures }) => {
    const own = measuresOf((_, index) => measures[index] ?? 0);
    // A follow-up is no task, yet its interventions count.
    const reading = readingOf(metric, { ...own, tasks: 1 }, minuteUsd);
    return { runId, number: BigInt(place), reading };
  });
}
