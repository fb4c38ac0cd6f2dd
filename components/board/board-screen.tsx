"use client";

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Columns3 } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { HoldControls } from "@/components/holds/hold-controls";
import { keyOf } from "@/components/runs/filters";
import { ButtonLink } from "@/components/ui/button";
import { Choice } from "@/components/ui/choice";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page";
import { countIn, setQuery } from "@/components/ui/query";
import { Empty, Loaded } from "@/components/ui/states";
import { TONE_TEXT } from "@/components/ui/tone";
import { kindOf, STAGE } from "@/components/workflow/looks";
import { oneLine } from "@/server/base/visible";
import { DEFAULT_CARDS, MAX_CARDS, MAX_READ, type Column, type Phase } from "@/server/run/board";
import { BoardCard, PHASE } from "./card";

const STARTED_BY = { person: { label: "By a person" }, trigger: { label: "By a trigger" } };
const MOST_WORKFLOWS = 200;
const MOST_UNFOLDED = 7;

export function BoardScreen(): ReactNode {
  const trpc = useTRPC();
  const params = useSearchParams();
  const [project, workflow] = ["project", "workflow"].map((name) => params.get(name) || undefined);
  const startedBy = keyOf(STARTED_BY, params.get("started"));
  const cards = Math.min(countIn(params, "cards") ?? DEFAULT_CARDS, MAX_CARDS);
  const projects = useQuery(trpc.projects.list.queryOptions()).data?.items ?? [];
  const saved = useQuery(trpc.workflows.list.queryOptions({ project, limit: MOST_WORKFLOWS })).data?.items ?? [];
  const board = useQuery(
    trpc.board.get.queryOptions(
      { project, workflow, startedBy, cards },
      { refetchInterval: POLL_MS, placeholderData: keepPreviousData },
    ),
  );
  const names = new Set([...saved.map(({ name }) => name), ...(workflow ? [workflow] : [])]);
  // A workflow belongs to one project, and with none chosen, to the first.
  const projectId = project ?? (workflow === undefined ? undefined : projects[0]?.id);
  return (
    <>
      <PageHeader
        title="Board"
        lead={workflow ? `Where each run of ${oneLine(workflow, 80)} is.` : "Where all work is."}
      >
        <HoldControls projectId={projectId} workflow={workflow} />
      </PageHeader>
      <div className="mb-3 flex flex-wrap items-center gap-2">
        {projects.length > 1 && (
          <Choice
            label="Project"
            any="Every project"
            value={projectId}
            options={Object.fromEntries(projects.map(({ id, name }) => [id, { label: name }]))}
            onChange={(value) => setQuery({ project: value, workflow: undefined })}
          />
        )}
        <Choice
          label="Workflow"
          any="All work"
          value={workflow}
          options={Object.fromEntries([...names].map((name) => [name, { label: oneLine(name, 60) }]))}
          onChange={(value) => setQuery({ workflow: value })}
        />
        <Choice
          label="Started by"
          any="Started any way"
          value={startedBy}
          options={STARTED_BY}
          onChange={(value) => setQuery({ started: value })}
        />
      </div>
      <Loaded query={board} what="the board">
        {({ columns, isPartial }) =>
          columns.every(({ count, stage }) => count === 0 && !stage) ? (
            <Empty
              icon={Columns3}
              title="No work here"
              action={<ButtonLink href="/workflows">Go to the workflows</ButtonLink>}
            >
              Each run is a card, which moves from left to right as the run goes on.
            </Empty>
          ) : (
            <div className="grid grid-cols-1 gap-3">
              {isPartial && (
                <Notice tone="warn">
                  The board reads the newest {MAX_READ} runs of each kind, and there are more. Choose a project or a
                  workflow to see older ones.
                </Notice>
              )}
              <Columns columns={columns} mayGrow={cards < MAX_CARDS} />
            </div>
          )
        }
      </Loaded>
    </>
  );
}

/** Side by side. Of many, the empty ones are folded. On a phone they are stacked. */
function Columns({ columns, mayGrow }: { columns: Column[]; mayGrow: boolean }): ReactNode {
  const isOfOne = columns.some(({ stage }) => stage);
  return (
    <section
      aria-label="Columns"
      // It scrolls sideways, also when no column has a card to focus.
      // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex
      tabIndex={0}
      className="relative flex gap-2 max-md:flex-col md:overflow-x-auto md:pb-2"
    >
      {columns.map(({ id, title, stage, count, cards }) => {
        const { icon: Icon, tone } = stage
          ? stage.kind
            ? kindOf({ ...stage, kind: stage.kind })
            : STAGE
          : PHASE[id as Phase];
        const isEmpty = count === 0;
        const isFolded = isEmpty && columns.length > MOST_UNFOLDED;
        return (
          <section
            key={id}
            aria-label={title}
            className={clsx(
              "rounded-xl border bg-sunken p-1.5 md:min-h-[max(20rem,100dvh-16rem)]",
              isFolded ? "md:w-10 md:shrink-0" : "md:max-w-80 md:grow md:basis-0",
              !isFolded && (isEmpty ? "md:min-w-28" : isOfOne ? "md:min-w-52" : "md:min-w-39"),
            )}
          >
            <h2
              className={clsx(
                "flex items-center gap-1.5 p-1 text-sm font-semibold whitespace-nowrap",
                isEmpty && "text-muted",
                isFolded && "md:px-[3px] md:[writing-mode:vertical-rl]",
              )}
            >
              <Icon className={isEmpty ? "animate-none!" : TONE_TEXT[tone]} />
              <span className="truncate">{title}</span>
              {!isEmpty && id !== "done" && (
                <span className="text-xs font-medium text-muted tabular-nums">{count}</span>
              )}
            </h2>
            {!isEmpty && (
              <ul className="mt-1 grid grid-cols-1 gap-1.5">
                {cards.map((card) => (
                  <BoardCard key={card.runId} card={card} isAtStage={Boolean(stage)} isOfOne={isOfOne} />
                ))}
              </ul>
            )}
            {count > cards.length && (
              <button
                type="button"
                disabled={!mayGrow}
                onClick={() => setQuery({ cards: MAX_CARDS }, "replace")}
                className="w-full py-2 text-xs font-medium text-muted enabled:text-accent"
              >
                {mayGrow ? "Show" : "And"} {count - cards.length} more
              </button>
            )}
          </section>
        );
      })}
    </section>
  );
}
