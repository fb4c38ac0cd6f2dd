import { measuredAttempts } from "@/server/run/attempts";
import { describeProgress } from "@/server/run/progress";
import type { RunState } from "@/server/run/state";
import { section, type Part } from "../part";

const MAX_ATTEMPTS_TOLD = 10;

export const PROGRESS: Part = {
  name: "progress",
  title: "Progress of earlier attempts",
  cut: "start",
  text: (run) => (run.delegation ? "" : section("Progress, as Belay measured it", earlierProgress(run))),
};

export const ATTEMPT: Part = {
  name: "attempt",
  title: "Attempt and budget",
  cut: "never",
  text: ({ attempt, contract: { budget }, delegation, parent }) =>
    parent?.role === "subagent"
      ? `You may take ${budget.turns} turns, the one that calls finish included.`
      : delegation
        ? ""
        : `This is attempt ${attempt} of ${budget.attempts}. The run may take ${budget.turns} turns in all.`,
};

function earlierProgress(run: RunState): string[] {
  const earlier = measuredAttempts(run).filter(({ attempt }) => attempt < run.attempt);
  if (earlier.length === 0) return [];
  const { stalledAttempts } = run.contract.budget;
  return [
    ...earlier
      .slice(-MAX_ATTEMPTS_TOLD)
      .map(({ attempt, progress }) => `Attempt ${attempt}: ${describeProgress(progress)}`),
    ...(stalledAttempts ? [`The run stops after ${stalledAttempts} in a row that do not beat the best one.`] : []),
    ...(run.recovery.isRepeating
      ? [
          "You are repeating yourself: the same files have failed in the same way twice. If they do so again, the run stops.",
        ]
      : []),
  ];
}
