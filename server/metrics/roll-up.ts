import { columnOf, DIMENSIONS, MEASURES, type Dimension } from "./measures";

const COLUMNS = MEASURES.map(columnOf);
const KEY = `organisation_id, shape, day, ${DIMENSIONS.join(", ")}`;

/** The `shape` of the rows of `metric_days` that tell these dimensions apart. */
export function shapeOf(used: Dimension[]): number {
  return DIMENSIONS.reduce((bits, dimension) => bits * 2 + Number(!used.includes(dimension)), 0);
}

/** A statement that adds the rows of `facts` to the daily sums of every shape, or takes them out. */
export function rollUp(facts: string, sign: "+" | "-"): string {
  return `
    INSERT INTO metric_days (${KEY}, ${COLUMNS.join(", ")})
    SELECT organisation_id, GROUPING(${DIMENSIONS.join(", ")}), day,
      ${DIMENSIONS.map((dimension) => `coalesce(${dimension}, '')`).join(", ")},
      ${COLUMNS.map((column) => `${sign}sum(${column})`).join(", ")}
    FROM ${facts} GROUP BY organisation_id, day, CUBE (${DIMENSIONS.join(", ")})
    ON CONFLICT (${KEY}) DO UPDATE
    SET ${COLUMNS.map((column) => `${column} = metric_days.${column} + excluded.${column}`).join(", ")}`;
}
