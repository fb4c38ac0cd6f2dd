import { describeChild } from "@/server/receipt/children";
import { childOf } from "@/server/run/children";
import { winnerOf } from "@/server/run/contest";
import type { EventOf, JournalEvent } from "@/server/run/events";
import type { RunState } from "@/server/run/state";
import type { Line, Words } from "./line";

/** What became of a run's children, in words. */
export function childWords(
  event: EventOf<"child.started" | "child.reported" | "candidate.chosen">,
  run: RunState,
): Words {
  if (event.type === "candidate.chosen")
    return [
      ["heading", `The winner is ${winnerOf(run)?.label}`],
      ["quiet", event.reason],
    ];
  const child = childOf(run, event.childId);
  // The workflow tells of a stage's end itself.
  if (!child || (child.role === "stage" && event.type === "child.reported")) return [];
  const { runId, role, label, readOnly = false } = child;
  const named = `${readOnly ? "read-only " : ""}${role} ${tagOf(run, runId)} ${runId}`;
  if (event.type === "child.started") return [["quiet", `Started the ${named}: ${label}`]];
  const { report } = event;
  return [[report.stop ? "warn" : "quiet", `The ${named}: ${describeChild({ ...report, role, readOnly })}`]];
}

/** Marks the lines of one child, such as "[2]". */
export function tagOf({ family }: RunState, childId: string): string {
  return `[${family.children.findIndex(({ runId }) => runId === childId) + 1}]`;
}

/** A child's lines as they stand in its parent's story, which tells of its start and its end itself. */
export function tagged(tag: string, { type }: JournalEvent, lines: Line[]): Line[] {
  if (tag === "") return lines;
  if (type === "run.created" || type === "run.finished") return [];
  return lines.map(({ tone, text }) => ({ tone: tone === "heading" ? "quiet" : tone, text: `${tag} ${text}` }));
}
