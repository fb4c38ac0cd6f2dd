"use client";

import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { SearchX } from "lucide-react";
import Link from "next/link";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { statusOf } from "@/components/api/failure";
import type { Outputs } from "@/components/api/outputs";
import { LadderPanel } from "@/components/ladder/ladder-panel";
import { ButtonLink } from "@/components/ui/button";
import { MoreButton } from "@/components/ui/more-button";
import { Facts, Section, WithAside } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { Code, Prose } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import { CAUSE_MEANINGS, type Scope } from "@/server/run/diagnosis";
import { CausesChart } from "./causes-chart";
import { CauseName, Citations, LabelledBy, LabelsNote } from "./looks";
import { overviewHref, SCOPE_WORDS, scopeIn } from "./places";

type Pattern = Outputs["patterns"]["get"];

const DAYS = 30;

export function PatternScreen({ patternKey }: { patternKey: string }): ReactNode {
  const scope = scopeIn(useSearchParams());
  const found = useQuery(useTRPC().patterns.get.queryOptions({ key: patternKey, scope, days: DAYS }));
  if (statusOf(found.error) === 404) {
    return (
      <Empty
        icon={SearchX}
        title="No run has this pattern"
        action={<ButtonLink href={overviewHref(scope)}>See all patterns</ButtonLink>}
      >
        It may be another project's, or its runs have since been diagnosed otherwise.
      </Empty>
    );
  }
  return (
    <Loaded query={found} what="the pattern">
      {(pattern) => (
        <>
          <Heading pattern={pattern} scope={scope} />
          <WithAside aside={<About pattern={pattern} />}>
            {scope === "work" && pattern.cause !== "infrastructure" && <LadderPanel patternKey={patternKey} />}
            <Section title="Trend" note={`Last ${DAYS} days`}>
              <div className="panel p-3">
                <CausesChart counts={pattern.trend} since={pattern.since} days={DAYS} height={120} />
              </div>
            </Section>
            <Runs pattern={pattern} scope={scope} />
          </WithAside>
        </>
      )}
    </Loaded>
  );
}

function Heading({ pattern: { cause, signature, labels }, scope }: { pattern: Pattern; scope: Scope }): ReactNode {
  return (
    <header className="mb-5 grid grid-cols-1 gap-0.5">
      <Link href={overviewHref(scope)} className="justify-self-start text-sm text-muted hover:underline">
        Diagnosis{scope !== "work" && `: ${SCOPE_WORDS[scope].toLowerCase()}`}
      </Link>
      <h1 className="text-xl font-semibold tracking-tight first-letter:uppercase">{signature}</h1>
      <div className="flex flex-wrap items-center gap-x-3 text-sm">
        <CauseName cause={cause} />
        <span className="text-muted">{CAUSE_MEANINGS[cause]}</span>
        <LabelsNote labels={labels} />
      </div>
    </header>
  );
}

function About({ pattern: { firstAt, lastAt, shared, runs, runsCompared } }: { pattern: Pattern }): ReactNode {
  return (
    <>
      <Section title="Seen">
        <Facts rows={{ First: <TimeAgo at={firstAt} />, Last: <TimeAgo at={lastAt} /> }} />
      </Section>
      <Section title="What they share" note={runsCompared < runs && `The latest ${runsCompared}`}>
        <ul className="grid grid-cols-1 gap-1.5">
          {shared.map(({ kind, name, runs: having }) => (
            <li key={`${kind} ${name}`} className="grid grid-cols-[4.25rem_minmax(0,1fr)_auto] items-baseline gap-2">
              <span className="text-muted capitalize">{kind}</span>
              <Code text={name} />
              <span className="text-xs whitespace-nowrap text-muted tabular-nums">
                {having} of {runsCompared}
              </span>
            </li>
          ))}
          {shared.length === 0 && <li className="text-muted">Nothing but the failure.</li>}
        </ul>
      </Section>
    </>
  );
}

function Runs({ pattern, scope }: { pattern: Pattern; scope: Scope }): ReactNode {
  const runs = useInfiniteQuery(
    useTRPC().patterns.runs.infiniteQueryOptions(
      { key: pattern.key, scope, limit: 10 },
      { getNextPageParam: ({ nextCursor }) => nextCursor },
    ),
  );
  return (
    <Section title="Runs" count={pattern.runs}>
      <Loaded query={runs} what="the runs">
        {({ pages }) => (
          <ul className="panel divide-y">
            {pages
              .flatMap(({ items }) => items)
              .map(({ runId, name, failure, at, summary, citations, labelledBy }) => (
                <li key={runId} className="grid grid-cols-1 gap-1.5 px-3 py-2.5 text-sm">
                  <div className="flex flex-wrap items-center gap-x-3">
                    <Link href={`/runs/${runId}`} className="min-w-0 font-medium hover:underline">
                      {name}
                    </Link>
                    <span className="grow text-xs text-muted">
                      {failure}, <TimeAgo at={at} />
                    </span>
                    <LabelledBy by={labelledBy} />
                  </div>
                  <Prose text={summary} />
                  <Citations runId={runId} citations={citations} />
                </li>
              ))}
          </ul>
        )}
      </Loaded>
      <MoreButton query={runs}>Show earlier ones</MoreButton>
    </Section>
  );
}
