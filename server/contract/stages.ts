/** Checks run in this order, cheapest first. */
export const STAGES = ["syntax", "types", "unit", "integration", "semantic"] as const;
export type Stage = (typeof STAGES)[number];
