import type { PlanStep, StepStatus } from "./plan";

/** `blocked`: it has not started, and cannot, because a step that it depends on has failed. */
export type StepStanding = StepStatus | "blocked";

export interface PlacedStep extends PlanStep {
  standing: StepStanding;
  /** The length of the longest chain of steps that it needs. */
  depth: number;
}

export const STANDING_WORDS: Record<StepStanding, string> = {
  pending: "to do",
  in_progress: "in progress",
  done: "done",
  failed: "failed",
  skipped: "skipped",
  blocked: "blocked",
};

/** The ids along one cycle, with the first again at the end. */
export function cycleIn(steps: PlanStep[]): string[] | undefined {
  const needsOf = new Map(steps.map(({ id, needs }) => [id, needs]));
  const cleared = new Set<string>();
  const visit = (id: string, path: string[]): string[] | undefined => {
    if (path.includes(id)) return [...path.slice(path.indexOf(id)), id];
    if (cleared.has(id)) return undefined;
    for (const need of needsOf.get(id) ?? []) {
      const cycle = visit(need, [...path, id]);
      if (cycle) return cycle;
    }
    cleared.add(id);
    return undefined;
  };
  for (const { id } of steps) {
    const cycle = visit(id, []);
    if (cycle) return cycle;
  }
  return undefined;
}

/** The steps as they were listed, but each after those that it needs. */
export function placeSteps(steps: PlanStep[]): PlacedStep[] {
  const byId = new Map(steps.map((step) => [step.id, step]));
  const placed = new Map<string, PlacedStep>();
  const seen = new Set<string>();
  const place = (step: PlanStep | undefined): PlacedStep[] => {
    if (step && !seen.has(step.id)) {
      seen.add(step.id);
      const needed = step.needs.flatMap((id) => place(byId.get(id)));
      const isBlocked = step.status === "pending" && needed.some(({ standing }) => isDeadEnd(standing));
      const depth = Math.max(-1, ...needed.map((each) => each.depth)) + 1;
      placed.set(step.id, { ...step, standing: isBlocked ? "blocked" : step.status, depth });
    }
    const found = step && placed.get(step.id);
    return found ? [found] : [];
  };
  steps.forEach(place);
  return [...placed.values()];
}

function isDeadEnd(standing: StepStanding): boolean {
  return standing === "failed" || standing === "blocked";
}

/** Such as "[blocked] ship: Ship it (needs build)". */
export function stepLine({ id, text, standing, needs }: PlacedStep): string {
  return `[${STANDING_WORDS[standing]}] ${id}: ${text}${needs.length > 0 ? ` (needs ${needs.join(", ")})` : ""}`;
}
