/** One line of the table: what Belay did, beside its floor or peer in the same run. */
export interface Figure {
  measure: string;
  belay: string;
  beside: string;
  result: string;
  target: string;
  met: boolean;
}

export function percentile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))] ?? NaN;
}

export function median(values: number[]): number {
  return percentile(values, 0.5);
}

/** Takes the contenders in turn, so that a machine whose speed drifts slows them all. The first round only warms up. */
export async function inTurns<Name extends string>(
  rounds: number,
  contenders: Record<Name, () => Promise<number>>,
): Promise<Record<Name, number>> {
  const entries = Object.entries<() => Promise<number>>(contenders);
  const samples = entries.map((): number[] => []);
  for (let round = 0; round <= rounds; round += 1) {
    for (const [index, [, measure]] of entries.entries()) {
      const value = await measure();
      if (round > 0) samples[index]?.push(value);
    }
  }
  return Object.fromEntries(entries.map(([name], index) => [name, median(samples[index] ?? [])])) as Record<
    Name,
    number
  >;
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export const ms = (value: number): string => `${value.toFixed(value < 10 ? 2 : 0)} ms`;
export const times = (value: number): string => `${value.toFixed(2)} ×`;

export function rowOf({ measure, belay, beside, result, target, met }: Figure): string {
  return `| ${[measure, belay, beside, result, target, met ? "yes" : "no"].join(" | ")} |`;
}

export const TABLE_HEAD = "| Measure | Belay | Beside it | Result | Target | Met |\n|---|---|---|---|---|---|";
