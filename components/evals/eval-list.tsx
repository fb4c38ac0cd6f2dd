import { useInfiniteQuery } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { Badge } from "@/components/ui/badge";
import { MoreButton } from "@/components/ui/more-button";
import { Section } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { TimeAgo } from "@/components/ui/time";
import { formatUsd } from "@/server/receipt/figures";
import { countsOf, courseOf, type EvalSummary } from "./looks";

const EVALS_PER_PAGE = 8;

export function EvalList({ suite }: { suite: string }): ReactNode {
  const evals = useInfiniteQuery(
    useTRPC().evals.list.infiniteQueryOptions(
      { suite, limit: EVALS_PER_PAGE },
      { getNextPageParam: ({ nextCursor }) => nextCursor, refetchInterval: POLL_MS },
    ),
  );
  return (
    <Section title="Results">
      <Loaded query={evals} what="the evals" rows={2}>
        {({ pages }) =>
          pages[0]?.items.length === 0 ? (
            <p className="panel px-4 py-3 text-sm text-muted">
              This suite has not been measured yet. Start an eval to see its pass rate.
            </p>
          ) : (
            <ul aria-label="Evals of the suite" className="panel divide-y">
              {pages
                .flatMap(({ items }) => items)
                .map((each) => (
                  <EvalRow key={each.id} summary={each} />
                ))}
            </ul>
          )
        }
      </Loaded>
      <MoreButton query={evals}>Show older evals</MoreButton>
    </Section>
  );
}

function EvalRow({ summary }: { summary: EvalSummary }): ReactNode {
  const { id, purpose, labels, states, status, spentUsd, createdAt } = summary;
  const { all, ended } = countsOf(summary);
  const isScored = purpose === "measure" && status === "finished";
  return (
    <li>
      <Link
        href={`/evals/${id}`}
        className="flex flex-wrap items-center gap-x-3 gap-y-1 px-4 py-2.5 text-sm -outline-offset-2 hover:bg-wash/60"
      >
        <Badge {...courseOf(summary)} />
        <span className="min-w-0 grow basis-40 font-medium">
          {purpose === "proof" ? "Proof of the reference solutions" : labels.join(" against ")}
        </span>
        <span className="text-muted tabular-nums">
          {isScored
            ? `${states.passed} of ${states.passed + states.failed} trials passed`
            : `${ended} of ${all} trials ended`}{" "}
          · {spentUsd > 0 && `${formatUsd(spentUsd)} · `}
          <TimeAgo at={createdAt} />
        </span>
      </Link>
    </li>
  );
}
