"use client";

import dynamic from "next/dynamic";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { useCan } from "@/components/access/use-can";
import { explain, statusOf } from "@/components/api/failure";
import { CandidatesTab } from "@/components/children/candidates-tab";
import { ChildrenAsking } from "@/components/children/children-asking";
import { endOf } from "@/components/children/standings";
import { useFamilyView } from "@/components/children/use-children";
import { ControlStrip } from "@/components/control/control-strip";
import { DiagnosisCard } from "@/components/diagnosis/diagnosis-card";
import { EffectsToSettle } from "@/components/effects/unknown-effects";
import { GivenSection } from "@/components/parameters/given-section";
import { PlanSection } from "@/components/plan/plan-section";
import type { Status } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Spinner } from "@/components/ui/spinner";
import { Failed, Loading } from "@/components/ui/states";
import { REVIEW, RUN_STATUS } from "@/components/ui/statuses";
import { planRecordOf } from "@/server/receipt/plan";
import { needsPerson } from "@/server/run/effects";
import { kindOf, outsideNameOf } from "@/server/run/outside";
import { hasScriptedStage } from "@/server/workflow/state";
import { activityOf, CHILD_WAITS } from "./activity";
import { AttemptsTab } from "./attempts-tab";
import { ChangesTab } from "./changes-tab";
import { ConnectAgent } from "./connect-agent";
import { ContractTab } from "./contract-tab";
import { JobsSection } from "./jobs-section";
import { NoSuchRun, RunHeader } from "./run-header";
import { Trace } from "./trace";
import { TraceLayout } from "./trace-layout";
import { useJournal } from "./use-journal";

const GraphTab = dynamic(() => import("@/components/workflow/live/graph-tab").then((module) => module.GraphTab), {
  loading: () => <Loading what="the graph" />,
});

const TABS = ["Candidates", "Changes", "Attempts", "Contract"] as const;
const LOADING: Status = { label: "Loading", tone: "neutral", icon: Spinner };

export function RunScreen({ runId }: { runId: string }): ReactNode {
  const query = useSearchParams();
  const asked = query.get("tab");
  const { record, run, loadingUpTo, error, followAgain } = useJournal(runId);
  // Until then `run` is a state of the past, on which nobody should act.
  const hasLoaded = loadingUpTo === undefined;
  const family = useFamilyView(runId, hasLoaded ? run : undefined);
  const [canReview, canConnect] = [useCan("reviewer"), useCan("author")];
  const first = run?.workflow && asked !== "trace" && !query.has("event") ? "Graph" : "Trace";
  const tab = TABS.find((name) => name.toLowerCase() === asked && (name !== "Candidates" || run?.contest)) ?? first;
  const last = record.events.at(-1);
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
        hasScriptedStage={hasScriptedStage(run.workflow)}
        agent={outsideNameOf(run)}
        rollbackOf={run.rollback?.of}
        parent={run.parent}
        evalId={run.trial?.evalId}
        bestOf={run.contest?.entrants.length}
        isWorkflow={run.workflow !== undefined}
        statuses={hasLoaded ? statuses : [LOADING]}
        tab={tab}
      >
        {canReview && run.finished && !run.review && !run.trial && !run.rollback && !run.parent && (
          <ButtonLink href={`/runs/${runId}/receipt`} variant="primary">
            Review
          </ButtonLink>
        )}
      </RunHeader>
      {hasLoaded && <ControlStrip run={run} onReopened={followAgain} />}
      {hasLoaded && (tab === "Trace" || tab === "Graph") && <DiagnosisCard run={run} />}
      {tab === "Trace" && (
        <TraceLayout run={run}>
          {hasLoaded && (
            <>
              {canConnect && kindOf(run) === "remote" && !run.finished && <ConnectAgent run={run} />}
              <EffectsToSettle effects={run.effects.filter(needsPerson)} />
              <GivenSection parameters={run.parameters} origin={run.origin} />
              <PlanSection {...planRecordOf(run)} />
              <JobsSection jobs={run.jobs} />
            </>
          )}
          <Trace record={record} run={run} loadingUpTo={loadingUpTo} activity={activity}>
            {family && <ChildrenAsking run={run} view={family} />}
            {error !== undefined && <Notice tone="warn">The live trace is reconnecting. {explain(error)}</Notice>}
          </Trace>
        </TraceLayout>
      )}
      {tab === "Graph" && hasLoaded && (
        <GraphTab run={run}>
          {family && <ChildrenAsking run={run} view={family} />}
          {error !== undefined && <Notice tone="warn">The live graph is reconnecting. {explain(error)}</Notice>}
        </GraphTab>
      )}
      {tab === "Candidates" && hasLoaded && (
        <div className="grid grid-cols-1 gap-6">
          {family && <ChildrenAsking run={run} view={family} />}
          <CandidatesTab run={run} />
        </div>
      )}
      {tab !== "Trace" && !hasLoaded && <Loading what="the run" />}
      {tab === "Changes" && hasLoaded && <ChangesTab run={run} checkpoints={record.checkpoints} />}
      {tab === "Attempts" && hasLoaded && <AttemptsTab run={run} />}
      {tab === "Contract" && hasLoaded && <ContractTab run={run} />}
    </>
  );
}
