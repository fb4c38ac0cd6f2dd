import { columnOf, DIMENSIONS, MEASURES, type Dimension } from "./measures";

const COLUMNS = MEASURES.map(columnOf);
const KEY = `organisation_id, shape, day, ${DIMENSIONS.join(", ")}`;

// A contract may be used only once, so it is not combined with all the others: that would be 16 more rows for each run.
const SHAPES = "CUBE (project, agent, model, harness), (contract), (project, contract)";

/** The `shape` of the rows of `metric_days` that tell these dimensions apart. Undefined when only `run_facts` does. */
export function shapeOf(used: Dimension[]): number | undefined {
  if (used.includes("contract") && used.some((each) => each !== "contract" && each !== "project")) return undefined;
  return DIMENSIONS.reduce((bits, dimension) => bits * 2 + Number(!used.includes(dimension)), 0);
}

/** A statement that adds the rows of `facts` to the daily sums, or takes them out. */
export function rollUp(facts: string, sign: "+" | "-"): string {
  return `
    INSERT INTO metric_days (${KEY}, ${COLUMNS.join(", ")})
    SELECT organisation_id, GROUPING(${DIMENSIONS.join(", ")}), day,
      ${DIMENSIONS.map((dimension) => `coalesce(${dimension}, '')`).join(", ")},
      ${COLUMNS.map((column) => `${sign}sum(${column})`).join(", ")}
    FROM ${facts} GROUP BY organisation_id, day, GROUPING SETS (${SHAPES})
    ON CONFLICT (${KEY}) DO UPDATE
    SET ${COLUMNS.map((column) => `${column} = metric_days.${column} + excluded.${column}`).join(", ")}`;
}
