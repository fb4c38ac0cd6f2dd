import {
  Ban,
  Bookmark,
  Check,
  CircleDashed,
  CircleStop,
  FilePen,
  FilePlus,
  FileText,
  Flag,
  Folder,
  Search,
  Terminal,
  Wrench,
  X,
} from "lucide-react";
import type { ReactNode } from "react";
import { Answer } from "@/components/approvals/answer";
import { AnswerForm } from "@/components/approvals/answer-form";
import { WhyHeld } from "@/components/approvals/approval-card";
import { HeldCall } from "@/components/approvals/held-call";
import { StatusText, type Status } from "@/components/ui/badge";
import { Disclosure } from "@/components/ui/disclosure";
import { APPROVAL, RUN_STATUS } from "@/components/ui/statuses";
import { Code, Output, Prose } from "@/components/ui/text";
import { oneLine } from "@/server/base/visible";
import type { BuiltInTool } from "@/server/contract/tools";
import { formatDuration } from "@/server/receipt/figures";
import { whatWillHappen } from "@/server/run/approvals";
import { subjectOf } from "@/server/run/calls";
import type { ApprovalRequest, CallResult } from "@/server/run/records";
import { CallArguments } from "./call-arguments";
import { Step, StepText } from "./step";
import { eventsOf, type Entry } from "./story";
import { TracesLeft } from "./traces-left";

const MAX_SUBJECT_CHARACTERS = 200;
const MAX_TOOL_NAME_CHARACTERS = 24;

const TOOLS: Record<BuiltInTool, { verb: string; icon: Status["icon"] }> = {
  fetch_url: { verb: "Fetch", icon: Wrench },
  web_search: { verb: "Search the web", icon: Wrench },
  browser: { verb: "Browse", icon: Wrench },
  ask_human: { verb: "Ask", icon: Wrench },
  delegate: { verb: "Delegate", icon: Wrench },

  read_file: { verb: "Read", icon: FileText },
  write_file: { verb: "Write", icon: FilePlus },
  edit_file: { verb: "Edit", icon: FilePen },
  list_directory: { verb: "List", icon: Folder },
  search_files: { verb: "Search", icon: Search },
  run_command: { verb: "Run", icon: Terminal },
  remember: { verb: "Remember", icon: Bookmark },
  finish: { verb: "Finish", icon: Flag },
};

const RESULTS: Record<CallResult["status"], Status> = {
  ok: { label: "Done", tone: "neutral", icon: Check },
  error: { label: "Failed", tone: "bad", icon: X },
  refused: { label: "Refused", tone: "bad", icon: Ban },
  denied: APPROVAL.denied,
  interrupted: { label: "Interrupted", tone: "warn", icon: CircleStop },
};
const NEXT: Status = { label: "Next", tone: "neutral", icon: CircleDashed };
const NO_RESULT: Status = { label: "No result", tone: "neutral", icon: CircleStop };

export function CallStep({ entry, live }: { entry: Entry & { kind: "call" }; live: boolean }): ReactNode {
  const { call, events } = entry;
  const [result] = eventsOf(entry, "call.finished");
  const answers = eventsOf(entry, "approval.answered");
  const approvals = eventsOf(entry, "approval.requested").map(({ request }) => ({
    request,
    answer: answers.find(({ approvalId }) => approvalId === request.id)?.answer,
    expired: eventsOf(entry, "approval.expired").some(({ approvalId }) => approvalId === request.id),
  }));
  const pending = live && approvals.find(({ answer, expired }) => !answer && !expired)?.request;
  const { verb, icon } = Object.hasOwn(TOOLS, call.name)
    ? TOOLS[call.name as BuiltInTool]
    : { verb: oneLine(call.name, MAX_TOOL_NAME_CHARACTERS), icon: Wrench };

  if (pending) {
    return (
      <Step icon={icon} tone="warn" events={events}>
        <PendingApproval key={pending.id} request={pending} />
      </Step>
    );
  }

  const [memory] = eventsOf(entry, "memory.recorded");
  const [claim] = eventsOf(entry, "agent.claimed");
  const started = eventsOf(entry, "call.started").length > 0;
  const status = result ? RESULTS[result.status] : !live ? NO_RESULT : started ? RUN_STATUS.running : NEXT;
  const writes = call.name === "edit_file" || call.name === "write_file";
  const summary = (
    <>
      <span className="shrink-0 font-medium">{verb}</span>
      <span className="min-w-0 grow truncate text-muted">
        <Code text={oneLine(subjectOf(call.args), MAX_SUBJECT_CHARACTERS)} className="whitespace-nowrap!" />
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
    <Step icon={icon} events={events}>
      {memory ? (
        <Said
          label={`Noted a ${memory.kind === "progress" ? "step of progress" : memory.kind}`}
          text={memory.text}
          reason={memory.reason}
        />
      ) : claim ? (
        <Said label="The agent says that it is done" text={claim.summary} />
      ) : (
        <div className="panel">
          <Disclosure
            summary={summary}
            startsOpen={result?.status === "refused" || (call.name === "edit_file" && result?.status !== "denied")}
          >
            <CallArguments call={call} />
            {result && <Output text={result.output} />}
          </Disclosure>
        </div>
      )}
      {approvals.map(({ request, answer, expired }) => (
        <div key={request.id} className="px-3">
          <Answer answer={answer} expired={expired} />
        </div>
      ))}
      {/* A file tool's row already names the one file that it changed. */}
      {!writes && <TracesLeft events={events} />}
    </Step>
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

function PendingApproval({ request }: { request: ApprovalRequest }): ReactNode {
  return (
    <article id={request.id} aria-label="Approval" className="panel border-warn/40">
      <header className="flex h-9 items-center border-b border-warn/25 bg-warn-soft px-3">
        <StatusText {...APPROVAL.pending} />
        <span className="ml-2 truncate text-sm">{whatWillHappen(request)}</span>
      </header>
      <div className="grid grid-cols-1 gap-3 p-3">
        <HeldCall {...request} />
        <WhyHeld {...request} />
        <AnswerForm request={request} />
      </div>
    </article>
  );
}
