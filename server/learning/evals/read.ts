import { BelayError } from "@/server/base/errors";
import { oneLine } from "@/server/base/visible";
import type { Database } from "@/server/database/connect";
import type { Eval, EvalSuite } from "@/server/database/generated/client";
import { counted } from "@/server/receipt/figures";
import { CASE_KINDS, TRIALS_HELD, type CaseKind, type Grouped, type TrialState } from "@/server/run/evals";
import type { Verdict } from "@/server/run/records";
import { SPLITS, type Split } from "@/server/run/trial";
import { compare, figuresOf, type Comparison, type Figures, type Measured } from "./results";
import { STOP_DETAILS, type EvalStop } from "./schedule";
import { casesNeeded, holm } from "./statistics";
import { PROOF, termsIn, type EvalTerms, type Variant } from "./terms";

export type EvalRow = Eval & { suite: EvalSuite };

export interface EvalSummary extends Pick<EvalTerms, "purpose" | "trials" | "concurrency"> {
  id: string;
  projectId: string;
  suite: string;
  status: "running" | "finished";
  stop: EvalStop | null;
  author: string;
  labels: string[];
  /** How many trials are in each state. */
  states: Record<TrialState, number>;
  /** By the runs that have ended, also those that were lost to a fault. */
  spentUsd: number;
  maxUsd: number | null;
  createdAt: string;
  finishedAt: string | null;
}

export interface TrialView {
  variant: number;
  state: TrialState;
  runId: string | null;
  verdict: Verdict | null;
  detail: string | null;
  activeMs: number;
}

export interface CaseResult {
  name: string;
  passed: number;
  /** Those that passed or failed, over all variants. */
  trials: number;
  id: string;
  kind: CaseKind;
  split: Split;
  /** In a proof: it failed untouched, and passed with its reference solution. */
  proved?: boolean;
  /** Why it is not proved. */
  problem?: string | undefined;
  runs: TrialView[];
}

export interface EvalView extends EvalSummary {
  /** The mean over the cases, and over all variants. Null while no trial counts. */
  passRate: number | null;
  cases: CaseResult[];
  /** Every trial was verified. In a proof: every case is proved. */
  succeeded: boolean;
  variants: (Variant & { figures: Grouped<Figures>; againstBaseline: Grouped<Comparison> | null })[];
  /** What a reader must know before believing the figures. */
  notes: string[];
}

type Trial = Measured & TrialView & { of: { id: string; name: string; kind: CaseKind; split: Split } };

export async function findEval({ prisma }: Database, id: string): Promise<EvalRow> {
  const row = await prisma.eval.findFirst({ where: { id }, include: { suite: true } });
  if (row) return row;
  throw new BelayError("not_found", `There is no eval "${oneLine(id)}". "belay evals" lists them.`);
}

export async function summariesOf({ prisma }: Database, rows: EvalRow[]): Promise<EvalSummary[]> {
  const groups = await prisma.evalTrial.groupBy({
    by: ["evalId", "state"],
    where: { evalId: { in: rows.map(({ id }) => id) } },
    _count: true,
    _sum: { spentUsd: true },
  });
  return rows.map((row) => {
    const own = groups.filter(({ evalId }) => evalId === row.id);
    const { purpose, trials, concurrency, author, variants, maxUsd } = termsIn(row);
    return {
      id: row.id,
      projectId: row.projectId,
      suite: row.suite.name,
      purpose,
      status: row.finishedAt ? "finished" : "running",
      stop: row.stop as EvalStop | null,
      author: author.name,
      labels: variants.map(({ label }) => label),
      trials,
      concurrency,
      states: { ...NO_TRIALS, ...Object.fromEntries(own.map(({ state, _count: count }) => [state, count])) },
      spentUsd: own.reduce((total, { _sum: { spentUsd } }) => total + (spentUsd ?? 0), 0),
      maxUsd: maxUsd ?? null,
      createdAt: row.createdAt.toISOString(),
      finishedAt: row.finishedAt?.toISOString() ?? null,
    };
  });
}

const NO_TRIALS: EvalSummary["states"] = { waiting: 0, running: 0, passed: 0, failed: 0, fault: 0, skipped: 0 };

/** How many of its runs are paused, or wait at a cap of the project. Only a person or the calendar moves those on. */
export function heldRuns({ prisma }: Database, evalId: string): Promise<number> {
  return prisma.run.count({ where: { evalId, OR: [{ status: "paused" }, { status: "waiting", capped: true }] } });
}

/** With `split`, nothing in the view comes from the other one: no name, run, count or figure. */
export async function readEval(database: Database, row: EvalRow, split?: Split): Promise<EvalView> {
  const terms = termsIn(row);
  const [summary] = await summariesOf(database, [row]);
  const trials = await trialsOf(database, row.id, split);
  const states = { ...NO_TRIALS };
  for (const { state } of trials) states[state]++;
  const cases = casesIn(trials, terms);
  const sides = terms.variants.map((_variant, place) => trials.filter(({ variant }) => variant === place));
  const comparisons = terms.purpose === "measure" ? againstFirst(sides) : [];
  const isHeld = !row.finishedAt && (await heldRuns(database, row.id)) > 0;
  const isProof = terms.purpose === "proof";
  return {
    passRate: figuresOf(trials).passRate?.value ?? null,
    cases,
    succeeded: trials.length > 0 && (isProof ? cases.every(({ proved }) => proved) : states.passed === trials.length),
    ...summary!,
    states,
    spentUsd: trials.reduce((total, { spentUsd }) => total + spentUsd, 0),
    variants: terms.variants.map((variant, place) => ({
      ...variant,
      figures: grouped([sides[place]!], ([side]) => figuresOf(side!)),
      againstBaseline: comparisons[place - 1] ?? null,
    })),
    notes: [...(isHeld ? [TRIALS_HELD] : []), ...notesOn(row, trials, isProof ? Infinity : cases.length)],
  };
}

