"use client";

import { useInfiniteQuery } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { CanaryDialog } from "@/components/improve/canary-dialog";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { MoreButton } from "@/components/ui/more-button";
import { PageHeader, Section, WithAside } from "@/components/ui/page";
import { SavedBy } from "@/components/ui/saved-by";
import { Loaded } from "@/components/ui/states";
import { Code, Prose } from "@/components/ui/text";
import { COMPONENTS } from "@/server/harness/components";
import { SHORT_DIGEST } from "@/server/run/harness";
import { HarnessTabs } from "./harness-tabs";
import { diffHref, filesHref } from "./places";
import { MakeCurrent, STANDING, type Version } from "./versions";

const PAGING = { getNextPageParam: ({ nextCursor }: { nextCursor: string | null }) => nextCursor };

export function HistoryScreen(): ReactNode {
  const history = useInfiniteQuery(useTRPC().harness.versions.infiniteQueryOptions({ limit: 30 }, PAGING));
  return (
    <>
      <PageHeader title="Harness" lead="Every version that was saved. Any of them can be made current again." />
      <HarnessTabs current="History" />
      <WithAside aside={<Switches />}>
        <div>
          <Loaded query={history} what="the versions">
            {({ pages }) => (
              <ol aria-label="Versions" className="panel divide-y">
                {pages.flatMap(({ items, current }) =>
                  items.map((version) => <Row key={version.number} version={version} current={current} />),
                )}
              </ol>
            )}
          </Loaded>
          <MoreButton query={history}>Show older versions</MoreButton>
        </div>
      </WithAside>
    </>
  );
}

function Row({ version, current }: { version: Version; current: number }): ReactNode {
  const { number, parent, digest, message, savedBy, savedAt, components, standing } = version;
  const titles = components.map((component) => COMPONENTS[component].title);
  return (
    <li className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
      <div className="grid min-w-0 grow basis-64 grid-cols-1 gap-1">
        <div className="flex flex-wrap items-center gap-x-2 gap-y-1">
          <Link href={filesHref(number)} className="font-medium hover:underline">
            Version {number}
          </Link>
          {standing !== "earlier" && <Badge {...STANDING[standing]} />}
          {parent !== null && <Code text={digest.slice(0, SHORT_DIGEST)} className="text-muted" />}
          <SavedBy name={savedBy} at={savedAt} />
        </div>
        <Prose text={message} className="text-sm" />
        {parent !== null && (
          <p className="text-xs text-muted">
            From version {parent}. {titles.join(" · ") || "No files"}
          </p>
        )}
      </div>
      <div className="flex flex-wrap gap-2 empty:hidden">
        {parent !== null && (
          <ButtonLink href={diffHref(parent, number)} aria-label={`Changes of version ${number}`}>
            Changes
          </ButtonLink>
        )}
        <CanaryDialog version={number} current={current} />
        <MakeCurrent version={version} current={current} />
      </div>
    </li>
  );
}

function Switches(): ReactNode {
  const switches = useInfiniteQuery(useTRPC().harness.switches.infiniteQueryOptions({ limit: 10 }, PAGING));
  return (
    <Section title="Made current">
      <Loaded query={switches} what="the changes of version" rows={1}>
        {({ pages }) =>
          pages[0]?.items.length === 0 ? (
            <p className="text-muted">Runs have always had Belay’s own harness.</p>
          ) : (
            <ol className="grid grid-cols-1 gap-2">
              {pages
                .flatMap(({ items }) => items)
                .map(({ number, previous, version, reason, switchedBy, switchedAt }) => (
                  <li key={number} className="grid grid-cols-1">
                    <Link href={diffHref(previous, version)} className="hover:underline">
                      Version {version}, after {previous}
                    </Link>
                    {reason && <Prose text={reason} className="text-muted" />}
                    <SavedBy name={switchedBy} at={switchedAt} />
                  </li>
                ))}
            </ol>
          )
        }
      </Loaded>
      <MoreButton query={switches}>Show earlier ones</MoreButton>
    </Section>
  );
}
