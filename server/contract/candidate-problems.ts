import { MAX_CANDIDATES, MIN_CANDIDATES } from "./candidates";
import type { Finding } from "./findings";
import type { Placed } from "./read-tree";
import type { WrittenContract } from "./written";

/** What is wrong with `best_of` as a whole, or beside the contract's other keys. */
export function candidateProblems({ best_of: written, agent, judge }: WrittenContract, placed: Placed[]): Finding[] {
  if (!written) return [];
  const at = (name: string, message: string): Finding => ({
    span: placed.find(({ field }) => field === name)?.node.span ?? [0, 0],
    message,
  });
  const total = written.reduce((sum, each) => sum + (typeof each === "string" ? 1 : (each.copies ?? 1)), 0);
  const range = `"best_of" takes ${MIN_CANDIDATES} to ${MAX_CANDIDATES} candidates, and has ${total}.`;
  return [
    ...(total < MIN_CANDIDATES ? [at("best_of", `${range} For one agent, write "agent".`)] : []),
    ...(total > MAX_CANDIDATES ? [at("best_of", `${range} Remove some.`)] : []),
    ...(agent ? [at("agent", 'with "best_of", each candidate names its own agent. Keep either key.')] : []),
    ...(judge === true
      ? [at("judge", 'one model must judge all the candidates. Write "judge: { model: anthropic/MODEL }".')]
      : []),
  ];
}
