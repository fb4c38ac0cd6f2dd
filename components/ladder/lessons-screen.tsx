"use client";

import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { ChevronRight } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { patternHref } from "@/components/diagnosis/places";
import { HarnessTabs } from "@/components/harness/harness-tabs";
import { MoreButton } from "@/components/ui/more-button";
import { PageHeader, Section } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { oneLine } from "@/server/base/visible";
import { OFFER_THRESHOLD, RUNS_BEFORE, STEP_WORDS } from "@/server/run/lessons";
import { LessonRow } from "./lesson-row";

const NOTHING = "panel px-4 py-3 text-sm text-muted";

export function LessonsScreen(): ReactNode {
  return (
    <>
      <PageHeader title="Harness" lead="Failures that keep recurring, and whether the lessons against them hold." />
      <HarnessTabs current="Lessons" />
      <div className="grid grid-cols-1 gap-6">
        <Offers />
        <Adopted />
      </div>
    </>
  );
}

function Offers(): ReactNode {
  const offers = useQuery(useTRPC().lessons.offers.queryOptions());
  return (
    <Section title="Offers" count={offers.data?.items.length}>
      <Loaded query={offers} what="the offers" rows={2}>
        {({ items }) =>
          items.length === 0 ? (
            <p className={NOTHING}>
              No step is offered. That takes {OFFER_THRESHOLD} of the latest {RUNS_BEFORE} runs that{" "}
              <Link href="/diagnosis" prefetch={false} className="link">
                fail in one way
              </Link>
              , or a failure that comes back after its lesson.
            </p>
          ) : (
            <ul className="panel divide-y">
              {items.map(({ patternKey, title, step, sentence }) => (
                <li key={patternKey}>
                  <Link
                    href={patternHref(patternKey)}
                    prefetch={false}
                    className="flex flex-wrap items-center gap-x-3 gap-y-1 px-3 py-2.5 text-sm -outline-offset-2 hover:bg-wash/60"
                  >
                    <span className="min-w-0 grow basis-56">
                      <span className="block font-medium">{oneLine(title)}</span>
                      <span className="text-muted">{sentence}</span>
                    </span>
                    <span className="flex items-center gap-1 font-medium text-accent">
                      {STEP_WORDS[step].title} <ChevronRight className="size-3.5" />
                    </span>
                  </Link>
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Section>
  );
}

function Adopted(): ReactNode {
  const lessons = useInfiniteQuery(
    useTRPC().lessons.list.infiniteQueryOptions({}, { getNextPageParam: ({ nextCursor }) => nextCursor }),
  );
  return (
    <Section title="Adopted">
      <Loaded query={lessons} what="the lessons" rows={2}>
        {({ pages }) =>
          pages[0]?.items.length === 0 ? (
            <p className={NOTHING}>No lesson yet. A lead adopts one on the page of a pattern.</p>
          ) : (
            <ul className="panel divide-y">
              {pages
                .flatMap(({ items }) => items)
                .map((lesson) => (
                  <LessonRow key={lesson.id} lesson={lesson} withPattern />
                ))}
            </ul>
          )
        }
      </Loaded>
      <MoreButton query={lessons}>Show older lessons</MoreButton>
    </Section>
  );
}
