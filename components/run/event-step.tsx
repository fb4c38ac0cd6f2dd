import {
  ArrowRight,
  CirclePause,
  Clock,
  FileDiff,
  ListChecks,
  Play,
  Repeat,
  Scale,
  Shrink,
  Terminal,
  TriangleAlert,
} from "lucide-react";
import type { ReactNode } from "react";
import { endOf } from "@/components/children/standings";
import { ControlStep } from "@/components/control/control-step";
import { RunLink } from "@/components/control/family";
import { RulingRows } from "@/components/evidence/ruling-row";
import { Comments } from "@/components/receipt/comments";
import { ButtonLink } from "@/components/ui/button";
import { REVIEW, VERDICT } from "@/components/ui/statuses";
import { Code, Output, Prose } from "@/components/ui/text";
import { clockTime } from "@/components/ui/time";
import { WorkflowStep } from "@/components/workflow/workflow-step";
import { oneLine } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";
import { describeCompaction } from "@/server/run/context-events";
import { settingWords } from "@/server/run/dial";
import type { JournalEvent } from "@/server/run/events";
import { requestBehind } from "@/server/run/follow-up";
import { describePlan } from "@/server/run/plan";
import type { RunState } from "@/server/run/state";
import { isWorkflowEvent } from "@/server/workflow/words";
import { AcpStep } from "./acp-steps";
import { AgentStep } from "./agent-steps";
import { BriefingStep } from "./briefing-step";
import { DeliveryStep } from "./delivery-step";
import { GatewayStep } from "./gateway-steps";
import { KnowledgeStep } from "./knowledge-step";
import { ProxyStep } from "./proxy-step";
import { RecoveryNote } from "./recovery-note";
import { SpendStep } from "./spend-step";
import { Step, StepText, Titled } from "./step";
import { TracesLeft } from "./traces-left";

