import { oneLine } from "@/server/base/visible";
import { outsideAgentName } from "@/server/contract/agent";
import { describeMove, toneOfMove } from "@/server/receipt/deliveries";
import { counted, formatDuration, formatTests, formatUsd } from "@/server/receipt/figures";
import { describeHook } from "@/server/receipt/hook-sentences";
import { listed, rulerOf } from "@/server/receipt/not-verified";
import { startingRisks } from "@/server/receipt/risks";
import { gistOf, subjectOf, textOf } from "@/server/run/calls";
import { describeCompaction } from "@/server/run/context-events";
import { needsPerson, standingOf } from "@/server/run/effects";
import type { EventOf, JournalEvent } from "@/server/run/events";
import { detailsOf } from "@/server/run/evidence";
import { commentLine, requestBehind } from "@/server/run/follow-up";
import type { Fork } from "@/server/run/fork";
import { describeProgress, progressOf } from "@/server/run/progress";
import { describeRecovery } from "@/server/run/recovery";
import { unfinishedCall, type RunState } from "@/server/run/state";
import { cancelStop, endingOf, succeeded } from "@/server/run/stops";
import { describeRed } from "@/server/run/test-first";
import { verdictOf } from "@/server/run/verdict";
import { wordsOf } from "@/server/workflow/words";
import { acpWords } from "./acp-story";
import { agentWords } from "./agent-story";
import { childWords } from "./child-story";
import { controlWords } from "./control-story";
import { jobWords } from "./job-story";
import { knowledgeWords } from "./knowledge-story";
import type { Line, Words } from "./line";
import { briefingWords } from "./memory-story";
import { planWords } from "./plan-story";
import { proxyWords } from "./proxy-story";

const SUBJECT_CHARACTERS = 100;
const TEXT_CHARACTERS = 300;
const DETAILS_SHOWN = 10;

/** An event in words. `before` and `after` are the run's states around it. */
export function linesOf(event: JournalEvent, before: RunState | undefined, after: RunState): Line[] {
  return [...wordsFor(event, before, after), ...recoveryWords(event)].map(([tone, text]) => ({
    tone,
    text: oneLine(text),
  }));
}

function recoveryWords(event: JournalEvent): Words {
  if (!("recovery" in event || "changed" in event)) return [];
  return describeRecovery(event).map((line) => [event.recovery?.class === "repeating" ? "warn" : "quiet", line]);
}

