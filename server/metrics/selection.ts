import { DIMENSIONS, type Dimension } from "./measures";
import type { Period } from "./periods";

/** The runs of one organisation that finished in a range, and have each of these values. `project` is an id. */
export interface Selection extends Period {
  organisationId: string;
  filters: { [Each in Dimension]?: string | undefined };
}

export function filtered({ filters }: Selection): Dimension[] {
  return DIMENSIONS.filter((dimension) => filters[dimension] !== undefined);
}

/** A condition on `run_facts` or `metric_days`. `bind` adds a value of the caller's own, and gives its placeholder. */
export function conditionOf(selection: Selection): { where: string; values: unknown[]; bind(value: unknown): string } {
  const values: unknown[] = [];
  const bind = (value: unknown): string => `$${values.push(value)}`;
  const where = [
    `organisation_id = ${bind(selection.organisationId)}`,
    `day BETWEEN ${bind(selection.from)}::date AND ${bind(selection.to)}::date`,
    ...filtered(selection).map((dimension) => `${dimension} = ${bind(selection.filters[dimension])}`),
  ].join(" AND ");
  return { where, values, bind };
}
