import type { Prediction, PredictionScore } from "@/server/run/improvements";
import { figuresOf, type Measured } from "../evals/results";

/** Over the held-in cases that both sides have a result for. Undefined when there is nothing to score it by. */
export function scorePrediction(
  { fixes, risks }: Prediction,
  baseline: Measured[],
  proposal: Measured[],
): PredictionScore | undefined {
  const changes = new Map<string, number>();
  for (const name of new Set(baseline.map(({ caseKey }) => caseKey))) {
    const [before, after] = [baseline, proposal].map(
      (side) => figuresOf(side.filter(({ caseKey }) => caseKey === name)).passRate,
    );
    if (before && after) changes.set(name, Math.sign(after.value - before.value));
  }
  const having = (sign: number): string[] => [...changes.keys()].filter((name) => changes.get(name) === sign);
  const [fixed, broken] = [having(1), having(-1)];
  const foreseen = [...fixes.filter((name) => fixed.includes(name)), ...risks.filter((name) => broken.includes(name))];
  const predicted = [...fixes, ...risks].filter((name) => changes.has(name));
  // So naming every case scores no better than naming too few.
  const either = predicted.length + fixed.length + broken.length - foreseen.length;
  return either > 0 ? { value: foreseen.length / either, fixed, broken } : undefined;
}
