import { use, type ReactNode } from "react";
import { Answer } from "@/components/approvals/answer";
import { AnswerForm } from "@/components/approvals/answer-form";
import { WhyHeld } from "@/components/approvals/approval-card";
import { HeldCall } from "@/components/approvals/held-call";
import { EffectSteps } from "@/components/effects/effect-steps";
import { EFFECT } from "@/components/effects/standings";
import { StatusText } from "@/components/ui/badge";
import { ButtonLink } from "@/components/ui/button";
import { Disclosure } from "@/components/ui/disclosure";
import { APPROVAL } from "@/components/ui/statuses";
import { Code, Prose } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import { formatDuration } from "@/server/receipt/figures";
import { whatWillHappen } from "@/server/run/approvals";
import { gistOf } from "@/server/run/calls";
import { historyOf } from "@/server/run/effect-history";
import { FOR_A_PERSON } from "@/server/run/effects";
import type { ApprovalRequest } from "@/server/run/records";
import { Unasked } from "./acp-steps";
import { CallArguments } from "./call-arguments";
import { lookOf, statusOfCall } from "./call-looks";
import { CallOutput } from "./call-result";
import { RecoveryNote } from "./recovery-note";
import { Step, StepPlace, StepText } from "./step";
import { DecidedBy } from "./step-details";
import { decisionOf, describeUse, meteringsOf } from "./step-figures";
import { eventsOf, type CallEntry } from "./story";
import { TracesLeft } from "./traces-left";

const MAX_SUBJECT_CHARACTERS = 200;

export function CallStep({ entry, runId, live }: { entry: CallEntry; runId: string; live: boolean }): ReactNode {
  const { call, events } = entry;
  const showsDetails = use(StepPlace)?.isOpen ?? false;
  const [result] = eventsOf(entry, "call.finished");
  const answers = eventsOf(entry, "approval.answered");
  const approvals = eventsOf(entry, "approval.requested").map(({ request }) => ({
    request,
    answer: answers.find(({ approvalId }) => approvalId === request.id)?.answer,
    expired: eventsOf(entry, "approval.expired").some(({ approvalId }) => approvalId === request.id),
  }));
  // An earlier one with no answer was withdrawn at a finish, and the run has been reopened since.
  const pending = live && !result && approvals.slice(-1).find(({ answer, expired }) => !answer && !expired)?.request;
  const { verb, icon } = lookOf(entry);

  if (pending) {
    return (
      <Step icon={icon} tone="warn">
        <PendingApproval key={pending.id} request={pending} />
      </Step>
    );
  }

  const [memory] = eventsOf(entry, "memory.recorded");
  const [claim] = eventsOf(entry, "agent.claimed");
  const [handover] = eventsOf(entry, "subagent.finished");
  const effectId = eventsOf(entry, "effect.prepared")[0]?.effectId;
  const steps = effectId === undefined ? [] : historyOf(events, effectId);
  const isOpenQuestion = FOR_A_PERSON.some((standing) => standing === steps.at(-1)?.state);
  const status = statusOfCall(entry, steps, live);
  const writes = call.name === "edit_file" || call.name === "write_file";
  const summary = (
    <>
      <span className="max-w-1/2 shrink-0 truncate font-medium">{verb}</span>
      <span className="min-w-0 grow truncate text-muted">
        <Code text={oneLine(gistOf(call.name, call.args), MAX_SUBJECT_CHARACTERS)} className="whitespace-nowrap!" />
      </span>
      {result?.durationMs !== undefined && (
        <span className="shrink-0 text-xs text-muted tabular-nums max-sm:hidden">
          {formatDuration(result.durationMs)}
        </span>
      )}
      <StatusText {...status} />
    </>
  );
  return (
    <Step icon={icon}>
      {memory ? (
        <Said
          label={`Noted a ${memory.kind === "progress" ? "step of progress" : memory.kind}`}
          text={memory.text}
          reason={memory.reason}
        />
      ) : claim ? (
        <Said label="The agent says that it is done" text={claim.summary} />
      ) : handover ? (
        <Said label="The subagent hands back" text={handover.summary} />
      ) : (
        <div className="panel">
          <Disclosure
            summary={summary}
            startsOpen={
              showsDetails ||
              isOpenQuestion ||
              status === EFFECT.waiting ||
              result?.status === "refused" ||
              result?.hooks?.some(({ did }) => did === "failed") ||
              (call.name === "edit_file" && result?.status !== "denied")
            }
          >
            <CallArguments call={call} tool={entry.tool} />
            {result && <CallOutput runId={runId} result={result} />}
            {steps.length > 0 && <EffectSteps steps={steps} />}
            {!showsDetails && <CallFigures entry={entry} />}
          </Disclosure>
        </div>
      )}
      <Unasked entry={entry} />
      {result && <RecoveryNote event={result} className="px-3" />}
      {approvals.map(({ request, answer, expired }) => (
        <div key={request.id} className="px-3">
          <Answer answer={answer} expired={expired} />
        </div>
      ))}
      {isOpenQuestion && (
        <ButtonLink href={`/effects/${effectId}`} variant="primary" className="justify-self-start">
          Say what became of it
        </ButtonLink>
      )}
      {/* A file tool's row already names the one file that it changed. */}
      {!writes && <TracesLeft events={events} />}
    </Step>
  );
}

/** The gist of the step's details, for someone who has opened only the call. */
function CallFigures({ entry }: { entry: CallEntry }): ReactNode {
  const decision = decisionOf(entry);
  const [metering] = meteringsOf(entry);
  if (!decision && !metering) return null;
  return (
    <p className="flex flex-wrap justify-between gap-x-4 px-3 py-1.5 text-xs text-muted">
      {decision && <DecidedBy decision={decision} />}
      {metering && <span className="tabular-nums">{describeUse(metering)}</span>}
    </p>
  );
}

function Said({ label, text, reason }: { label: string; text: string; reason?: string }): ReactNode {
  return (
    <StepText>
      <p className="font-medium">{label}</p>
      {text && <Prose text={text} />}
      {reason && <Prose text={reason} className="text-muted" />}
    </StepText>
  );
}

export function PendingApproval({ request }: { request: ApprovalRequest }): ReactNode {
  return (
    <article id={request.id} aria-label="Approval" className="panel border-warn/40">
      <header className="flex min-h-9 items-center border-b border-warn/25 bg-warn-soft px-3 py-1.5">
        <StatusText {...APPROVAL.pending} />
        <span className={`ml-2 text-sm ${request.kind === "gate" ? "font-medium" : "truncate"}`}>
          {whatWillHappen(request)}
        </span>
      </header>
      <div className="grid grid-cols-1 gap-3 p-3">
        <HeldCall {...request} />
        <WhyHeld {...request} />
        <AnswerForm request={request} />
      </div>
    </article>
  );
}
