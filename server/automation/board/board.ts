import { findWorkflow } from "@/server/automation/saved/versions";
import { BelayError } from "@/server/base/errors";
import type { Database } from "@/server/database/connect";
import { PHASES, type Board, type Card, type Column, type Phase, type Starter } from "@/server/run/board";
import { outlineOf } from "@/server/workflow/outline";
import { cardOf, starterOf } from "./cards";
import { readWork, type Scope, type Work } from "./work";

type Head = Pick<Column, "id" | "title" | "stage">;

export interface Wanted extends Scope {
  startedBy?: Starter | undefined;
  /** The most in one column. */
  cards: number;
}

/** All work by phase or, with `workflow`, its unfinished runs by stage and then its finished ones by phase. */
export async function readBoard(database: Database, wanted: Wanted): Promise<Board> {
  const { work: all, isPartial } = await readWork(database, wanted, wanted.cards);
  const work = all.filter((each) => (wanted.startedBy ?? starterOf(each)) === starterOf(each));
  const cards = work.map((each) => ({ each, card: cardOf(each) }));
  const column = (head: Head, own: Card[]): Column => {
    const order = head.id === "done" ? -1 : 1;
    const shown = own.toSorted((one, other) => order * one.since.localeCompare(other.since)).slice(0, wanted.cards);
    return { ...head, count: head.id === "done" ? shown.length : own.length, cards: shown };
  };
  const isByStage = wanted.workflow !== undefined;
  const phases = (Object.keys(PHASES) as Phase[]).map((id) => {
    const own = cards.filter(({ card }) => card.phase === id && !(isByStage && card.stages.length > 0));
    return column(
      { id, title: PHASES[id] },
      own.map(({ card }) => card),
    );
  });
  if (!isByStage) return { columns: phases, isPartial };

  const stages = (await stagesOf(database, wanted, all)).map((head) => {
    const own = cards.filter(({ card }) => card.stages.includes(head.title));
    return column(
      head,
      own.map(({ each }) => cardOf(each, head.title)),
    );
  });
  const ends = phases.filter(({ id, count }) => count > 0 || id === "review" || id === "done");
  return { columns: [...stages, ...ends], isPartial };
}

/** Those of the newest saved version, and any other at which a run of another version may be. */
async function stagesOf(database: Database, { projectId = "", workflow = "" }: Scope, work: Work[]): Promise<Head[]> {
  const saved = await findWorkflow(database, projectId, workflow).catch((error: unknown) => {
    // One that was only ever run from a file has a board too.
    if (error instanceof BelayError && error.kind === "not_found" && work.length > 0) return undefined;
    throw error;
  });
  const outlined = (saved && outlineOf(saved.text)?.stages) ?? [];
  const telling = saved ? work.filter(({ run }) => run.status !== "finished") : work;
  const others = telling.flatMap(({ run }) => run.summary.workflow?.stages ?? []);
  return [...new Set([...outlined, ...others].map(({ name }) => name))].map((title) => {
    const { kind, checksOnly } = outlined.find(({ name }) => name === title) ?? {};
    return { id: `stage:${title}`, title, stage: { kind, checksOnly } };
  });
}
