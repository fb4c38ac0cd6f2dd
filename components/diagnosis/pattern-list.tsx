import { useInfiniteQuery } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { MoreButton } from "@/components/ui/more-button";
import { Loaded } from "@/components/ui/states";
import { TimeAgo } from "@/components/ui/time";
import { counted } from "@/server/receipt/figures";
import type { Cause, Scope } from "@/server/run/diagnosis";
import { CauseName, LabelsNote } from "./looks";
import { patternHref } from "./places";

export function PatternList(selection: { scope: Scope; days: number; cause: Cause | undefined }): ReactNode {
  const patterns = useInfiniteQuery(
    useTRPC().patterns.list.infiniteQueryOptions(
      { ...selection, limit: 20 },
      { getNextPageParam: ({ nextCursor }) => nextCursor },
    ),
  );
  return (
    <>
      <Loaded query={patterns} what="the patterns" rows={2}>
        {({ pages }) =>
          pages[0]?.items.length === 0 ? (
            <p className="text-sm text-muted">None in this period.</p>
          ) : (
            <ul className="panel divide-y">
              {pages
                .flatMap(({ items }) => items)
                .map(({ key, cause, signature, runs, labels, lastAt }) => (
                  <li key={key} className="relative flex items-center gap-3 px-3 py-2 hover:bg-wash/60">
                    <div className="grid min-w-0 grow grid-cols-1 gap-0.5">
                      <Link
                        href={patternHref(key, selection.scope)}
                        className="text-sm font-medium after:absolute after:inset-0 first-letter:uppercase"
                      >
                        {signature}
                      </Link>
                      <div className="flex flex-wrap items-center gap-x-3 text-xs text-muted">
                        {cause !== "infrastructure" && <CauseName cause={cause} />}
                        <span>
                          last seen <TimeAgo at={lastAt} />
                        </span>
                        <LabelsNote labels={labels} />
                      </div>
                    </div>
                    <span className="text-sm font-medium whitespace-nowrap tabular-nums">{counted(runs, "run")}</span>
                  </li>
                ))}
            </ul>
          )
        }
      </Loaded>
      <MoreButton query={patterns}>Show rarer ones</MoreButton>
    </>
  );
}
