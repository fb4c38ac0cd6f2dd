import { oneLine } from "@/server/base/visible";
import type { CaseResult, EvalView } from "@/server/learning/evals/read";
import type { Comparison, Figures } from "@/server/learning/evals/results";
import { counted, formatDuration, formatUsd } from "@/server/receipt/figures";
import { formatChange, formatRate, formatShare, groupsIn, SPLIT_WORDS, type Grouped } from "@/server/run/evals";
import { table } from "../output";

const DETAIL_CHARACTERS = 100;

export function evalText(view: EvalView): string {
  const ended = view.states.passed + view.states.failed + view.states.fault + view.states.skipped;
  const course = view.status === "running" ? `, ${ended} ended so far` : "";
  const planned = counted(ended + view.states.waiting + view.states.running, "trial");
  const head = `${view.id}: ${view.suite}, ${counted(view.cases.length, "case")}, ${planned}${course}, ${formatUsd(view.spentUsd)} of known spend`;
  const body = view.purpose === "proof" ? proofText(view) : measureText(view);
  return [head, ...body, ...view.notes.map((note) => oneLine(note))].join("\n\n");
}

export function comparisonText(comparison: Grouped<Comparison>): string {
  const { usd, activeMs, missing } = comparison.all;
  const changes = [
    usd !== null && formatChange(usd, formatUsd),
    activeMs !== null && formatChange(activeMs, formatDuration),
  ].filter(Boolean);
  return table([
    ...groupsIn(comparison).map(([name, { sentence }]) => [name, sentence]),
    ...(changes.length > 0 ? [["each trial", changes.join(", ")]] : []),
    ...(missing > 0 ? [["left out", `${counted(missing, "trial")} without a result`]] : []),
  ]);
}

function proofText({ cases }: EvalView): string[] {
  const rows = cases.map(({ name, proved, problem, runs }) => [
    name,
    proved ? "proved" : "NOT PROVED",
    oneLine(problem ?? runs.findLast(({ state }) => state === "passed")?.detail ?? ""),
  ]);
  const proved = cases.filter((each) => each.proved).length;
  return [
    table(rows),
    `Proved ${proved} of ${cases.length}. A proved case fails untouched, and passes with its reference solution.`,
  ];
}

function measureText({ cases, variants }: EvalView): string[] {
  const isOne = variants.length === 1;
  const rows = cases.map((result) => [
    result.name,
    result.kind,
    SPLIT_WORDS[result.split],
    ...variants.map((_variant, place) => scoreOf(result, place)),
    oneLine(result.runs.find(({ state }) => state !== "passed")?.detail ?? "", DETAIL_CHARACTERS),
  ]);
  const heads = isOne ? ["PASSED"] : variants.map((_variant, place) => `#${place + 1}`);
  return [
    table([["CASE", "KIND", "SPLIT", ...heads, "FIRST FAILURE"], ...rows]),
    ...variants.flatMap(({ label, figures, againstBaseline }, place) => [
      `${isOne ? "" : `#${place + 1} ${label}\n`}${figuresText(figures)}`,
      ...(againstBaseline ? [`#${place + 1} against #1\n${comparisonText(againstBaseline)}`] : []),
    ]),
  ];
}

function scoreOf({ runs }: CaseResult, place: number): string {
  const count = (wanted: string): number =>
    runs.filter(({ variant, state }) => variant === place && state === wanted).length;
  return `${count("passed")}/${count("passed") + count("failed")}`;
}

function figuresText(figures: Grouped<Figures>): string {
  const k = Math.max(1, figures.all.passHatK.length);
  const rows = groupsIn(figures).map(([name, { cases, passRate, passHatK, usd, activeMs }]) => [
    name,
    String(cases),
    formatRate(passRate),
    passHatK[k - 1] === undefined ? "" : formatShare(passHatK[k - 1]!),
    activeMs === null ? "" : formatUsd(usd),
    activeMs === null ? "" : formatDuration(activeMs),
  ]);
  return table([["", "CASES", "PASS RATE (95 % INTERVAL)", `PASS^${k}`, "COST OF A TRIAL", "TIME"], ...rows]);
}
