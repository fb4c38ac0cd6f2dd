import Link from "next/link";
import type { ReactNode } from "react";
import { Answer } from "@/components/approvals/answer";
import { standingOf as standingOfRun } from "@/components/children/standings";
import { StatusText } from "@/components/ui/badge";
import { Disclosure } from "@/components/ui/disclosure";
import { Facts } from "@/components/ui/page";
import { RUN_STATUS, VERDICT } from "@/components/ui/statuses";
import { Code, Prose } from "@/components/ui/text";
import { TimeAgo } from "@/components/ui/time";
import { oneLine } from "@/server/base/visible";
import { counted, formatBytes, formatDuration, formatSpend } from "@/server/receipt/figures";
import type { RunState } from "@/server/run/state";
import type { Stage } from "@/server/workflow/definition";
import type { RoundView, StageView, TaskView, WorkflowView } from "@/server/workflow/view";
import { kindOf, standingOf } from "../looks";
import { Values } from "../values";
import type { AtWork } from "./drawn";

const OUTPUTS = { agent: "Outputs, in the agent's word", person: "Outputs", service: "Outputs" };

interface Props {
  stage: StageView;
  run: RunState;
  atWork: AtWork;
}

/** What a stage did in each round, the newest first, and then its terms. */
export function StageDetails({ rechecks, ...props }: Props & Pick<WorkflowView, "rechecks">): ReactNode {
  const { name, rounds, current, definition } = props.stage;
  const earlier = rounds.filter((round) => round !== current).toReversed();
  return (
    <div className="divide-y text-sm">
      {current && <Round {...props} round={current} />}
      {rechecks
        .filter(({ stage }) => stage === name)
        .map(({ runId, verdict }) => (
          <div key={runId} className="grid gap-1 p-3">
            <p className="flex justify-between gap-2">
              Its checks, on the whole change <StatusText {...(verdict ? VERDICT[verdict] : RUN_STATUS.running)} />
            </p>
            {(verdict ?? props.atWork.has(runId)) && <RunLinks runId={runId} hasReceipt={verdict !== null} />}
          </div>
        ))}
      {earlier.map((round) => (
        <Disclosure
          key={round.round}
          summary={
            <>
              <span className="grow font-medium">Round {round.round}</span> <StatusText {...standingOf(round)} />
            </>
          }
        >
          <Round {...props} round={round} />
        </Disclosure>
      ))}
      <div className="p-3">
        <Facts rows={termsOf(definition)} />
      </div>
    </div>
  );
}

function termsOf(stage: Stage): Record<string, ReactNode> {
  const { needs, when, waitMs, loop } = stage;
  const own = stage.kind === "contract" ? stage : undefined;
  return {
    Kind: kindOf(stage).label,
    Contract: own && own.contract.from !== "inline" ? <Code text={own.contract.name} /> : undefined,
    Asks: stage.kind === "gate" ? <Prose text={stage.ask} /> : undefined,
    Needs: needs.length > 0 ? needs.join(", ") : undefined,
    When: when && <Code text={when} />,
    "For each": own?.forEach && <Code text={own.forEach.list} />,
    Waits: waitMs === undefined ? undefined : formatDuration(waitMs),
    Loop: loop && `Back to ${loop.to}, at most ${counted(loop.max, "time")}`,
  };
}

function Round({ stage, run, atWork, round }: Props & { round: RoundView }): ReactNode {
  const { beganAt, endedAt, notBefore, reason, sentBack, tasks, outputs, approvalId } = round;
  const approval = run.approvals.find(({ request }) => request.id === approvalId);
  const isFanOut = tasks.some(({ item }) => item !== undefined);
  return (
    <div className="grid grid-cols-1 gap-2.5 p-3">
      {tasks.length > 0 && (
        <p className="text-xs text-muted">
          {round.round > 1 ? `Round ${round.round} began` : "Began"} <TimeAgo at={beganAt} />
          {endedAt && ` and took ${formatDuration(Date.parse(endedAt) - Date.parse(beganAt))}`}
          {round.status === "waiting" && notBefore && (
            <>
              . It starts <TimeAgo at={notBefore} ahead />
            </>
          )}
          .
        </p>
      )}
      {reason && <Prose text={reason} />}
      {sentBack.map(({ from, reason: why }) => (
        <Titled key={from} title={`Sent back by ${from}`}>
          <Prose text={why} className="border-l-2 border-warn/50 pl-2.5" />
        </Titled>
      ))}
      {approval && endedAt && <Answer answer={approval.answer} expired={approval.expired} />}
      {tasks.map((task, at) => (
        <Task
          key={at}
          task={task}
          live={atWork.get(task.runId ?? "")}
          isOver={endedAt !== null}
          hasRun={stage.kind === "contract"}
        />
      ))}
      {!isFanOut && stage.kind !== "gate" && Object.keys(outputs).length > 0 && (
        <Titled title={OUTPUTS[stage.outputsBy]}>
          <Values values={outputs} />
        </Titled>
      )}
    </div>
  );
}

function Task({
  task: { item, values, runId, verdict, outputs, artifacts, ...task },
  live,
  isOver,
  hasRun,
}: {
  task: TaskView;
  live: ReturnType<AtWork["get"]>;
  isOver: boolean;
  hasRun: boolean;
}): ReactNode {
  const { turns, cost } = live ?? task;
  const unstarted = standingOf({ status: isOver ? "blocked" : "pending" });
  const status = verdict
    ? VERDICT[verdict]
    : live
      ? standingOfRun(undefined, live)
      : runId
        ? RUN_STATUS.queued
        : unstarted;
  return (
    <>
      {hasRun && (
        <div className="grid grid-cols-1 gap-1 rounded-md border px-2.5 py-2">
          <p className="flex items-center justify-between gap-2">
            <span className="truncate font-medium">{item === undefined ? "Its run" : oneLine(item)}</span>
            <StatusText {...status} />
          </p>
          {runId && (
            <div className="flex flex-wrap items-baseline justify-between gap-x-3">
              <RunLinks runId={runId} hasReceipt={verdict !== null} />
              {cost && turns > 0 && (
                <span className="text-xs text-muted tabular-nums">
                  {counted(turns, "turn")} · {formatSpend(cost)}
                </span>
              )}
            </div>
          )}
          {item !== undefined && <Values values={outputs} />}
          {artifacts.map(({ path, bytes }) => (
            <p key={path} className="flex justify-between gap-2 text-xs text-muted">
              <Code text={path} /> <span className="shrink-0">{formatBytes(bytes)}</span>
            </p>
          ))}
        </div>
      )}
      {item === undefined && Object.keys(values).length > 0 && (
        <Titled title="Inputs">
          <Values values={values} />
        </Titled>
      )}
    </>
  );
}

function RunLinks({ runId, hasReceipt }: { runId: string; hasReceipt: boolean }): ReactNode {
  return (
    <p className="flex gap-3">
      <Link href={`/runs/${runId}`} prefetch={false} className="link">
        Trace
      </Link>
      {hasReceipt && (
        <Link href={`/runs/${runId}/receipt`} prefetch={false} className="link">
          Receipt
        </Link>
      )}
    </p>
  );
}

function Titled({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="grid grid-cols-1 gap-1">
      <h3 className="text-xs font-medium text-muted">{title}</h3>
      {children}
    </div>
  );
}
