"use client";

import { useQuery } from "@tanstack/react-query";
import { Stethoscope } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import type { Outputs } from "@/components/api/outputs";
import { Choice } from "@/components/ui/choice";
import { Notice } from "@/components/ui/notice";
import { PageHeader, Section, WithAside } from "@/components/ui/page";
import { setQuery } from "@/components/ui/query";
import { Empty, Loaded } from "@/components/ui/states";
import { Tabs } from "@/components/ui/tabs";
import { counted } from "@/server/receipt/figures";
import { CAUSE_MEANINGS, CAUSES, describeWaiting, SCOPES, totalOf, type Cause } from "@/server/run/diagnosis";
import { CausesChart } from "./causes-chart";
import { LabellerForm } from "./labeller-form";
import { CauseName, LabelsNote } from "./looks";
import { PatternList } from "./pattern-list";
import { overviewHref, SCOPE_WORDS, scopeIn } from "./places";

type Overview = Outputs["diagnoses"]["overview"];

const USUAL_DAYS = 30;
const OTHER_DAYS = { 7: { label: "Last 7 days" }, 90: { label: "Last 90 days" }, 365: { label: "Last 365 days" } };
const TABS = SCOPES.map((scope) => ({ label: SCOPE_WORDS[scope], href: overviewHref(scope) }));

export function OverviewScreen(): ReactNode {
  const query = useSearchParams();
  const scope = scopeIn(query);
  const chosenDays = Object.keys(OTHER_DAYS).find((each) => each === query.get("days"));
  const days = Number(chosenDays ?? USUAL_DAYS);
  const cause = CAUSES.find((each) => each === query.get("cause"));
  const overview = useQuery(
    useTRPC().diagnoses.overview.queryOptions(
      { scope, days },
      { refetchInterval: ({ state }) => (state.data?.waiting ? POLL_MS : false) },
    ),
  );
  return (
    <>
      <PageHeader title="Diagnosis" lead="Why runs fail, and which failures come again.">
        <Choice
          label="Period"
          any={`Last ${USUAL_DAYS} days`}
          value={chosenDays}
          options={OTHER_DAYS}
          onChange={(value) => setQuery({ days: value })}
        />
      </PageHeader>
      <Tabs name="Kinds of run" tabs={TABS} current={SCOPE_WORDS[scope]} />
      <Loaded query={overview} what="the diagnoses">
        {({ counts, since, waiting, labeller }) => {
          const ofAgents = counts.filter((count) => count.cause !== "infrastructure");
          // The lists are read again whenever the counts have changed.
          const version = JSON.stringify(counts);
          return (
            <WithAside aside={<LabellerForm key={JSON.stringify(labeller)} labeller={labeller} />}>
              {waiting > 0 && <Notice tone="warn">{describeWaiting(waiting)}</Notice>}
              {ofAgents.length === 0 ? (
                <Empty icon={Stethoscope} title="No agent has failed in this period">
                  {scope === "trial"
                    ? "Held-in trials that fail come here. Held-out trials are never diagnosed."
                    : "A run comes here when it fails or stops, or when its result is rejected or reverted."}
                </Empty>
              ) : (
                <>
                  <Causes counts={ofAgents} since={since} days={days} chosen={cause} />
                  <Section title="Patterns" note={cause && CAUSE_MEANINGS[cause]}>
                    <PatternList key={version} scope={scope} days={days} cause={cause} />
                  </Section>
                </>
              )}
              {ofAgents.length < counts.length && (
                <Section title="Not the agent's failure" note="Left out of the counts above">
                  <PatternList key={version} scope={scope} days={days} cause="infrastructure" />
                </Section>
              )}
            </WithAside>
          );
        }}
      </Loaded>
    </>
  );
}

function Causes({
  chosen,
  ...chart
}: Pick<Overview, "counts" | "since"> & { days: number; chosen: Cause | undefined }): ReactNode {
  const pick = (cause: Cause): void => setQuery({ cause: cause === chosen ? undefined : cause });
  const { runs, labels } = totalOf(chart.counts);
  return (
    <Section title="Causes" note={counted(runs, "run")}>
      <div className="panel grid grid-cols-1 gap-3 p-3">
        <CausesChart {...chart} height={200} onPick={pick} />
        <ul className="grid grid-cols-1 gap-x-2 sm:grid-cols-2 lg:grid-cols-4">
          {CAUSES.map((cause) => {
            const count = totalOf(chart.counts.filter((each) => each.cause === cause)).runs;
            return (
              <li key={cause}>
                <button
                  type="button"
                  title={CAUSE_MEANINGS[cause]}
                  aria-pressed={cause === chosen}
                  disabled={count === 0 && cause !== chosen}
                  onClick={() => pick(cause)}
                  className="flex h-8 w-full items-center justify-between gap-2 rounded-md px-2 text-sm enabled:hover:bg-wash disabled:text-muted aria-pressed:bg-accent-soft aria-pressed:text-accent"
                >
                  <CauseName cause={cause} /> <span className="font-medium tabular-nums">{count}</span>
                </button>
              </li>
            );
          })}
        </ul>
        <div className="flex flex-wrap gap-x-3 px-2 empty:hidden">
          <LabelsNote labels={labels} />
        </div>
      </div>
    </Section>
  );
}
