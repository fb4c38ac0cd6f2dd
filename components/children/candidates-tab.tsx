import { useQueries, useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import Link from "next/link";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { RunDiff } from "@/components/diff/run-diff";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import type { CandidateView } from "@/server/api/candidate-views";
import { oneLine } from "@/server/base/visible";
import type { Receipt } from "@/server/receipt/receipt";
import { winnerOf } from "@/server/run/contest";
import type { RunState } from "@/server/run/state";
import { CandidateTable, type Column } from "./candidate-table";

/** Which candidate did best, and why? */
export function CandidatesTab({ run }: { run: RunState }): ReactNode {
  const view = useQuery(
    useTRPC().runs.get.queryOptions(
      { runId: run.runId },
      { gcTime: 0, refetchInterval: ({ state }) => state.data?.status !== "finished" && POLL_MS },
    ),
  );
  return (
    <Loaded query={view} what="the candidates" rows={6}>
      {({ candidates = [] }) => <Candidates run={run} candidates={candidates as CandidateView[]} />}
    </Loaded>
  );
}

function Candidates({ run, candidates }: { run: RunState; candidates: CandidateView[] }): ReactNode {
  const trpc = useTRPC();
  const ranked = candidates.toSorted((one, other) => (one.rank ?? 0) - (other.rank ?? 0));
  const views = useQueries({
    queries: ranked.map(({ runId, status }) =>
      trpc.runs.get.queryOptions({ runId }, { enabled: status === "finished", gcTime: 0 }),
    ),
  });
  const columns = ranked.map((candidate, index): Column => {
    const report = run.family.children.find(({ runId }) => runId === candidate.runId)?.report;
    const receipt = (views[index]?.data?.receipt as Receipt | null | undefined) ?? undefined;
    return { ...candidate, cost: report?.cost ?? candidate.cost, receipt };
  });
  const winner = winnerOf(run);
  if (columns.length === 0) {
    return (
      <Notice tone="neutral">
        {run.finished ? "The run ended before any candidate began." : "The candidates are about to start."}
      </Notice>
    );
  }
  return (
    <div className="grid grid-cols-1 gap-6">
      {winner ? (
        <Notice tone={winner.report?.verdict === "verified" ? "good" : "warn"}>
          <span className="font-medium">{oneLine(winner.label)} wins.</span>{" "}
          {oneLine(run.contest?.choice?.reason ?? "")}
          {winner.report?.verdict !== "verified" && " No candidate was verified."}
        </Notice>
      ) : (
        <Notice tone="neutral">The winner is picked once all have finished: by evidence, then by cost.</Notice>
      )}
      <CandidateTable contract={run.contract} columns={columns} />
      <Diffs runId={run.runId} columns={columns} />
    </div>
  );
}

function Diffs({ runId, columns }: { runId: string; columns: Column[] }): ReactNode {
  const asked = useSearchParams().get("candidate");
  const finished = columns.filter(({ receipt }) => receipt);
  const shown = finished.find((column) => column.runId === asked) ?? finished[0];
  const winner = columns.find(({ rank }) => rank === 1);
  if (!shown?.receipt) return <Section title="Changes" note="Each diff is shown once its candidate has finished." />;
  return (
    <Section title="Changes">
      <nav aria-label="Whose changes" className="mb-3 flex flex-wrap items-center gap-2">
        {finished.map((column) => (
          <Link
            key={column.runId}
            href={`/runs/${runId}?tab=candidates&candidate=${column.runId}`}
            scroll={false}
            aria-current={column === shown ? "true" : undefined}
            className={clsx(
              "max-w-full truncate rounded-full border px-3 py-1 text-sm",
              column === shown ? "border-accent font-medium text-accent" : "text-muted hover:text-ink",
            )}
          >
            {oneLine(column.name)}
          </Link>
        ))}
        {winner && winner !== shown && (
          <ButtonLink href={`/runs/compare?a=${winner.runId}&b=${shown.runId}`} className="sm:ml-auto">
            Compare with the winner
          </ButtonLink>
        )}
      </nav>
      {shown.receipt.changed.length > 0 ? (
        <RunDiff key={shown.runId} runId={shown.runId} tree={shown.receipt.resultTree} />
      ) : (
        <p className="text-sm text-muted">It changed no file.</p>
      )}
    </Section>
  );
}
