"use client";

import { useMutation, useQuery } from "@tanstack/react-query";
import { Ban, ChevronRight, Download, SearchX } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { useTRPC, useTRPCClient } from "@/components/api/client";
import { explain, statusOf } from "@/components/api/failure";
import { Badge } from "@/components/ui/badge";
import { Button, ButtonLink } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { saveFile } from "@/components/ui/save-file";
import { Empty, Loaded } from "@/components/ui/states";
import { Code } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import { oneLine } from "@/server/base/visible";
import { counted, formatUsd } from "@/server/receipt/figures";
import { CaseResults } from "./case-results";
import { Comparison } from "./comparison";
import { EarlierComparison } from "./earlier-comparison";
import { countsOf, courseOf, suiteAddress, type EvalView } from "./looks";
import { PassRates } from "./pass-rates";

const LIVE_MS = 1500;

export function EvalScreen({ id }: { id: string }): ReactNode {
  const query = useQuery(
    useTRPC().evals.get.queryOptions(
      { id },
      { refetchInterval: ({ state }) => state.data?.status === "running" && LIVE_MS },
    ),
  );
  if (statusOf(query.error) === 404) {
    return (
      <>
        <h1 className="sr-only">Eval</h1>
        <Empty
          icon={SearchX}
          title="There is no such eval"
          action={<ButtonLink href="/evals">Go to the evals</ButtonLink>}
        >
          No eval here has the id <Code text={id} className="text-ink" />.
        </Empty>
      </>
    );
  }
  return (
    <Loaded query={query} what="the eval" rows={6}>
      {(view) => (
        <div className="grid grid-cols-1 gap-6">
          <Head view={view} onChange={query.refetch} />
          {view.purpose === "proof" ? <Proved view={view} /> : <Figures view={view} />}
          <Section title="Cases" count={view.cases.length} note="Each mark is a trial, and opens its run.">
            <CaseResults view={view} />
          </Section>
        </div>
      )}
    </Loaded>
  );
}

function Head({ view, onChange }: { view: EvalView; onChange(): unknown }): ReactNode {
  const { id, suite, projectId, status, spentUsd, maxUsd } = view;
  const [client, canCancel] = [useTRPCClient(), useCan("reviewer")];
  const junit = useMutation({
    mutationFn: () => client.evals.junit.query({ id }),
    onSuccess: ({ xml }) => saveFile(`${id}.xml`, xml),
  });
  const { all, ended } = countsOf(view);
  return (
    <header className="grid grid-cols-1 gap-3">
      <div className="flex flex-wrap items-end justify-between gap-3">
        <div className="min-w-0">
          <p className="flex items-center gap-1 text-sm text-muted">
            <Link href={suiteAddress(suite, projectId)} className="hover:text-ink">
              Evals
            </Link>
            <ChevronRight className="size-3.5" />
            <Code text={id} />
          </p>
          <div className="mt-1 flex min-h-8 flex-wrap items-center gap-2">
            <h1 className="mr-1 text-xl font-semibold tracking-tight">{suite}</h1>
            <Badge {...courseOf(view)} />
          </div>
          <p className="text-sm text-muted">
            {view.labels.length === 1 && `${view.labels[0]} · `}
            {ended} of {counted(all, "trial")} ended · {formatUsd(spentUsd)} of known spend
            {maxUsd !== null && `, capped at ${formatUsd(maxUsd)}`} · {oneLine(view.author)},{" "}
            <TimeAgo at={view.createdAt} />
          </p>
        </div>
        <div className="flex gap-2">
          <Button icon={<Download />} busy={junit.isPending} onClick={() => junit.mutate()}>
            JUnit
          </Button>
          {canCancel && status === "running" && view.stop !== "cancelled" && (
            <Confirm
              trigger={<Button icon={<Ban />}>Cancel…</Button>}
              title="Cancel this eval?"
              lead="Its trials under way are cancelled, and no more start. The results so far stay."
              action="Cancel the eval"
              onConfirm={() => client.evals.cancel.mutate({ id }).then(onChange)}
            />
          )}
        </div>
      </div>
      {status === "running" && (
        <svg aria-hidden className="h-1.5 w-full rounded-full bg-wash">
          <rect width={`${(100 * ended) / all}%`} height="100%" className="fill-accent-solid" />
        </svg>
      )}
      {junit.error && <Notice tone="bad">{explain(junit.error)}</Notice>}
      {view.notes.map((note) => (
        <Notice key={note} tone="warn">
          {oneLine(note)}
        </Notice>
      ))}
    </header>
  );
}

function Figures({ view }: { view: EvalView }): ReactNode {
  const isFinal = view.status === "finished";
  return (
    <>
      {view.variants.map(
        ({ label, againstBaseline }) =>
          againstBaseline && (
            <Section key={label} title="Comparison" note={`${label}, over ${view.labels[0]}`}>
              <Comparison comparisons={againstBaseline} isFinal={isFinal} />
            </Section>
          ),
      )}
      <Section title="Pass rate" note="With its 95 % interval, over cases like these.">
        <PassRates variants={view.variants} />
      </Section>
      {isFinal && <EarlierComparison view={view} />}
    </>
  );
}

function Proved({ view: { cases, status, succeeded } }: { view: EvalView }): ReactNode {
  return (
    <Notice tone={status === "running" ? "neutral" : succeeded ? "good" : "warn"}>
      Proved {cases.filter(({ proved }) => proved).length} of {cases.length}. A proved case fails untouched, and passes
      with its reference solution.
    </Notice>
  );
}