function wordsFor(event: JournalEvent, before: RunState | undefined, after: RunState): Words {
  const callText = (callId: string, tool: string): string =>
    `${tool} ${oneLine(gistOf(tool, before && unfinishedCall(before, callId)?.args), SUBJECT_CHARACTERS)}`;
  switch (event.type) {
    case "run.created":
      return created(event);
    case "run.interrupted":
      return [["bad", `Interrupted: ${event.message}`]];
    case "workspace.prepared":
      if (!event.setup) return [];
      return succeeded(event.setup)
        ? [["good", `Set-up took ${formatDuration(event.setup.durationMs)}`]]
        : [["bad", `Set-up ${endingOf(event.setup)}`]];
    case "workspace.changed":
      return [["quiet", `${counted(event.total, "file")} changed: ${listed(event.changes.map(({ path }) => path))}`]];
    case "network.visited":
      return event.visits.filter(({ allowed }) => !allowed).map(({ host }) => ["warn", `Refused the host ${host}`]);
    case "project.surveyed":
    case "instructions.loaded":
    case "documents.listed":
    case "skill.used":
      return knowledgeWords(event);
    case "memory.recalled":
      return briefingWords(event.briefing);
    case "attempt.started":
      return [["heading", `Attempt ${event.attempt} of ${after.contract.budget.attempts}`]];
    case "model.replied": {
      const text = oneLine(textOf(event.reply), TEXT_CHARACTERS);
      return text ? [["plain", text]] : [];
    }
    case "model.failed":
      return event.changed ? [["warn", `Belay will retry this: ${event.failure.message}`]] : [];
    case "context.compacted":
      return [
        ["quiet", describeCompaction(event)],
        ...(event.warning ? [["warn", event.warning.message] as Words[number]] : []),
      ];
    case "spend.released":
      return event.mayBeBilled && before?.reservation
        ? [
            [
              "warn",
              `A request with no reply may have been billed, so ${formatUsd(before.reservation.usd)} counts as possibly spent`,
            ],
          ]
        : [];
    case "caps.changed":
      return [["quiet", `${event.by.name} changed the project's caps`]];
    case "spend.capped":
      return event.cap.brief ? [] : [["warn", `The project's ${event.cap.period} cap is met`]];
    case "approval.requested": {
      const { id, callId, tool, reason } = event.request;
      if (!event.decision) return [["warn", `${id}: ${subjectOf(event.request.args)}`]];
      return [["warn", `${callText(callId, tool)} waits for approval ${id}: ${reason}`]];
    }
    case "approval.answered": {
      const { decision, by, reason } = event.answer;
      return [
        [
          "quiet",
          `${by.name} ${decision === "approve" ? "approved" : "denied"} ${event.approvalId}${reason ? `: ${reason}` : ""}`,
        ],
      ];
    }
    case "approval.expired":
      return [["warn", `${event.approvalId} expired with no answer`]];
    case "effect.moved":
      return effectMoved(event, after);
    case "tools.offered":
      return event.problem ? [["warn", `The tools of ${event.source} are not available: ${event.problem}`]] : [];
    case "subagent.started":
      return [["quiet", `A subagent takes over: ${oneLine(event.task, TEXT_CHARACTERS)}`]];
    case "subagent.finished":
      return [["quiet", "The subagent hands back"]];
    case "stage.began":
    case "stage.assigned":
    case "stage.rechecking":
    case "stage.reported":
    case "stage.ended":
    case "action.requested":
    case "action.posted":
    case "action.answered":
    case "workflow.joined":
    case "workflow.looped":
      return wordsOf(event, after);
    case "child.started":
    case "child.reported":
    case "candidate.chosen":
      return childWords(event, after);
    case "agent.started":
    case "agent.invited":
    case "agent.said":
    case "agent.called":
    case "agent.failed":
      return agentWords(event);
    case "agent.installing":
    case "agent.prompted":
    case "agent.acted":
    case "call.granted":
      return acpWords(event);
    case "proxy.requested":
    case "proxy.replied":
    case "proxy.failed":
    case "proxy.refused":
      return proxyWords(event);
    case "job.started":
    case "job.printed":
    case "job.ended":
      return jobWords(event);
    case "red.checked":
      return [["quiet", describeRed(event.red)]];
    case "plan.updated":
      return planWords(event, before, after);
    case "run.paused":
    case "run.resumed":
    case "message.sent":
    case "budget.raised":
    case "effects.inherited":
    case "effect.reused":
      return [["warn", controlWords(event)]];
    case "run.cancelled":
      return [["warn", cancelStop(event).detail]];
    case "call.finished": {
      const call = callText(event.callId, event.tool);
      const [why = ""] = event.untrusted === event.tool && event.notes ? event.notes : event.output.split("\n");
      const rule = event.decision ? ` (${event.decision.rule})` : "";
      const hooks = (event.hooks ?? []).filter(({ did }) => did === "failed" || did === "reshaped");
      return [
        event.status === "ok" ? ["good", call] : ["bad", `${call}: ${oneLine(why, TEXT_CHARACTERS)}${rule}`],
        ...hooks.map((hook): Words[number] => [hook.did === "failed" ? "bad" : "quiet", oneLine(describeHook(hook))]),
      ];
    }
    case "verification.started":
      return [["heading", `Verifying attempt ${event.attempt} on a fresh copy`]];
    case "check.finished":
      return checked(event);
    case "sentence.ruled": {
      const { sentence, decision, reason } = event.ruling;
      const tone = (
        { holds: "good", not_triggered: "good", rejected: "bad", triggered: "warn", undecided: "warn" } as const
      )[decision];
      return [[tone, `${sentence} (${decision}, by ${rulerOf(event.ruling)}: ${oneLine(reason, TEXT_CHARACTERS)})`]];
    }
    case "verification.finished":
      return verified(event, after);
    case "run.finished":
      return [["heading", `Finished: ${event.verdict}, ${counted(event.changes.length, "file")} changed`]];
    case "attempt.taken":
      return [["heading", `${event.by.name} took attempt ${event.attempt} as the result`]];
    case "delivery.moved":
      return [[toneOfMove(event.move), describeMove(event.move)]];
    case "review.audited":
      return [
        ["heading", `${event.by.name} audited and ${event.decision} it${event.reason ? `: ${event.reason}` : ""}`],
      ];
    case "review.recorded":
      if (event.followUp) return [["heading", `${event.by.name} requested changes, which ${event.followUp} takes up`]];
      return [["heading", `${event.by.name} ${event.decision} it${event.reason ? `: ${event.reason}` : ""}`]];
    case "child.planned":
    case "child.ended":
    case "policy.loaded":
    case "effect.prepared":
    case "effect.deferred":
    case "spend.reserved":
    case "judge.replied":
    case "run.leased":
    case "run.woken":
    case "run.waiting":
    case "workspace.preparing":
    case "call.started":
    case "memory.recorded":
    case "agent.claimed":
    case "check.started":
    case "budget.exhausted":
      return [];
  }
}

