import type { Contract } from "@/server/contract/contract";
import { ladderOf } from "@/server/contract/ladder";
import type { Verification } from "./state";

/** How far one attempt got, from evidence alone. */
export interface Progress {
  /** Checks run up to the first stage that fails. None runs after a broken clause or a failed set-up. */
  stages: { reached: number; total: number };
  checks: { passed: number; total: number };
  /** Without those of hidden checks, since the agent is told these figures. */
  tests: { passed: number; failed: number };
  /** Of `acceptance`, by the judge. */
  sentences: { held: number; total: number };
}

export function progressOf(contract: Contract, { checks, rulings }: Verification): Progress {
  const ladder = ladderOf(contract);
  const counts = checks.flatMap(({ hidden, tests }) => (hidden || !tests ? [] : [tests]));
  const sum = (status: "passed" | "failed"): number => counts.reduce((total, each) => total + each[status], 0);
  return {
    stages: {
      reached: new Set(checks.map(({ stage }) => stage)).size,
      total: new Set(ladder.map(({ check }) => check.stage)).size,
    },
    checks: { passed: checks.filter(({ status }) => status === "passed").length, total: ladder.length },
    tests: { passed: sum("passed"), failed: sum("failed") },
    sentences: {
      held: rulings.filter(({ section, decision }) => section === "acceptance" && decision === "holds").length,
      total: contract.acceptance.sentences.length,
    },
  };
}

/** The first figure that differs decides. */
export function beats(one: Progress, other: Progress): boolean {
  const theirs = rankOf(other);
  const lead = rankOf(one).map((figure, index) => figure - (theirs[index] ?? 0));
  return (lead.find((difference) => difference !== 0) ?? 0) > 0;
}

function rankOf({ stages, checks, tests, sentences }: Progress): number[] {
  return [stages.reached, checks.passed, sentences.held, tests.passed, -tests.failed];
}

export function describeProgress({ stages, checks, tests, sentences }: Progress): string {
  const figures = [
    checks.total > 0 && `${checks.passed} of ${checks.total} ${checks.total === 1 ? "check" : "checks"} passed`,
    stages.total > 1 && `stage ${stages.reached} of ${stages.total} reached`,
    tests.passed + tests.failed > 0 && `${tests.passed} of ${tests.passed + tests.failed} tests passed`,
    sentences.total > 0 && `${sentences.held} of ${sentences.total} sentences held`,
  ];
  return figures.filter(Boolean).join(", ") || "nothing to measure";
}
