import { requestIn } from "@/server/journal/approvals";
import { counted } from "@/server/receipt/figures";
import { capSentence } from "@/server/receipt/spend-sentences";
import { whatWillHappen } from "@/server/run/approvals";
import type { Phase } from "@/server/run/board";
import { holdWords } from "@/server/run/holds";
import type { ActionKind } from "@/server/workflow/definition";
import type { ActionRequest } from "@/server/workflow/events";
import type { Row, Work } from "./work";

/** One reason for which a run is where it is. */
export interface Wait {
  phase: Phase;
  words: string | null;
  /** The stage that it is about. Without one, it is about them all. */
  stage?: string | undefined;
  since?: Date | string | undefined;
  page?: string;
}

/** A run with several reasons stands under the first of these. */
const URGENCY: Phase[] = ["person", "review", "delivering", "working", "queued", "done"];

const ACTING: Record<ActionKind, string> = {
  deliver: "Its delivery",
  revert: "The revert",
  open_issue: "The forge, to open an issue",
  comment: "The forge, to take a comment",
};

/** The most urgent first. There is always one. */
export function waitsOf(work: Work): Wait[] {
  const waits =
    work.run.status === "finished" ? [afterFinish(work)] : [...forPeople(work), ...ofActions(work), ...atWork(work)];
  return waits.toSorted((one, other) => URGENCY.indexOf(one.phase) - URGENCY.indexOf(other.phase));
}

function afterFinish({ run, delivery }: Work): Wait {
  const at = { since: run.summary.finishedAt ?? undefined, page: `/runs/${run.id}/receipt` };
  const pull = delivery?.pullNumber ? `pull request #${delivery.pullNumber}` : undefined;
  if (delivery?.state === "needs_person") return { ...at, phase: "person", words: "A person, to see to its delivery" };
  if (run.review === null && !run.summary.rollbackOf && !run.prunedAt) {
    return { ...at, phase: "review", words: pull ? `A review, with ${pull} open` : "A review" };
  }
  if (!delivery) return { ...at, phase: "done", words: null };
  return { ...at, phase: "delivering", words: pull ? `The merge of ${pull}` : ACTING.deliver };
}

function forPeople({ run, children, approvals }: Work): Wait[] {
  return [run, ...children].flatMap((row): Wait[] => {
    const own = { phase: "person", stage: row.summary.stage?.name } as const;
    const asked = approvals.filter(({ runId }) => runId === row.id);
    const asking = asked.map((approval): Wait => {
      const request = requestIn(approval);
      const isGate = request.kind === "gate";
      return {
        ...own,
        words: isGate ? request.reason : whatWillHappen(request),
        stage: isGate ? String(request.args.stage) : own.stage,
        since: approval.requestedAt,
      };
    });
    const words = asked.length === 0 || row.status === "paused" ? standstillOf(row) : undefined;
    return words ? [{ ...own, words }, ...asking] : asking;
  });
}

function standstillOf({ status, summary: { hold, cap, workflow } }: Row): string | undefined {
  if (status === "paused") return hold ? `The end of ${holdWords(hold)}` : "A person, to resume it";
  // With no approval left, a workflow is about to go on.
  if (status !== "waiting" || workflow) return undefined;
  return cap ? capSentence(cap) : "An answer, or word of what became of an effect";
}

function ofActions({ actions, offered }: Work): Wait[] {
  return actions.map(({ request, waitsFor, offeredRunId, createdAt }): Wait => {
    const { stage, kind } = JSON.parse(request) as ActionRequest;
    const own = { stage, since: createdAt };
    if (offeredRunId !== null && offered.includes(offeredRunId)) {
      return { ...own, phase: "review", words: waitsFor ?? "A review", page: `/runs/${offeredRunId}/receipt` };
    }
    return { ...own, phase: waitsFor ? "person" : "delivering", words: waitsFor ?? ACTING[kind] };
  });
}

function atWork({ run, children }: Work): Wait[] {
  const lines = run.summary.workflow?.stages ?? [];
  const timed = lines.filter(({ status }) => status === "waiting").map(({ name }) => name);
  const isBegun = run.status === "running" || run.summary.turns > 0 || lines.some(({ status }) => status !== "pending");
  const isWorking = isBegun || children.some(({ status }) => status === "running");
  const items = (stage: string): Wait => {
    const own = lines.filter(({ name }) => name === stage);
    const left = own.filter(({ verdict }) => verdict === null).length;
    return { phase: "working", stage, words: `${left} of ${counted(own.length, "item")}` };
  };
  return [
    ...[...new Set(timed)].map((stage): Wait => ({
      phase: "working",
      stage,
      words: "Its time, or room in the budget",
    })),
    ...[...new Set(lines.filter(({ status, item }) => status === "running" && item).map(({ name }) => name))].map(
      items,
    ),
    isWorking ? { phase: "working", words: null } : { phase: "queued", words: "A worker" },
  ];
}
