import { oneLine } from "@/server/base/visible";
import { measuredAttempts } from "@/server/run/attempts";
import { currentNotes, type Note } from "@/server/run/memory";
import { describePlan } from "@/server/run/plan";
import { describeProgress } from "@/server/run/progress";
import type { RunState } from "@/server/run/state";
import { memoryLine } from "./parts/memory";

const HEADINGS: Record<Note["kind"], string> = {
  progress: "Progress",
  decision: "Decisions",
  fact: "Facts",
  lesson: "Lessons",
};

/** Where the run stands, for an agent to read in its sandbox. Unlike the brief, it is never cut. */
export function progressFile(run: RunState): string {
  const { contract, attempt, plan, briefing } = run;
  const notes = currentNotes(run.memories).filter(({ id }) => !briefing.staleNotes.includes(id));
  return [
    "# Where this run stands\n\nBelay writes this file from the run's journal. To add to it, call `remember`.",
    `## Objective\n\n${contract.objective.trim()}\n\nThis is attempt ${attempt} of ${contract.budget.attempts}.`,
    ...list(
      `Plan: ${describePlan(plan?.steps ?? [])}`,
      (plan?.steps ?? []).map(({ status, text }) => `${status.replace("_", " ")}: ${oneLine(text)}`),
    ),
    ...list(
      "Attempts, as Belay measured them",
      measuredAttempts(run).map((each) => `Attempt ${each.attempt}: ${describeProgress(each.progress)}`),
    ),
    ...Object.entries(HEADINGS).flatMap(([kind, heading]) =>
      list(heading, notes.filter((note) => note.kind === kind).map(noteLine)),
    ),
    ...list("From the project's memory", briefing.memories.map(memoryLine)),
  ]
    .join("\n\n")
    .concat("\n");
}

function noteLine({ id, text, reason, files }: Note): string {
  const ties = files ? ` Holds until a change to ${files.map(({ path }) => path).join(" or ")}.` : "";
  return oneLine(`[${id}] ${text}${reason ? ` Reason: ${reason}` : ""}${ties}`);
}

function list(heading: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : [`## ${heading}\n\n${lines.map((line) => `- ${line}`).join("\n")}`];
}
