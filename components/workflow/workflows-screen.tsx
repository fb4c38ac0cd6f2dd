"use client";

import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { Columns3, Plus, Workflow } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { ForRole } from "@/components/access/for-role";
import { POLL_MS, useTRPC, useTRPCClient } from "@/components/api/client";
import type { Outputs } from "@/components/api/outputs";
import { standingOf } from "@/components/children/standings";
import { useProjectId } from "@/components/projects/in-project";
import { ButtonLink } from "@/components/ui/button";
import { MoreButton } from "@/components/ui/more-button";
import { PageHeader, Section } from "@/components/ui/page";
import { SavedBy } from "@/components/ui/saved-by";
import { Empty, Loaded } from "@/components/ui/states";
import { Code } from "@/components/ui/text";
import { dateAndTime, TimeAgo } from "@/components/ui/time";
import { TONE_SURFACE, TONE_TEXT } from "@/components/ui/tone";
import { oneLine } from "@/server/base/visible";
import { boardPath, editorPath } from "./paths";
import { StageChain } from "./stage-chain";
import { StartButton } from "./start-button";

const PER_PAGE = 20;

type Listed = Outputs["workflows"]["list"]["items"][number];

export function WorkflowsScreen(): ReactNode {
  const workflows = useInfiniteQuery(
    useTRPC().workflows.list.infiniteQueryOptions(
      { limit: PER_PAGE },
      { getNextPageParam: ({ nextCursor }) => nextCursor, refetchInterval: POLL_MS },
    ),
  );
  const items = workflows.data?.pages.flatMap((page) => page.items) ?? [];
  return (
    <>
      <PageHeader title="Workflows" lead="Lines of work. Each stage is a contract, a person's gate or a delivery.">
        <ForRole needs="author">
          <ButtonLink href={editorPath()} variant="primary">
            <Plus /> New workflow
          </ButtonLink>
        </ForRole>
      </PageHeader>
      <div className="grid grid-cols-1 gap-8">
        <div>
          <Loaded query={workflows} what="the workflows" rows={2}>
            {() =>
              items.length === 0 ? (
                <Empty icon={Workflow} title="No workflows yet">
                  Draw one, begin from a template, or save a file with{" "}
                  <Code text="belay workflow save FILE" className="text-ink" />.
                </Empty>
              ) : (
                <ul aria-label="Workflows" className="panel divide-y">
                  {items.map((item) => (
                    <Row key={item.name} {...item} />
                  ))}
                </ul>
              )
            }
          </Loaded>
          <MoreButton query={workflows}>Show more workflows</MoreButton>
        </div>
        <Templates />
      </div>
    </>
  );
}

function Row({ name, version, savedBy, savedAt, outline, latestRuns }: Listed): ReactNode {
  const api = useTRPCClient();
  const project = useProjectId();
  const [last] = latestRuns;
  return (
    <li className="grid grid-cols-1 gap-2.5 px-4 py-3.5">
      <div className="flex items-start justify-between gap-3">
        <div className="min-w-0">
          <p className="flex flex-wrap items-baseline gap-x-2.5">
            <Link href={editorPath({ name })} prefetch={false} className="font-semibold hover:underline">
              {oneLine(name)}
            </Link>
            <span className="text-xs text-muted">
              Version {version}, <SavedBy name={savedBy} at={savedAt} />
            </span>
          </p>
          <p className="truncate text-sm text-muted">{oneLine(outline.objective)}</p>
        </div>
        <div className="flex gap-2">
          <ButtonLink href={boardPath({ workflow: name, project })} prefetch={false} variant="quiet">
            <Columns3 /> <span className="max-sm:sr-only">Board</span>
          </ButtonLink>
          <ForRole needs="author">
            <StartButton
              workflow={{ name, parameters: outline.parameters }}
              identity={`${name} ${version}`}
              start={(options) => api.workflows.start.mutate({ name, version, ...options })}
            />
          </ForRole>
        </div>
      </div>
      <div className="flex flex-wrap items-center justify-between gap-x-6 gap-y-2.5">
        <StageChain stages={outline.stages} />
        <div className="flex items-center gap-1 text-xs text-muted">
          <span className="mr-1">
            {last ? (
              <>
                Last run <TimeAgo at={last.createdAt} />
              </>
            ) : (
              "Never run"
            )}
          </span>
          {latestRuns.map((run) => {
            const { label, tone, icon: Icon } = standingOf(undefined, run);
            const words = `${label}, started ${dateAndTime(run.createdAt)}`;
            return (
              <Link
                key={run.id}
                href={`/runs/${run.id}`}
                prefetch={false}
                title={words}
                aria-label={words}
                className={clsx(
                  "grid size-6.5 place-items-center rounded-md border",
                  TONE_SURFACE[tone],
                  TONE_TEXT[tone],
                )}
              >
                <Icon className="size-3.5" />
              </Link>
            );
          })}
        </div>
      </div>
    </li>
  );
}

function Templates(): ReactNode {
  const templates = useQuery(useTRPC().workflows.templates.queryOptions(undefined, { staleTime: Infinity }));
  return (
    <Section title="Templates" note="Open one, give it your own source and model, and save it.">
      <Loaded query={templates} what="the templates" rows={1}>
        {({ items }) => (
          <ul className="grid grid-cols-1 gap-3 md:grid-cols-2">
            {items.map(({ id, outline }) => (
              <li key={id} className="panel relative grid grid-cols-1 content-start gap-1 p-4 hover:border-line-strong">
                <Link
                  href={editorPath({ template: id })}
                  prefetch={false}
                  className="font-semibold after:absolute after:inset-0"
                >
                  {outline.name}
                </Link>
                <p className="mb-2 text-sm text-muted">{outline.objective}</p>
                <StageChain stages={outline.stages} />
              </li>
            ))}
          </ul>
        )}
      </Loaded>
    </Section>
  );
}
