import type { Contract } from "@/server/contract/contract";
import type { RunState } from "./state";

/** From the weakest to the strongest. The first three advise the agent, and code holds the last two. */
export const STEPS = ["explanation", "checklist", "template", "check", "policy"] as const;
export type Step = (typeof STEPS)[number];

export const STEP_WORDS: Record<Step, { title: string; becomes: string }> = {
  explanation: { title: "Explanation", becomes: "A memory file in a new harness version, which is in every brief." },
  checklist: { title: "Checklist", becomes: "A memory file in a new harness version, which is in every brief." },
  template: { title: "Template", becomes: "A skill in a new harness version, which the agent loads when it fits." },
  check: { title: "Automated check", becomes: "An acceptance check that the verifier adds to later runs." },
  policy: { title: "Enforced policy", becomes: "Rules in the next version of the project's policy." },
};

/** A pattern is offered its first step once it has this many runs among the latest `RUNS_BEFORE`. */
export const OFFER_THRESHOLD = 3;
export const RUNS_BEFORE = 200;
/** Whether a failure came back is counted over this many of the latest runs. */
export const RUNS_AFTER = 1000;
export const MAX_LESSON_CHARACTERS = 8000;
/** In force in one project. */
export const MAX_CHECK_LESSONS = 20;

/** Begins the name of each check that a lesson adds, so that a receipt tells it from the contract's own. */
export const LESSON_CHECK = "lesson: ";

export interface AdoptedChecks extends Pick<Contract["acceptance"], "checks" | "declared"> {
  /** By name. Null stands for every contract. */
  contracts: string[] | null;
}

export function checkNamesOf({ checks, declared }: Pick<AdoptedChecks, "checks" | "declared">): string[] {
  return [...checks, ...declared].map(({ name }) => name);
}

/**
 * `names` are the contract's and, for a stage, its workflow's. A contract with no acceptance of its own gets none,
 * since they alone would make any work `verified`.
 */
export function withAdoptedChecks(contract: Contract, names: string[], adopted: AdoptedChecks[]): Contract {
  const { acceptance } = contract;
  const fitting = adopted.filter(({ contracts }) => contracts?.some((name) => names.includes(name)) ?? true);
  const taken = new Set(checkNamesOf(acceptance));
  if (fitting.length === 0 || taken.size + acceptance.sentences.length === 0) return contract;
  // A contract cannot put a check of its own in the place of a lesson's.
  const named = <Check extends { name: string }>(check: Check): Check => {
    if (taken.has(check.name)) return named({ ...check, name: `${check.name} (adopted)` });
    taken.add(check.name);
    return check;
  };
  const checks = [...acceptance.checks, ...fitting.flatMap((each) => each.checks).map(named)];
  const declared = [...acceptance.declared, ...fitting.flatMap((each) => each.declared).map(named)];
  return { ...contract, acceptance: { ...acceptance, checks, declared } };
}

/** A workflow has those of its stages. */
export function lessonChecksIn({ contract, workflow }: RunState): string[] | undefined {
  const contracts = [contract, ...Object.values(workflow?.pins ?? {}).map(({ terms }) => terms.contract)];
  const names = contracts.flatMap(({ acceptance }) => checkNamesOf(acceptance));
  const added = new Set(names.filter((name) => name.startsWith(LESSON_CHECK)));
  return added.size > 0 ? [...added] : undefined;
}
