import { describeClauses } from "./clauses";
import type { Clause } from "./contract";
import type { Problem } from "./findings";
import { parseContract } from "./parse";

/** What `belay check` and the editor show of a contract. */
export interface ContractReport {
  valid: boolean;
  problems: Problem[];
  warnings: Problem[];
  clauses: Clause[];
}

export function reportOn(text: string): ContractReport {
  const parsed = parseContract(text);
  return parsed.ok
    ? { valid: true, problems: [], warnings: parsed.warnings, clauses: describeClauses(parsed.contract) }
    : { valid: false, problems: parsed.problems, warnings: [], clauses: [] };
}
