import { useMutation, useQuery } from "@tanstack/react-query";
import { Scissors } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { explain } from "@/components/api/failure";
import { IntervalChart, type IntervalRow } from "@/components/evals/interval-chart";
import { countsOf, courseOf } from "@/components/evals/looks";
import { filesHref } from "@/components/harness/places";
import { Badge, StatusText } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { Loaded } from "@/components/ui/states";
import { oneLine } from "@/server/base/visible";
import { COMPONENTS } from "@/server/harness/components";
import { counted, formatUsd } from "@/server/receipt/figures";
import { formatChange, formatGain, formatPoints, formatRate } from "@/server/run/evals";
import { GainAgainstCost } from "./gain-against-cost";
import { COSTS, FINDING, gainTicks, toneOf, type Ablation, type Worth } from "./looks";

export function Result({ id }: { id: string }): ReactNode {
  const query = useQuery(
    useTRPC().ablations.get.queryOptions(
      { id },
      { refetchInterval: ({ state }) => state.data?.status === "running" && POLL_MS },
    ),
  );
  return (
    <Loaded query={query} what="the ablation">
      {(view) => (
        <>
          <div className="grid grid-cols-1 gap-3">
            <Head view={view} />
            {view.notes.map((note) => (
              <Notice key={note} tone="warn">
                {oneLine(note)}
              </Notice>
            ))}
            <Advice view={view} />
          </div>
          <Section title="Gain" note="Points of pass rate that each component adds, with the 95 % interval.">
            <IntervalChart
              name="Gain of each component, in points"
              rows={view.components.map(rowOf)}
              ticks={gainTicks(view.components)}
              format={formatPoints}
            />
          </Section>
          <Section title="Gain against cost" note="A component earns its place at the top left.">
            <GainAgainstCost worths={view.components} />
          </Section>
        </>
      )}
    </Loaded>
  );
}

function Head({ view }: { view: Ablation }): ReactNode {
  const { id, version, suite, models, whole, spentUsd, maxUsd } = view;
  const { all, ended } = countsOf(view);
  return (
    <div>
      <div className="flex flex-wrap items-center gap-2">
        <h2 className="min-w-0 font-semibold">
          Version {version} on {suite}
        </h2>
        <Badge {...courseOf(view)} />
      </div>
      <p className="text-sm text-muted">
        {models.length > 0 && `${oneLine(models.join(", "), 200)} · `}
        With every component: {formatRate(whole.passRate)} over {counted(whole.cases, "case")} · {formatUsd(spentUsd)}{" "}
        of known spend{maxUsd !== null && `, capped at ${formatUsd(maxUsd)}`} ·{" "}
        <Link href={`/evals/${id}`} className="link">
          {ended} of {counted(all, "trial")} ended
        </Link>
      </p>
    </div>
  );
}

function Advice({ view: { id, advice } }: { view: Ablation }): ReactNode {
  const [router, canDraft] = [useRouter(), useCan("lead")];
  const draft = useMutation(
    useTRPC().ablations.draft.mutationOptions({ onSuccess: ({ version }) => router.push(filesHref(version)) }),
  );
  if (!advice) return <Notice tone="neutral">The findings come once every trial has ended.</Notice>;
  const { remove: component, sentence } = advice;
  const action = component && canDraft && (
    <Button icon={<Scissors />} busy={draft.isPending} onClick={() => draft.mutate({ id, component })}>
      Make the draft without it
    </Button>
  );
  return (
    <>
      <Notice tone={component ? "accent" : "neutral"} action={action}>
        {sentence}
      </Notice>
      {draft.error && <Notice tone="bad">{explain(draft.error)}</Notice>}
    </>
  );
}

function rowOf(worth: Worth, place: number): IntervalRow {
  const { component, gain, finding, sentence } = worth;
  const costs = COSTS.flatMap(({ key, format }) => {
    const change = worth[key];
    return change === null ? [] : `${formatChange(change, format)}${key === "tokens" ? " tokens" : ""}`;
  });
  return {
    key: component,
    estimate: gain,
    tone: toneOf(worth),
    label: (
      <>
        <p className="font-medium">
          <span className="text-muted tabular-nums">{place + 1}</span> {COMPONENTS[component].title}
        </p>
        {finding && (
          <p title={sentence ?? undefined}>
            <StatusText {...FINDING[finding]} />
          </p>
        )}
      </>
    ),
    reading: (
      <>
        <p className="font-medium">{gain ? formatGain(gain) : "no result"}</p>
        <p className="text-xs text-muted">{costs.join(" · ")}</p>
      </>
    ),
  };
}
