import { turnsUsed } from "@/server/run/children";
import type { Effect } from "@/server/run/effects";
import type { CheckResult, TestCase } from "@/server/run/evidence";
import type { Stop, Verdict } from "@/server/run/records";
import type { Cost, RunState } from "@/server/run/state";
import type { RunStatus } from "@/server/run/summary";
import { standingVerification } from "@/server/run/verdict";
import { counted, formatCost, formatDuration, formatTests } from "./figures";

const MAX_DIFFERING_TESTS = 200;

export interface Side {
  runId: string;
  name: string;
  status: RunStatus;
  verdict: Verdict | null;
  stop: Stop | null;
  model: string | null;
  harness: string;
  forkOf: { runId: string; seq: number } | null;
  attempts: number;
  turns: number;
  activeMs: number;
  cost: Cost;
  tree: string;
  /** Its own that were sent, and the inherited ones whose results it used. */
  effects: (Pick<Effect, "id" | "tool" | "args" | "state"> & { inherited: boolean })[];
}

type CheckSide = Pick<CheckResult, "status" | "tests"> | null;

export interface Comparison {
  a: Side;
  b: Side;
  /** Null where the check did not run on that side's present files. */
  checks: { name: string; a: CheckSide; b: CheckSide }[];
  /** Of the checks that ran on both sides: the first tests that ended differently, or that only one side has. */
  tests: { check: string; name: string; a: TestCase["status"] | null; b: TestCase["status"] | null }[];
  /** A patch from the text of a's contract to b's. Empty when they are equal. */
  contractDiff: string;
  /** A patch from a's files to b's, or why there is none. */
  resultDiff: { patch: string } | { problem: string };
}

export function sideOf(run: RunState, status: RunStatus): Side {
  const { runId, name, harness, activeMs, cost, tree, fork } = run;
  const outcome = run.outcomes.at(-1);
  const reused = run.inheritedEffects.filter(({ id }) => run.reusedEffects.includes(id));
  return {
    runId,
    name,
    status,
    verdict: outcome?.verdict ?? null,
    stop: outcome?.stop ?? null,
    model: run.model?.id ?? null,
    harness,
    forkOf: fork ? { runId: fork.of, seq: fork.seq } : null,
    attempts: run.attempt,
    turns: turnsUsed(run),
    activeMs,
    cost,
    tree,
    effects: [...reused, ...run.effects.filter(({ sends }) => sends > 0)].map(({ id, tool, args, state }) => ({
      id,
      tool,
      args,
      state,
      inherited: run.reusedEffects.includes(id),
    })),
  };
}

export function compareEvidence(a: RunState, b: RunState): Pick<Comparison, "checks" | "tests"> {
  const pairs = paired(standingVerification(a)?.checks ?? [], standingVerification(b)?.checks ?? []);
  const brief = (check: CheckResult | undefined): CheckSide =>
    check ? { status: check.status, tests: check.tests } : null;
  const tests = pairs.flatMap(([check, left, right]) =>
    (left && right ? paired(left.cases ?? [], right.cases ?? []) : [])
      .filter(([, one, other]) => one?.status !== other?.status)
      .map(([name, one, other]) => ({ check, name, a: one?.status ?? null, b: other?.status ?? null })),
  );
  return {
    checks: pairs.map(([name, left, right]) => ({ name, a: brief(left), b: brief(right) })),
    tests: tests.slice(0, MAX_DIFFERING_TESTS),
  };
}

/** Of two with one name, the first counts: failed tests are listed first. */
function paired<Item extends { name: string }>(a: Item[], b: Item[]): [string, Item | undefined, Item | undefined][] {
  const byName = (items: Item[]): Map<string, Item> => new Map(items.toReversed().map((item) => [item.name, item]));
  const [left, right] = [byName(a), byName(b)];
  return [...new Set([...a, ...b].map(({ name }) => name))].map((name) => [name, left.get(name), right.get(name)]);
}

export type Row = [label: string, a: string, b: string];

/** The figures of both sides in words, for a table. */
export function figureRows({ a, b }: Comparison): Row[] {
  const row = (label: string, of: (side: Side) => string): Row => [label, of(a), of(b)];
  return [
    row("Model", ({ model }) => model ?? "none"),
    row("Harness", ({ harness }) => harness),
    row("Attempts", ({ attempts }) => String(attempts)),
    row("Turns", ({ turns }) => String(turns)),
    row("Time", ({ activeMs }) => formatDuration(activeMs)),
    row("Cost", ({ cost }) => formatCost(cost)),
    row("Effects", ({ effects }) => `${counted(effects.filter(({ inherited }) => !inherited).length, "effect")} sent`),
  ];
}

export function checkRows({ checks }: Comparison): Row[] {
  const words = (side: CheckSide): string =>
    side ? `${side.status.replace("_", " ")}${side.tests ? ` (${formatTests(side.tests)})` : ""}` : "not run";
  return checks.map(({ name, a, b }) => [name, words(a), words(b)]);
}

export function testRows({ tests }: Comparison): Row[] {
  return tests.map(({ check, name, a, b }) => [`${check}: ${name}`, a ?? "not listed", b ?? "not listed"]);
}