/** An event that is a whole entry by itself. */
export function EventStep({ event, run }: { event: JournalEvent; run: RunState }): ReactNode {
  const events = [event];
  if (isWorkflowEvent(event)) return <WorkflowStep event={event} run={run} />;
  switch (event.type) {
    case "run.created": {
      const request = requestBehind(event.fork);
      return (
        <Step icon={Play}>
          <StepText>
            <p className="text-muted">
              {event.parent ? (
                <>
                  <RunLink runId={event.parent.runId} /> started this {event.parent.readOnly && "read-only "}
                  {event.parent.role}
                </>
              ) : (
                <>
                  <span className="font-medium text-ink">{oneLine(event.author.name)}</span>{" "}
                  {request
                    ? `requested changes to ${request.runId}`
                    : event.fork
                      ? `forked ${event.fork.of} at event ${event.fork.seq},`
                      : "started the run"}
                </>
              )}{" "}
              at {clockTime(event.at)}
            </p>
            <Prose text={event.parent?.task ?? event.contract.objective} />
            {request && <Comments comments={request.comments} />}
            {event.rollback?.cannotUndo.map(({ effectId, tool, reason }) => (
              <Prose key={effectId} text={`${tool} cannot be undone. ${reason}`} className="text-warn" />
            ))}
            {event.attested && (
              <p className="text-muted">
                No agent works here. Belay checks <Code text={event.attested.ref} className="text-ink" />
                {event.attested.forDelivery
                  ? " again, on top of a target that has moved."
                  : ", which was made elsewhere."}
              </p>
            )}
          </StepText>
        </Step>
      );
    }
    case "plan.updated":
      return (
        <Step icon={ListChecks}>
          <Titled title={`Plan: ${describePlan(event.steps)}`} text={event.reason} />
        </Step>
      );
    case "job.ended":
      return (
        <Step icon={Terminal} tone={event.end.cause === "limit" || event.end.exitCode ? "warn" : undefined}>
          <Titled title={oneLine(`${event.jobId} ${event.end.detail}`)} />
          {event.output && (
            <div className="panel">
              <Output text={event.output} />
            </div>
          )}
        </Step>
      );
    case "run.paused":
    case "run.resumed":
    case "message.sent":
    case "budget.raised":
    case "effects.inherited":
      return <ControlStep event={event} />;
    case "run.cancelled":
    case "policy.loaded":
    case "tools.offered":
    case "effect.moved":
      return <GatewayStep event={event} run={run} />;
    case "agent.started":
    case "agent.invited":
    case "agent.failed":
      return <AgentStep event={event} />;
    case "agent.installing":
    case "agent.prompted":
      return <AcpStep event={event} />;
    case "proxy.requested":
    case "proxy.replied":
    case "proxy.failed":
    case "proxy.refused":
      return <ProxyStep event={event} />;
    case "model.failed":
      return (
        <Step icon={TriangleAlert} tone={event.changed ? "warn" : "bad"}>
          <Titled
            title={`The model request failed${event.retryAt ? `. Next try at ${clockTime(event.retryAt)}` : ""}`}
            text={event.failure.message}
          />
          <RecoveryNote event={event} />
        </Step>
      );
    case "context.compacted":
      return (
        <Step icon={Shrink} tone={event.warning ? "warn" : "neutral"}>
          <Titled title={describeCompaction(event)} text={event.warning?.message} />
        </Step>
      );
    case "attempt.started":
      return (
        <Step icon={Repeat}>
          <StepText>
            <RecoveryNote event={event} className="leading-5" />
          </StepText>
        </Step>
      );
    case "attempt.taken":
      return (
        <Step icon={Repeat}>
          <Titled title={`${oneLine(event.by.name)} took attempt ${event.attempt} as the result, with a new receipt`} />
        </Step>
      );
    case "run.interrupted":
      return (
        <Step icon={CirclePause} tone="warn">
          <Titled title="Belay was interrupted" text={event.message} />
        </Step>
      );
    case "project.surveyed":
    case "instructions.loaded":
    case "documents.listed":
    case "skill.used":
      return <KnowledgeStep event={event} />;
    case "memory.recalled":
      return <BriefingStep event={event} projectId={run.projectId} />;
    case "spend.released":
    case "spend.capped":
    case "caps.changed":
      return <SpendStep event={event} />;
    case "budget.exhausted":
      if (event.budget === "usd") return <SpendStep event={event} />;
      return (
        <Step icon={Clock} tone="warn">
          <Titled
            title={
              event.budget === "turns"
                ? "The agent has no turn left"
                : "The time budget ran out in the middle of a step"
            }
          />
        </Step>
      );
    case "run.finished": {
      const { label, icon, tone } = endOf(run.parent?.role, event.verdict);
      return (
        <Step icon={icon} tone={tone}>
          <Titled
            title={
              run.rollback || run.parent?.role === "subagent"
                ? label
                : `${label}, with ${counted(event.changes.length, "file")} changed`
            }
            text={event.stop?.detail}
          />
          <ButtonLink href={`/runs/${run.runId}/receipt`} className="justify-self-start">
            Read the receipt <ArrowRight />
          </ButtonLink>
        </Step>
      );
    }
    case "sentence.ruled": {
      const verdict = run.outcomes.find(({ head }) => head.seq === event.seq)?.verdict;
      const { icon, tone } = verdict ? VERDICT[verdict] : { icon: Scale, tone: undefined };
      return (
        <Step icon={icon} tone={tone}>
          <Titled title={verdict ? `After a ruling, a new receipt says ${verdict}` : "A sentence was ruled on"} />
          <div className="panel">
            <RulingRows rulings={[event.ruling]} />
          </div>
        </Step>
      );
    }
    case "delivery.moved":
      return <DeliveryStep event={event} />;
    case "review.audited": {
      const { icon, tone } = REVIEW[event.decision === "upheld" ? "accepted" : "rejected"];
      return (
        <Step icon={icon} tone={tone}>
          <Titled title={`Audited and ${event.decision} by ${oneLine(event.by.name)}`} text={event.reason} />
        </Step>
      );
    }
    case "review.recorded": {
      const { label, icon, tone } = REVIEW[event.decision];
      return (
        <Step icon={icon} tone={tone}>
          <Titled
            title={`${label} by ${oneLine(event.by.name)}`}
            text={event.dial ? oneLine(`Under ${settingWords(event.dial)}.`) : event.reason}
          />
          {event.comments && <Comments comments={event.comments} />}
          {event.followUp && <RunLink runId={event.followUp} />}
          {event.delivery && <Code text={event.delivery.branch} />}
        </Step>
      );
    }
    default:
      return (
        <Step icon={FileDiff}>
          <Titled title={event.type === "workspace.changed" ? "Files changed between calls" : event.type} />
          <TracesLeft events={events} />
        </Step>
      );
  }
}
