import { sha256 } from "@/server/base/digest";
import type { Cause, Diagnosis, Subject } from "@/server/run/diagnosis";

const KEY_CHARACTERS = 16;

/** Runs that failed in one way. */
export interface Cluster<Member> {
  key: string;
  cause: Cause;
  signature: string;
  /** By run id. */
  members: Member[];
}

export function patternKey({ cause, signature }: Pick<Diagnosis, "cause" | "signature">): string {
  return sha256(`${cause}\n${signature}`).slice(0, KEY_CHARACTERS);
}

/** The largest first. The order of the input makes no difference. `infrastructure` is a cause like any other here. */
export function cluster<Member extends Pick<Diagnosis, "cause" | "signature"> & { runId: string }>(
  diagnoses: Member[],
): Cluster<Member>[] {
  const clusters = new Map<string, Cluster<Member>>();
  for (const member of diagnoses.toSorted((a, b) => compare(a.runId, b.runId))) {
    const key = patternKey(member);
    const known = clusters.get(key) ?? { key, cause: member.cause, signature: member.signature, members: [] };
    known.members.push(member);
    clusters.set(key, known);
  }
  return [...clusters.values()].toSorted((a, b) => b.members.length - a.members.length || compare(a.key, b.key));
}

/** Each trait with the number of runs that have it, the commonest first. */
export function commonTraits<Trait extends { kind: string; name: string } = Subject>(
  traitsByRun: Trait[][],
): (Trait & { runs: number })[] {
  const counts = new Map<string, Trait & { runs: number }>();
  for (const traits of traitsByRun) {
    for (const [id, trait] of new Map(traits.map((each) => [`${each.kind} ${each.name}`, each]))) {
      counts.set(id, { ...trait, runs: (counts.get(id)?.runs ?? 0) + 1 });
    }
  }
  return [...counts].toSorted(([a, x], [b, y]) => y.runs - x.runs || compare(a, b)).map(([, trait]) => trait);
}

function compare(one: string, other: string): number {
  return one < other ? -1 : Number(one > other);
}
