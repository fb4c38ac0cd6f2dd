import type { Database } from "@/server/database/connect";
import { columnOf, MEASURES, measuresOf, type Dimension, type Measures } from "./measures";
import type { Period } from "./periods";
import { shapeOf } from "./roll-up";
import { conditionOf, filtered, type Selection } from "./selection";

// Taking a run's cost out again can leave a trace in the last bits, which must not pass for something to divide by.
const SMALLEST = 1e-10;
const SUMS = `array_to_json(ARRAY[${MEASURES.map((measure) => `sum(${columnOf(measure)})`).join(", ")}]) AS sums`;

export interface Sums {
  /** A value of the split's dimension. Null for all the selected runs. */
  key: string | null;
  /** An index into the periods. */
  period: number;
  measures: Measures;
}

/** The sums of each period: over all runs, and over each of the `most` values of `split` that have the most runs. */
export async function readSums(
  { pool }: Database,
  selection: Selection,
  periods: Period[],
  split: { by: Dimension; most: number } | undefined,
): Promise<Sums[]> {
  const { where, values, bind } = conditionOf(selection);
  const period = `width_bucket(day, ${bind(periods.map(({ from }) => from))}::date[]) - 1 AS period`;
  const rowsBy = (dimensions: Dimension[]): string =>
    `metric_days WHERE shape = ${shapeOf([...filtered(selection), ...dimensions])} AND ${where}`;
  const queries = [`SELECT NULL AS key, ${period}, ${SUMS} FROM ${rowsBy([])} GROUP BY period`];
  if (split) {
    const { by, most } = split;
    const largest = `
      SELECT ${by} FROM ${rowsBy([by])} GROUP BY ${by} HAVING sum(runs) > 0
      ORDER BY sum(runs) DESC, ${by} COLLATE "C" LIMIT ${bind(most)}`;
    queries.push(
      `SELECT ${by}, ${period}, ${SUMS} FROM ${rowsBy([by])} AND ${by} = ANY(ARRAY(${largest})) GROUP BY ${by}, period`,
    );
  }
  // One statement, so that the groups and the whole are of the same moment.
  const { rows } = await pool.query<Omit<Sums, "measures"> & { sums: number[] }>(queries.join(" UNION ALL "), values);
  return rows.map(({ sums, ...row }) => ({ ...row, measures: measuresOf((_, index) => settled(sums[index] ?? 0)) }));
}

export function without(whole: Measures, part: Measures): Measures {
  return measuresOf((measure) => settled(whole[measure] - part[measure]));
}

function settled(value: number): number {
  return value < SMALLEST ? 0 : value;
}
