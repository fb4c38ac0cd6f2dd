import type { Agent, Candidate } from "./agent";
import type { Contract } from "./contract";

export const MIN_CANDIDATES = 2;
export const MAX_CANDIDATES = 8;

/** The contract as one candidate carries it out: `usd` is split in equal parts, and each has the other budgets whole. */
export function contractFor({ bestOf = [], ...contract }: Contract, { agent }: Pick<Candidate, "agent">): Contract {
  const { usd } = contract.budget;
  const part = usd === undefined ? {} : { usd: Math.floor((usd / bestOf.length) * 1e6 + 1e-6) / 1e6 };
  return { ...contract, agent, budget: { ...contract.budget, ...part } };
}

export function agentsOf({ agent, bestOf }: Contract): Agent[] {
  return bestOf?.map((candidate) => candidate.agent) ?? [agent];
}

/** Every scripted model of the contract. */
export function replaysOf({ agent, bestOf = [], judge }: Contract): string[] {
  const agents = [agent, ...bestOf.map((candidate) => candidate.agent)];
  const ids = [judge?.model, ...agents.flatMap(({ model, fallback, summariser }) => [model, fallback, summariser])];
  return [...new Set(ids)].filter((id): id is string => id?.startsWith("replay/") === true);
}
