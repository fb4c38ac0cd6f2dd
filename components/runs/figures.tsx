import { useQuery } from "@tanstack/react-query";
import Link from "next/link";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { counted, formatUsd } from "@/server/receipt/figures";

/** The shell keeps this query fresh. */
export function Figures(): ReactNode {
  const { data, isError } = useQuery(useTRPC().metrics.summary.queryOptions());
  if (!data) return isError ? null : <div className="panel mb-6 h-69 bg-sunken motion-safe:animate-pulse lg:h-23" />;
  const { runs, unfinished, verdicts, cost } = data;
  if (runs === 0) return null;
  return (
    <section
      aria-label="Figures"
      className="panel mb-6 grid grid-cols-2 gap-px bg-line max-lg:*:last:col-span-2 lg:grid-cols-5"
    >
      <Figure href="/inbox" label="Pending approvals" value={data.pendingApprovals}>
        {counted(unfinished, "run")} in progress
      </Figure>
      <Figure href="/runs?review=awaiting" label="Awaiting review" value={data.awaitingReview}>
        {data.accepted} accepted, {data.rejected} rejected
        {data.changesRequested > 0 && `, ${data.changesRequested} sent back`}
      </Figure>
      <Figure href="/runs?verdict=verified" label="Verified" value={`${verdicts.verified} of ${runs - unfinished}`}>
        {data.verifiedFirstAttempt} on the first attempt
      </Figure>
      <Figure label="Unsupported claims" value={data.unsupportedClaims}>
        “Done”, and then refuted
      </Figure>
      <Figure label="Model cost" value={cost.usd === null ? "Unknown" : formatUsd(cost.usd)}>
        {cost.unpricedRuns > 0
          ? `${counted(cost.unpricedRuns, "run")} with no known price`
          : `over ${counted(runs, "run")}`}
      </Figure>
    </section>
  );
}

function Figure({
  href,
  label,
  value,
  children,
}: {
  href?: string;
  label: string;
  value: ReactNode;
  children: ReactNode;
}): ReactNode {
  const body = (
    <>
      <p className="text-xs font-medium text-muted">{label}</p>
      <p className="my-0.5 text-xl font-semibold tracking-tight tabular-nums">{value}</p>
      <p className="text-xs text-muted">{children}</p>
    </>
  );
  if (!href) return <div className="bg-panel px-4 py-3">{body}</div>;
  return (
    <Link href={href} className="bg-panel px-4 py-3 -outline-offset-2 hover:bg-sunken">
      {body}
    </Link>
  );
}
