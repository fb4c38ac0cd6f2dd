import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { ArrowRight } from "lucide-react";
import { useSearchParams } from "next/navigation";
import type { ReactNode } from "react";
import { POLL_MS, useTRPC } from "@/components/api/client";
import { GivenSection } from "@/components/parameters/given-section";
import { BudgetGauges } from "@/components/run/budget-gauges";
import { PendingApproval } from "@/components/run/call-step";
import { Badge } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { setQuery } from "@/components/ui/query";
import { VERDICT } from "@/components/ui/statuses";
import type { RunListItem } from "@/server/api/views";
import { oneLine } from "@/server/base/visible";
import { openChildren } from "@/server/run/children";
import type { RunState } from "@/server/run/state";
import { viewOf, type StageStatus, type StageView } from "@/server/workflow/view";
import { Canvas } from "../graph/canvas";
import { SidePanel } from "../side-panel";
import { drawn, statusOfStage, type AtWork } from "./drawn";
import { StageDetails } from "./stage-details";

/** Until a person chooses a stage, the first with one of these is shown. */
const TELLING: StageStatus[] = ["asking", "running", "waiting", "failed", "unverified"];

/** A workflow's run as its graph, with what waits for a person above it. `children` is what its stages' runs ask. */
export function GraphTab({ run, children }: { run: RunState; children: ReactNode }): ReactNode {
  const asked = useSearchParams().get("stage");
  const atWork = useAtWork(run);
  const view = viewOf(run);
  if (!view) return null;
  const { stages, rechecks } = view;
  const chosen = stages.find(
    ({ name, rounds }) =>
      name === asked || (asked && rounds.some(({ tasks }) => tasks.some(({ runId }) => runId === asked))),
  );
  const shown = chosen ?? mostTelling(stages);
  const gates = run.approvals.filter(({ request }) =>
    stages.some(({ status, current }) => status === "asking" && current?.approvalId === request.id),
  );
  return (
    <div className="grid grid-cols-1 gap-5">
      <Outcome run={run} />
      {!run.finished && gates.map(({ request }) => <PendingApproval key={request.id} request={request} />)}
      {children}
      <div className="grid grid-cols-1 items-start gap-5 lg:grid-cols-[minmax(0,1fr)_22rem]">
        <div className="panel dotted flex min-h-72 flex-col self-stretch">
          <Canvas
            stages={stages.map((stage) => drawn(stage, run, atWork))}
            chosen={shown?.name}
            onChoose={(stage) => setQuery({ stage }, "replace")}
          />
        </div>
        <div className={clsx("grid grid-cols-1 gap-5 lg:sticky lg:top-6", chosen && "max-lg:pb-[45dvh]")}>
          {shown && (
            <SidePanel
              label="Stage"
              className={clsx("lg:max-h-[calc(100dvh-3rem)] lg:rounded-lg lg:border", !chosen && "max-lg:hidden")}
              onClose={chosen && (() => setQuery({ stage: undefined }, "replace"))}
              heading={
                <>
                  <h2 className="grow truncate font-semibold">{oneLine(shown.name)}</h2>
                  <Badge {...statusOfStage(shown, run, atWork)} />
                </>
              }
            >
              <StageDetails key={shown.name} stage={shown} run={run} atWork={atWork} rechecks={rechecks} />
            </SidePanel>
          )}
          <BudgetGauges run={run} atWork={[...atWork.values()]} />
          <GivenSection parameters={run.parameters} origin={run.origin} />
        </div>
      </div>
    </div>
  );
}

function mostTelling(stages: StageView[]): StageView | undefined {
  const [telling] = TELLING.flatMap((wanted) => stages.filter(({ status }) => status === wanted));
  return telling ?? stages.findLast(({ status }) => status === "done") ?? stages[0];
}

function useAtWork(run: RunState): AtWork {
  const open = new Set(openChildren(run).map(({ runId }) => runId));
  const options = { enabled: open.size > 0, refetchInterval: POLL_MS / 2, gcTime: 0 };
  const { data } = useQuery(useTRPC().runs.children.queryOptions({ runId: run.runId }, options));
  const items = (data?.items ?? []) as RunListItem[];
  return new Map(items.filter(({ id }) => open.has(id)).map((item) => [item.id, item]));
}

function Outcome({ run: { runId, finished, outcomes } }: { run: RunState }): ReactNode {
  const outcome = outcomes.at(-1);
  if (!finished || !outcome) return null;
  const { label, tone } = VERDICT[outcome.verdict];
  const action = (
    <ButtonLink href={`/runs/${runId}/receipt`}>
      Read the receipt <ArrowRight />
    </ButtonLink>
  );
  return (
    <Notice tone={tone} action={action}>
      The workflow has ended {label.toLowerCase()}. {oneLine(outcome.stop?.detail ?? "", 500)}
    </Notice>
  );
}
