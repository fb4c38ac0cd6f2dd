import { oneLine } from "@/server/base/visible";
import type { Card, Starter } from "@/server/run/board";
import type { StageLine, StageStatus } from "@/server/workflow/view";
import { waitsOf, type Wait } from "./waits";
import type { Work } from "./work";

const LINE_CHARACTERS = 200;
const OPEN: StageStatus[] = ["waiting", "running", "asking"];

/** With `stage`, the card speaks only of that stage. */
export function cardOf(work: Work, stage?: string): Card {
  const { run, children } = work;
  const { name, title, objective, author, origin, workflow, cost } = run.summary;
  const lines = linesAt(work);
  const isAbout = (wait: Wait): boolean => stage === undefined || wait.stage === undefined || wait.stage === stage;
  const wait = waitsOf(work).find(isAbout) as Wait;
  const arrival = lines.find((line) => stage === undefined || line.name === stage)?.since;
  // A child counts in its parent only once it has ended.
  const costs = [cost, ...children.map(({ summary }) => summary.cost)].map(({ usd }) => usd);
  return {
    runId: run.id,
    name: oneLine(name, LINE_CHARACTERS),
    title: oneLine(title ?? objective, LINE_CHARACTERS),
    isWorkflow: workflow !== undefined,
    phase: wait.phase,
    verdict: run.verdict as Card["verdict"],
    review: run.review as Card["review"],
    stages: [...new Set(lines.map((line) => line.name))],
    waitsFor: wait.words && oneLine(wait.words, LINE_CHARACTERS),
    since: new Date(wait.since ?? arrival ?? run.createdAt).toISOString(),
    origin: { by: starterOf(work), words: oneLine(origin ?? author, LINE_CHARACTERS) },
    usd: costs.includes(null) ? null : costs.reduce<number>((sum, usd) => sum + (usd ?? 0), 0),
    page: wait.page ?? `/runs/${run.id}${stage === undefined ? "" : `?stage=${stage}`}`,
  };
}

export function starterOf({ run }: Work): Starter {
  return run.summary.origin === undefined ? "person" : "trigger";
}

/** The stages that are under way. Between two, the run is at the next. */
function linesAt({ run }: Work): StageLine[] {
  const lines = run.status === "finished" ? [] : (run.summary.workflow?.stages ?? []);
  const open = lines.filter(({ status }) => OPEN.includes(status));
  const next = lines.find(({ status }) => status === "pending") ?? lines.at(-1);
  return open.length > 0 || !next ? open : [next];
}
