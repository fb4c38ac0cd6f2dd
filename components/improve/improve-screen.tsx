"use client";

import { useInfiniteQuery, useQuery } from "@tanstack/react-query";
import { Sprout } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { useProjectId } from "@/components/projects/in-project";
import { Badge, StatusText } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { MoreButton } from "@/components/ui/more-button";
import { PageHeader, Section } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { SCRIPTED } from "@/components/ui/statuses";
import { TimeAgo } from "@/components/ui/time";
import { counted, formatUsd } from "@/server/receipt/figures";
import { PROPOSAL_STATUSES, STAGE_WORDS } from "@/server/run/improvements";
import { CanaryList } from "./canary-list";
import { LINK_ROW, PAGING } from "./detail";
import { courseOf, type LoopSummary } from "./looks";
import { loopHref } from "./places";
import { StartLoopDialog } from "./start-loop-dialog";

const MOST_SUITES = 200;

export function ImproveScreen(): ReactNode {
  const suites = useQuery(useTRPC().suites.list.queryOptions({ limit: MOST_SUITES })).data?.items ?? [];
  return (
    <>
      <PageHeader title="Improve" lead="Changes to the harness that a model proposes, and what proves them.">
        <StartLoopDialog suites={suites.map(({ name }) => name)} variant="primary" />
      </PageHeader>
      <div className="grid grid-cols-1 gap-6">
        <Waiting />
        <Loops />
        <CanaryList />
      </div>
    </>
  );
}

function Waiting(): ReactNode {
  const wanted = { kind: "proposal", project: useProjectId() } as const;
  const items = useQuery(useTRPC().inbox.list.queryOptions(wanted, { refetchInterval: POLL_MS })).data?.items ?? [];
  if (items.length === 0) return null;
  return (
    <Section title="Accepted, and waiting for a lead" count={items.length}>
      <ul className="panel divide-y">
        {items.map(({ id, page, title, gist }) => (
          <li key={id}>
            <Link href={page} className={LINK_ROW}>
              <span className="font-medium">{title}</span>
              <span className="min-w-0 grow basis-64 text-muted">{gist}</span>
            </Link>
          </li>
        ))}
      </ul>
    </Section>
  );
}

function Loops(): ReactNode {
  const loops = useInfiniteQuery(
    useTRPC().improvements.list.infiniteQueryOptions({ limit: 10 }, { ...PAGING, refetchInterval: POLL_MS }),
  );
  return (
    <Section title="Loops">
      <Loaded query={loops} what="the loops" rows={2}>
        {({ pages }) =>
          pages[0]?.items.length === 0 ? (
            <Empty icon={Sprout} title="No loop yet" action={<ButtonLink href="/evals">See the suites</ButtonLink>}>
              A lead starts one on a suite of evals. It needs held-in cases that sometimes fail, and held-out cases on
              which to prove a gain.
            </Empty>
          ) : (
            <ul className="panel divide-y">
              {pages
                .flatMap(({ items }) => items)
                .map((loop) => (
                  <LoopRow key={loop.id} loop={loop} />
                ))}
            </ul>
          )
        }
      </Loaded>
      <MoreButton query={loops}>Show older loops</MoreButton>
    </Section>
  );
}

function LoopRow({ loop }: { loop: LoopSummary }): ReactNode {
  const { id, suite, baseline, status, round, stage, counts, spent, scripted, createdAt } = loop;
  const all = PROPOSAL_STATUSES.reduce((sum, each) => sum + counts[each], 0);
  return (
    <li>
      <Link href={loopHref(id)} className={LINK_ROW}>
        <Badge {...courseOf(loop)} />
        <span className="min-w-0 grow basis-40">
          <span className="font-medium">{suite}</span> <span className="text-muted">from version {baseline}</span>
        </span>
        {(scripted.proposer || scripted.trials) && <StatusText {...SCRIPTED} />}
        <span className="text-muted tabular-nums">
          {status === "running"
            ? `Round ${round}: ${STAGE_WORDS[stage].toLowerCase()}`
            : `${counts.accepted} of ${counted(all, "proposal")} accepted`}{" "}
          · {spent.usd > 0 && `${formatUsd(spent.usd)} · `}
          <TimeAgo at={createdAt} />
        </span>
      </Link>
    </li>
  );
}
