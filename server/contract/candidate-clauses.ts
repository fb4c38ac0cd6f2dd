import { contractFor } from "./candidates";
import type { Clause, Contract } from "./contract";

const held = (text: string, how: string): Clause => ({ section: "best_of", text, hold: "enforced", how });

/** The terms on which the candidates compete. */
export function contestClauses({ bestOf = [] }: Contract): Clause[] {
  return [
    ...bestOf.map(({ name }) => held(name, "It works in a workspace of its own, and sees nothing of the others.")),
    held("the winner", "Evidence picks it, then cost. A price that is unknown loses to any that is known."),
    held("no effects", "A candidate gets only those HTTP and MCP tools that read, since each would send its own."),
  ];
}

/** The clauses of every candidate. One that is not held alike for all says whom it is about. */
export function clausesOfCandidates(contract: Contract, describe: (contract: Contract) => Clause[]): Clause[] {
  const { bestOf = [], budget } = contract;
  const merged = new Map<string, { clause: Clause; names: Set<string> }>();
  const sections: Clause["section"][] = [];
  for (const candidate of bestOf) {
    for (const clause of describe(contractFor(contract, candidate))) {
      const key = JSON.stringify(clause);
      if (!sections.includes(clause.section)) sections.push(clause.section);
      const entry = merged.get(key) ?? { clause, names: new Set<string>() };
      merged.set(key, { ...entry, names: entry.names.add(candidate.name) });
    }
  }
  const clauses = [...merged.values()]
    .toSorted((a, b) => sections.indexOf(a.clause.section) - sections.indexOf(b.clause.section))
    .map(({ clause, names }): Clause => {
      if (clause.section === "budget") return perCandidate(clause, budget.usd);
      return names.size === bestOf.length ? clause : { ...clause, text: `${clause.text} (${[...names].join(", ")})` };
    });
  return clauses.toSpliced(
    clauses.findIndex(({ section }) => section === "agent"),
    0,
    ...contestClauses(contract),
  );
}

function perCandidate(clause: Clause, usd: number | undefined): Clause {
  return clause.text.endsWith(" USD")
    ? { ...clause, text: `${usd} USD`, how: `For all together: each candidate stops at its part, ${clause.text}.` }
    : { ...clause, how: "Each candidate stops at this limit." };
}
