"use client";

import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { ArrowLeftRight, Columns2 } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useTRPC } from "@/components/api/client";
import { PatchView } from "@/components/diff/patch-view";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { PageHeader, Section } from "@/components/ui/page";
import { Empty, Loaded } from "@/components/ui/states";
import { RUN_STATUS, VERDICT } from "@/components/ui/statuses";
import { Code } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { checkRows, figureRows, testRows, type Comparison, type Row, type Side } from "@/server/receipt/comparison";
import { gistOf } from "@/server/run/calls";
import { RunLink } from "./family";

const COLUMNS = "grid grid-cols-2 gap-x-4 gap-y-0.5 px-3 py-2 text-sm md:grid-cols-[13rem_1fr_1fr] *:min-w-0";
const LABEL = "text-muted max-md:col-span-2 max-md:text-xs";
const EFFECT_CHARACTERS = 200;

export function CompareScreen(): ReactNode {
  const query = useSearchParams();
  const [a, b] = [query.get("a") ?? "", query.get("b") ?? ""];
  const isNamed = a !== "" && b !== "";
  const comparison = useQuery(useTRPC().runs.compare.queryOptions({ a, b }, { enabled: isNamed, gcTime: 0 }));
  return (
    <>
      <PageHeader title="Compare" lead="Two runs side by side. The diffs lead from the left one to the right one.">
        {isNamed && (
          <ButtonLink href={`/runs/compare?${new URLSearchParams({ a: b, b: a })}`}>
            <ArrowLeftRight /> Swap sides
          </ButtonLink>
        )}
      </PageHeader>
      {isNamed ? (
        <Loaded query={comparison} what="the comparison" rows={6}>
          {(data) => <Compared comparison={data as Comparison} />}
        </Loaded>
      ) : (
        <Empty icon={Columns2} title="No runs to compare" action={<ButtonLink href="/runs">Go to the runs</ButtonLink>}>
          Choose Compare on the page of a fork or its parent, or name any two runs with ?a=RUN&b=RUN.
        </Empty>
      )}
    </>
  );
}

function Compared({ comparison }: { comparison: Comparison }): ReactNode {
  const { a, b, contractDiff, resultDiff } = comparison;
  const [checks, tests] = [checkRows(comparison), testRows(comparison)];
  const patch = "patch" in resultDiff ? resultDiff.patch : "";
  return (
    <div className="grid grid-cols-1 gap-6">
      <div className="panel divide-y">
        <Pair label="Run" a={<Heading {...a} />} b={<Heading {...b} />} />
        <Rows rows={figureRows(comparison)} />
        {a.effects.length + b.effects.length > 0 && (
          <Pair label="Calls" a={<Effects {...a} />} b={<Effects {...b} />} />
        )}
      </div>
      <Table title="Checks" rows={checks} none="None ran on either result." />
      {tests.length > 0 && <Table title="Tests that differ" rows={tests} />}
      <Section title="Contract" note={!contractDiff && "The same text."}>
        {contractDiff && <PatchView patch={contractDiff} />}
      </Section>
      <Section
        title="Result"
        note={"problem" in resultDiff ? oneLine(resultDiff.problem) : !patch && "The same files."}
      >
        {patch && <PatchView patch={patch} />}
      </Section>
    </div>
  );
}

function Heading({ runId, name, verdict, status, stop, forkOf }: Side): ReactNode {
  return (
    <div className="grid justify-items-start gap-1 py-1">
      <p className="font-medium">{oneLine(name)}</p>
      <RunLink runId={runId} />
      <Badge {...(verdict ? VERDICT[verdict] : RUN_STATUS[status])} />
      {stop && <p className="text-xs text-muted">Stop reason: {stop.reason}</p>}
      {forkOf && (
        <p className="text-xs text-muted">
          A fork of {forkOf.runId} at event {forkOf.seq}
        </p>
      )}
    </div>
  );
}

function Effects({ effects }: Side): ReactNode {
  if (effects.length === 0) return "None";
  return effects.map(({ id, tool, args, state, inherited }, index) => (
    <p key={`${id} ${index}`}>
      <Code text={oneLine(`${tool} ${gistOf(tool, args)}`, EFFECT_CHARACTERS)} />{" "}
      <span className="text-xs text-muted">{inherited ? `${state}, inherited` : state}</span>
    </p>
  ));
}

function Table({ title, rows, none }: { title: string; rows: Row[]; none?: string }): ReactNode {
  return (
    <Section title={title} note={rows.length === 0 && none}>
      {rows.length > 0 && (
        <div className="panel divide-y">
          <Rows rows={rows} />
        </div>
      )}
    </Section>
  );
}

/** What is equal on both sides steps back. */
function Rows({ rows }: { rows: Row[] }): ReactNode {
  return rows.map(([label, a, b], index) => (
    <Pair key={index} label={oneLine(label)} a={oneLine(a)} b={oneLine(b)} className={clsx(a === b && "text-muted")} />
  ));
}

function Pair({
  label,
  a,
  b,
  className,
}: {
  label: string;
  a: ReactNode;
  b: ReactNode;
  className?: string;
}): ReactNode {
  return (
    <dl className={clsx(COLUMNS, className)}>
      <dt className={LABEL}>{label}</dt>
      <dd>{a}</dd>
      <dd>{b}</dd>
    </dl>
  );
}
