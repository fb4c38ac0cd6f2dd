import type { PlanStep } from "@/server/run/plan";

/** The line from a step's row down to the last step that needs it. */
export interface Lane {
  id: string;
  from: number;
  to: number;
  /** 0 is nearest to the steps. */
  column: number;
}

/** Each step must come after those that it needs. */
export function lanesOf(steps: PlanStep[]): Lane[] {
  const busyUntil: number[] = [];
  return steps.flatMap(({ id }, from) => {
    const to = steps.findLastIndex(({ needs }) => needs.includes(id));
    if (to === -1) return [];
    const free = busyUntil.findIndex((row) => row <= from);
    const column = free === -1 ? busyUntil.length : free;
    busyUntil[column] = to;
    return [{ id, from, to, column }];
  });
}