/** Pairs variants of two evals. A case that was edited in between is another case, and is left out. */
export async function compareEvals(
  database: Database,
  baseline: { row: EvalRow; variant: number },
  candidate: { row: EvalRow; variant: number },
): Promise<Grouped<Comparison>> {
  const sides = [baseline, candidate].map(async ({ row, variant }) => {
    const { length } = termsIn(row).variants;
    if (variant >= length) throw new BelayError("bad_input", `${row.id} has only ${counted(length, "variant")}.`);
    return (await trialsOf(database, row.id)).filter((trial) => trial.variant === variant);
  });
  return againstFirst(await Promise.all(sides))[0]!;
}

async function trialsOf(
  { prisma }: Database,
  evalId: string,
  split?: Split,
): Promise<(Trial & { spentUsd: number })[]> {
  const rows = await prisma.evalTrial.findMany({
    where: { evalId, case: { split } },
    orderBy: { place: "asc" },
    include: { case: { select: { id: true, name: true, kind: true, split: true, digest: true } } },
  });
  return rows.map(({ case: { digest, ...of }, state, verdict, ...trial }) => ({
    ...trial,
    state: state as TrialState,
    verdict: verdict as Verdict | null,
    caseKey: `${digest} ${of.name}`,
    of: of as Trial["of"],
  }));
}

function casesIn(trials: Trial[], { purpose }: EvalTerms): CaseResult[] {
  const cases = new Map<string, CaseResult>();
  for (const { of, variant, state, runId, verdict, detail, activeMs } of trials) {
    const { name, ...about } = of;
    const result = cases.get(of.id) ?? { name, passed: 0, trials: 0, ...about, runs: [] };
    result.runs.push({ variant, state, runId, verdict, detail, activeMs });
    if (state === "passed") result.passed++;
    if (state === "passed" || state === "failed") result.trials++;
    cases.set(of.id, result);
  }
  if (purpose !== "proof") return [...cases.values()];
  return [...cases.values()].map((each) => {
    const problem = each.runs.map(flawInProof).find(Boolean);
    return { ...each, proved: !problem, problem };
  });
}

function flawInProof({ variant, state, verdict, detail }: TrialView): string | undefined {
  if (state !== "passed" && state !== "failed") return detail ?? "It has not ended.";
  if (variant === PROOF.reference)
    return state === "passed" ? undefined : `Its reference solution does not pass. ${detail}`;
  if (state === "passed") return "It passes with no work at all.";
  return verdict === "failed" ? undefined : `No check fails before the work. ${detail}`;
}

function againstFirst(sides: Trial[][]): Grouped<Comparison>[] {
  const families = grouped(sides, ([baseline, ...others]) => {
    const corrected = holm(others.map((side) => compare(baseline!, side).p ?? 1));
    return others.map((side, index) => compare(baseline!, side, () => corrected[index]!, others.length));
  });
  const pick = <Key extends string>(
    groups: Partial<Record<Key, Comparison[]>>,
    index: number,
  ): Partial<Record<Key, Comparison>> =>
    Object.fromEntries(
      Object.entries(groups).map(([key, family]) => [key, (family as Comparison[])[index]]),
    ) as Partial<Record<Key, Comparison>>;
  return families.all.map((all, index) => ({
    all,
    splits: pick(families.splits, index),
    kinds: pick(families.kinds, index),
  }));
}

function grouped<Result>(sides: Trial[][], resultOf: (sides: Trial[][]) => Result): Grouped<Result> {
  const by = (field: "split" | "kind", values: readonly string[]): Record<string, Result> =>
    Object.fromEntries(
      values.flatMap((value) => {
        const within = sides.map((side) => side.filter(({ of }) => of[field] === value));
        return within.some((side) => side.length > 0) ? [[value, resultOf(within)]] : [];
      }),
    );
  return { all: resultOf(sides), splits: by("split", SPLITS), kinds: by("kind", CASE_KINDS) };
}

function notesOn(row: EvalRow, trials: Trial[], cases: number): string[] {
  const having = (state: TrialState): Trial[] => trials.filter((trial) => trial.state === state);
  const [faults, skipped] = [having("fault"), having("skipped")];
  const needed = casesNeeded(termsIn(row).variants.length - 1);
  const stop = row.stop ? `${STOP_DETAILS[row.stop as EvalStop]} ` : "";
  return [
    cases < needed &&
      `With ${counted(cases, "case")}, this suite is too small to decide between ${needed > casesNeeded(1) ? "so many" : "two"} harnesses, models or agents. That takes at least ${needed}.`,
    faults.length > 0 &&
      `Not counted: ${counted(faults.length, "trial")} lost to a fault of the infrastructure. The first: ${faults[0]?.detail}`,
    skipped.length > 0 &&
      `${stop}Not counted: ${counted(skipped.length, "skipped trial")}, so the figures may be biased.`,
  ].filter((note) => note !== false);
}
