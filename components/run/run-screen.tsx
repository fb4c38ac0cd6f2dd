"use client";

import { FileDiff } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { explain, statusOf } from "@/components/api/failure";
import { CandidatesTab } from "@/components/children/candidates-tab";
import { ChildrenAsking } from "@/components/children/children-asking";
import { endOf } from "@/components/children/standings";
import { useFamilyView } from "@/components/children/use-children";
import { ControlStrip } from "@/components/control/control-strip";
import { RunDiff } from "@/components/diff/run-diff";
import { EffectsToSettle } from "@/components/effects/unknown-effects";
import { PlanSection } from "@/components/plan/plan-section";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { WithAside } from "@/components/ui/page";
import { Empty, Failed, Loading } from "@/components/ui/states";
import { REVIEW, RUN_STATUS } from "@/components/ui/statuses";
import { planRecordOf } from "@/server/receipt/plan";
import { needsPerson } from "@/server/run/effects";
import { kindOf, outsideNameOf } from "@/server/run/outside";
import { activityOf, CHILD_WAITS } from "./activity";
import { ActivityBar } from "./activity-bar";
import { AttemptsTab } from "./attempts-tab";
import { ConnectAgent } from "./connect-agent";
import { ContractTab } from "./contract-tab";
import { JobsSection } from "./jobs-section";
import { RunAside } from "./run-aside";
import { NoSuchRun, RunHeader } from "./run-header";
import { Trace } from "./trace";
import { useJournal } from "./use-journal";

const TABS = ["Candidates", "Changes", "Attempts", "Contract"] as const;

export function RunScreen({ runId }: { runId: string }): ReactNode {
  const asked = useSearchParams().get("tab");
  const { run, events, error, followAgain } = useJournal(runId);
  const family = useFamilyView(runId, run);
  const tab = TABS.find((name) => name.toLowerCase() === asked && (name !== "Candidates" || run?.contest)) ?? "Trace";
  const last = events.at(-1);
  if (statusOf(error) === 404) return <NoSuchRun runId={runId} />;
  if (!run || !last) {
    return error ? (
      <Failed what="the run" error={error} retry={() => location.reload()} />
    ) : (
      <Loading what="the run" rows={6} />
    );
  }

  const activity = family?.status === "waiting" ? CHILD_WAITS : activityOf(run, last);
  const outcome = run.outcomes.at(-1);
  const statuses = [outcome ? endOf(run.parent?.role, outcome.verdict) : RUN_STATUS[activity.status]];
  if (run.review) statuses.push(REVIEW[run.review.decision]);
  return (
    <>
      <RunHeader
        runId={runId}
        name={run.name}
        model={run.model}
        agent={outsideNameOf(run)}
        rollbackOf={run.rollback?.of}
        parent={run.parent}
        bestOf={run.contest?.entrants.length}
        statuses={statuses}
        tab={tab}
      >
        {run.finished && !run.review && !run.rollback && !run.parent && (
          <ButtonLink href={`/runs/${runId}/receipt`} variant="primary">
            Review
          </ButtonLink>
        )}
      </RunHeader>
      <ControlStrip run={run} onReopened={followAgain} />
      {tab === "Trace" && (
        <WithAside aside={<RunAside run={run} />}>
          {kindOf(run) === "remote" && !run.finished && <ConnectAgent run={run} />}
          <EffectsToSettle effects={run.effects.filter(needsPerson)} />
          <PlanSection {...planRecordOf(run)} />
          <JobsSection jobs={run.jobs} />
          <Trace run={run} events={events} />
          {family && <ChildrenAsking run={run} view={family} />}
          {error !== undefined && <Notice tone="warn">The live trace is reconnecting. {explain(error)}</Notice>}
          {!run.finished && <ActivityBar run={run} activity={activity} />}
        </WithAside>
      )}
      {tab === "Candidates" && (
        <div className="grid grid-cols-1 gap-6">
          {family && <ChildrenAsking run={run} view={family} />}
          <CandidatesTab run={run} />
        </div>
      )}
      {tab === "Changes" &&
        (run.tree === run.base.tree ? (
          <Empty icon={FileDiff} title={run.finished ? "No file changed" : "No file has changed yet"}>
            What the agent changes is shown here as a diff from what the run started with.
          </Empty>
        ) : (
          <RunDiff runId={runId} tree={run.tree} />
        ))}
      {tab === "Attempts" && <AttemptsTab run={run} />}
      {tab === "Contract" && <ContractTab run={run} />}
    </>
  );
}
