interface Node {
  name: string;
  needs: string[];
  loop?: { to: string; max: number } | undefined;
}
type Graph = { stages: Node[] };

/** Work flows from `from` to `to`. A loop goes against the needs, at most `max` times. */
export type Edge = { from: string; to: string } & ({ kind: "need" } | { kind: "loop"; max: number });

export function edgesOf({ stages }: Graph): Edge[] {
  return stages.flatMap(({ name, needs, loop }): Edge[] => [
    ...needs.map((need) => ({ from: need, to: name, kind: "need" as const })),
    ...(loop ? [{ from: name, to: loop.to, kind: "loop" as const, max: loop.max }] : []),
  ]);
}

/** The stages that this one needs, at any remove, the nearest first. */
export function stagesBefore({ stages }: Graph, name: string): string[] {
  return reach(name, (each) => stages.find((stage) => stage.name === each)?.needs ?? []);
}

/** The stages that need this one, at any remove. */
export function stagesAfter({ stages }: Graph, name: string): string[] {
  return reach(name, (each) => stages.filter(({ needs }) => needs.includes(each)).map((stage) => stage.name));
}

/** A way from the stage back to itself along `needs`, if there is one. */
export function cycleThrough({ stages }: Graph, name: string): string[] | undefined {
  const ways = new Map([[name, [name]]]);
  for (const [at, way] of ways) {
    for (const need of stages.find((stage) => stage.name === at)?.needs ?? []) {
      if (need === name) return [...way, name];
      if (!ways.has(need)) ways.set(need, [...way, need]);
    }
  }
  return undefined;
}

function reach(start: string, next: (name: string) => string[]): string[] {
  const found = new Set(next(start));
  for (const name of found) for (const each of next(name)) found.add(each);
  return [...found];
}
