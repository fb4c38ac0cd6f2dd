import { useInfiniteQuery } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { Tag } from "@/components/access/row";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { StatusText } from "@/components/ui/badge";
import { MoreButton } from "@/components/ui/more-button";
import { Section } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { Prose } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import { oneLine } from "@/server/base/visible";
import { levelWords } from "@/server/receipt/dial-words";
import { CAUSE_WORDS } from "@/server/run/dial";
import { AUDIT, DECISION } from "./looks";

const PAGE = { limit: 15 };
const PAGING = { getNextPageParam: (page: { nextCursor: string | null }) => page.nextCursor, refetchInterval: POLL_MS };

export function DecisionList(): ReactNode {
  const query = useInfiniteQuery(useTRPC().autonomy.decisions.infiniteQueryOptions(PAGE, PAGING));
  const rows = (query.data?.pages ?? [])
    .flatMap(({ items }) => items)
    .map(({ runId, name, kind, state, audit, reasons, at }) => (
      <Line key={runId} at={at} notes={reasons}>
        <Link href={`/runs/${runId}/receipt`} prefetch={false} className="min-w-0 truncate font-medium hover:underline">
          {oneLine(name)}
        </Link>
        <Tag>{kind}</Tag>
        <StatusText {...DECISION[state]} />
        {audit && <StatusText {...AUDIT[audit]} />}
      </Line>
    ));
  return (
    <Section title="Decisions">
      <Loaded query={query} what="the decisions" rows={2}>
        {() => (
          <Lines rows={rows}>Once a dial is raised, each verified run of its kind appears here, with the reason.</Lines>
        )}
      </Loaded>
      <MoreButton query={query}>Show older decisions</MoreButton>
    </Section>
  );
}

export function HistoryList(): ReactNode {
  const query = useInfiniteQuery(useTRPC().autonomy.history.infiniteQueryOptions(PAGE, PAGING));
  const rows = (query.data?.pages ?? [])
    .flatMap(({ items }) => items)
    .map(({ kind, version, level, terms, cause, by, reason, runId, at }) => (
      <Line key={`${kind} ${version}`} at={at} notes={[`${CAUSE_WORDS[cause]} (${by})${reason ? `: ${reason}` : "."}`]}>
        <span className="font-medium">{levelWords(level, terms)}</span>
        <Tag>
          {kind}, version {version}
        </Tag>
        {runId && (
          <Link href={`/runs/${runId}/receipt`} prefetch={false} className="text-accent hover:underline">
            See the run
          </Link>
        )}
      </Line>
    ));
  return (
    <Section title="History">
      <Loaded query={query} what="the history" rows={2}>
        {() => <Lines rows={rows}>No dial has been set. A lead sets one above.</Lines>}
      </Loaded>
      <MoreButton query={query}>Show older changes</MoreButton>
    </Section>
  );
}

/** `children` say why there are none. */
function Lines({ rows, children }: { rows: ReactNode[]; children: ReactNode }): ReactNode {
  if (rows.length === 0) return <p className="panel px-4 py-3 text-sm text-muted">{children}</p>;
  return <ul className="panel divide-y">{rows}</ul>;
}

function Line({ at, notes, children }: { at: string; notes: string[]; children: ReactNode }): ReactNode {
  return (
    <li className="grid grid-cols-1 gap-1 px-4 py-2.5 text-sm">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
        {children}
        <span className="ml-auto text-xs text-muted">
          <TimeAgo at={at} />
        </span>
      </div>
      {notes.map((note) => (
        <Prose key={note} text={note} className="text-muted" />
      ))}
    </li>
  );
}