function created(event: EventOf<"run.created">): Words {
  const { source, commit } = event.base;
  const workers = [
    outsideAgentName(event.contract.agent),
    event.model?.id,
    event.entrants && `${event.entrants.length} candidates`,
    event.workflow && counted(event.workflow.definition.stages.length, "stage"),
  ];
  if (event.rollback) {
    const kept = event.rollback.cannotUndo.map(({ effectId, tool, reason }): Words[number] => [
      "warn",
      `Cannot undo ${tool} (${effectId}): ${reason}`,
    ]);
    return [["heading", `${event.runId} ${event.name}`], ...kept];
  }
  return [
    ["heading", `${event.runId} ${event.name}`],
    [
      "quiet",
      `From ${source ?? "an empty workspace"}${commit ? ` at ${commit.slice(0, 12)}` : ""}, ${event.attested ? `attesting ${event.attested.ref}` : `with ${workers.filter(Boolean).join(" and ")}`}`,
    ],
    ...(event.fork ? forkWords(event.fork) : []),
    ...(event.parent ? [["quiet", `A ${event.parent.role} of ${event.parent.runId}`] as Words[number]] : []),
    ...startingRisks(event).map((risk): Words[number] => ["warn", risk]),
  ];
}

function effectMoved(event: EventOf<"effect.moved">, run: RunState): Words {
  const { effectId, detail = "" } = event;
  const state = standingOf(event);
  if (["validated", "approved", "refused"].includes(state)) return [];
  const tool = run.effects.find(({ id }) => id === effectId)?.tool;
  return [
    [
      needsPerson(event) ? "warn" : "quiet",
      `The effect ${effectId} (${tool}) is ${state}. ${oneLine(detail, TEXT_CHARACTERS)}`,
    ],
  ];
}

function checked({ result }: EventOf<"check.finished">): Words {
  const { name, status, tests, reason } = result;
  if (status === "passed") return [["good", `${name}: ${tests ? formatTests(tests) : "passed"}`]];
  return [
    [status === "failed" ? "bad" : "warn", `${name}: ${reason}`],
    ...detailsOf(result)
      .slice(0, DETAILS_SHOWN)
      .map((line): Words[number] => ["quiet", oneLine(line, TEXT_CHARACTERS)]),
  ];
}

function verified({ violations, setup }: EventOf<"verification.finished">, after: RunState): Words {
  const words: Words = [];
  if (violations.length > 0)
    words.push(["bad", `Not allowed to change like this: ${listed(violations.map(({ path }) => path))}`]);
  if (setup && !succeeded(setup)) words.push(["bad", `Set-up ${endingOf(setup)} on the result`]);
  const last = after.verifications.at(-1);
  if (last && verdictOf(after.contract, last) === "failed")
    words.push(["bad", `Verification failed: ${describeProgress(progressOf(after.contract, last))}`]);
  return words;
}

function forkWords(fork: Fork): Words {
  const request = requestBehind(fork);
  if (!request) return [["quiet", `A fork of ${fork.of} at event ${fork.seq}`]];
  return [
    ["quiet", `A follow-up of ${fork.of}, with the comments of ${request.by.name}:`],
    ...request.comments.map((comment): Words[number] => ["plain", oneLine(commentLine(comment), TEXT_CHARACTERS)]),
  ];
}
