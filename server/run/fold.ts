import { holdsFreeText } from "@/server/contract/parameters";
import { changesByWorkflowEvent, newWorkflow } from "@/server/workflow/fold";
import { callsOf } from "./calls";
import { chosen } from "./contest";
import { deliveriesAfter } from "./delivery";
import type { EventOf, JournalEvent } from "./events";
import { changesByCallEvent, withLastTurn } from "./fold-calls";
import { bornOf, changesByChildren, NO_FAMILY } from "./fold-children";
import { changesByContext, NO_CONTEXT } from "./fold-context";
import { changesByControlEvent, inheritedFrom } from "./fold-control";
import { changesByJobs } from "./fold-jobs";
import { changesByOutside, NO_OUTSIDE } from "./fold-outside";
import { changesByOwnCalls, NO_OWN_CALLS } from "./fold-own-calls";
import { groundworkIn, planAfter } from "./fold-plan";
import { changesByProxy } from "./fold-proxy";
import { changesByRecovery } from "./fold-recovery";
import { spendAfter } from "./fold-spend";
import { knowledgeAfter, NO_KNOWLEDGE } from "./knowledge";
import { memoryIn, NO_BRIEFING } from "./memory";
import { PARAMETERS_SOURCE } from "./origin";
import { kindOf, wasAway } from "./outside";
import { NO_PROXY } from "./proxy-state";
import type { Stop } from "./records";
import { NO_RECOVERY } from "./recovery-state";
import type { RunState, Verification } from "./state";
import { budgetStop, cancelStop, deletionStop, setupFailure, succeeded } from "./stops";
import type { SandboxFacts } from "./values";
import { standingVerification, verdictAfterFinish } from "./verdict";

/** Replies in a row that may ask for nothing before the model is given up on. */
export const MAX_IDLE_REPLIES = 3;

/** The state after one more event. The first event of a journal needs no state. */
export function fold(run: RunState | undefined, event: JournalEvent): RunState {
  if (event.type === "run.created") return created(event);
  if (!run) throw new Error(`A journal must begin with run.created, not ${event.type}.`);
  const endsWait = event.type === "run.leased" || event.type === "run.woken";
  const charged = (!endsWait || (run.outside.isAwaited && !wasAway(run, event.at))) && !run.finished;
  // A copy that is then assigned to keeps the state's shape, which is several times faster than more spreads.
  const next = { ...run };
  next.head = headOf(event);
  if (charged && event.at !== run.head.at) next.activeMs += Math.max(0, Date.parse(event.at) - Date.parse(run.head.at));
  Object.assign(
    next,
    changesBy(run, event),
    changesByRecovery(run, event),
    changesByOutside(run, event),
    changesByOwnCalls(run, event),
    changesByChildren(run, event),
    changesByJobs(run, event),
    spendAfter(run, event),
  );
  return Object.assign(next, changesByProxy(next, event), changesByContext(run, next, event));
}

export function foldAll(events: JournalEvent[]): RunState {
  const run = events.reduce<RunState | undefined>(fold, undefined);
  if (!run) throw new Error("A journal cannot be empty.");
  return run;
}

function created(event: EventOf<"run.created">): RunState {
  const { runId, name, contract, contractVersion, contractDigest, author, base, model, judge, hidden, attested } =
    event;
  const checkpoints = attested?.checkpoints ?? [];
  const isPriceUnknown =
    model?.priced === false || kindOf({ contract, attested, rollback: event.rollback }) === "remote";
  return {
    runId,
    organisationId: event.organisationId,
    projectId: event.projectId,
    name,
    contract,
    contractVersion,
    contractDigest,
    author,
    parameters: event.parameters,
    origin: event.origin,
    base,
    model,
    fallback: event.fallback,
    summariser: event.summariser,
    judge,
    hidden,
    attested,
    rollback: event.rollback,
    fork: undefined,
    parent: undefined,
    trial: event.trial,
    contest: event.entrants && { entrants: event.entrants },
    workflow: event.workflow && newWorkflow(event.workflow),
    stage: event.stage,
    pinnedTools: event.tools ?? [],
    harness: event.harness,
    harnessVersion: event.harnessVersion,
    canary: event.canary,
    brokenHooks: [],
    createdAt: event.at,
    head: headOf(event),
    activeMs: 0,
    cost: { usd: isPriceUnknown ? null : 0, inputTokens: 0, outputTokens: 0, estimated: false },
    spentUsd: 0,
    prepared: false,
    unsandboxed: false,
    sandboxDriver: null,
    sandboxGaps: [],
    setupHosts: [],
    reachedHosts: [],
    refusedHosts: [],
    tree: checkpoints.at(-1)?.tree ?? base.tree,
    checkpoints,
    images: [],
    unapprovedPaths: attested?.unapproved ?? [],
    policy: [],
    tools: [],
    unavailable: {},
    effects: [],
    callCounts: {},
    untrustedTools: holdsFreeText(contract.parameters, event.parameters) ? [PARAMETERS_SOURCE] : [],
    attempt: attested || event.workflow ? 1 : 0,
    hasImages: false,
    turn: 0,
    judgeTurns: 0,
    judgeReplies: [],
    turns: [],
    openCalls: (event.rollback?.calls ?? []).map((call) => ({ ...call, started: false })),
    delegation: null,
    family: NO_FAMILY,
    outside: NO_OUTSIDE,
    own: NO_OWN_CALLS,
    proxy: NO_PROXY,
    ...groundworkIn(event),
    jobs: [],
    claimedDone: attested !== undefined,
    lastClaim: undefined,
    approvals: [],
    memories: [],
    briefing: NO_BRIEFING,
    knowledge: NO_KNOWLEDGE,
    retryAt: null,
    modelFailures: 0,
    interruptions: 0,
    recovery: NO_RECOVERY,
    context: NO_CONTEXT,
    verifying: null,
    verifications: [],
    stop: deletionStop({ runId, contract }, attested?.deleted ?? 0),
    finished: null,
    outcomes: [],
    review: null,
    deliveries: [],
    audit: null,
    deletedFiles: attested?.deleted ?? 0,
    paused: null,
    holds: [],
    messages: [],
    claimWithdrawn: false,
    raises: [],
    inheritedEffects: [],
    reusedEffects: [],
    superseded: [],
    ...(event.fork && inheritedFrom(event.fork, event)),
    ...(event.parent && bornOf(event.parent, event)),
  };
}

function changesBy(run: RunState, event: Exclude<JournalEvent, { type: "run.created" }>): Partial<RunState> {
  switch (event.type) {
    case "run.leased":
    case "run.woken":
      return "toRest" in event || isBackingOff(run, event.at) ? {} : { retryAt: null };
    case "run.interrupted":
      return { interruptions: run.interruptions + 1 };
    case "run.cancelled":
      return run.finished ? {} : { stop: cancelStop(event), paused: null, holds: [] };
    case "run.paused":
    case "run.resumed":
    case "message.sent":
    case "budget.raised":
    case "effects.inherited":
    case "effect.reused":
      return changesByControlEvent(run, event);
    case "policy.loaded":
      return { policy: event.layers, unapprovedPaths: union(run.unapprovedPaths, event.unapproved ?? []) };
    case "tools.offered":
      return offered(run, event);
    case "run.waiting":
    case "spend.reserved":
    case "spend.released":
    case "spend.capped":
    case "caps.changed":
    case "workspace.preparing":
    case "check.started":
    case "attempt.taken":
    case "context.compacted":
    case "agent.started":
    case "agent.invited":
    case "job.started":
    case "job.printed":
    case "job.ended":
    case "agent.said":
    case "agent.called":
    case "agent.failed":
    case "agent.installing":
    case "agent.prompted":
    case "agent.acted":
    case "call.granted":
    case "child.planned":
    case "child.started":
    case "child.ended":
    case "child.reported":
    case "proxy.requested":
    case "proxy.replied":
    case "proxy.failed":
    case "proxy.refused":
      return {};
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
      return changesByWorkflowEvent(run, event);
    case "candidate.chosen":
      return chosen(run, event) ?? {};
    case "workspace.prepared":
      return prepared(run, event);
    case "workspace.changed":
      return {
        tree: event.checkpoint.tree,
        checkpoints: [...run.checkpoints, event.checkpoint],
        unapprovedPaths: union(run.unapprovedPaths, event.unapproved),
        deletedFiles: event.deleted ?? run.deletedFiles,
        stop: run.stop ?? deletionStop(run, event.deleted ?? 0),
      };
    case "network.visited":
      return visited(run, event);
    case "attempt.started":
      return {
        attempt: event.attempt,
        turns: [],
      };
    case "model.replied":
      return replied(run, event);
    case "model.failed":
      if (event.compaction || event.recovery?.remedy === "fall_back") return {};
      return event.retryAt
        ? { retryAt: event.retryAt, modelFailures: run.modelFailures + 1 }
        : { stop: { reason: "model_error", detail: event.failure.message } };
    case "memory.recorded":
      return { memories: [...run.memories, memoryIn(run.runId, event)] };
    case "project.surveyed":
    case "instructions.loaded":
    case "documents.listed":
    case "skill.used":
      return { knowledge: knowledgeAfter(run.knowledge, event) };
    case "memory.recalled":
      return { briefing: event.briefing };
    case "plan.updated":
      return { plan: planAfter(run, event) };
    case "red.checked":
      return { reds: [...run.reds, event.red] };
    case "agent.claimed":
      // The gateway lets a claim through only once every gated path has been approved or put back.
      return { claimedDone: true, lastClaim: event.summary, unapprovedPaths: [] };
    case "verification.started":
      return {
        ...ranIn(run, event.sandbox),
        judgeReplies: run.verifying?.tree === event.tree ? run.judgeReplies : [],
        verifying: {
          attempt: event.attempt,
          tree: event.tree,
          unapproved: run.unapprovedPaths,
          violations: [],
          judgeEdits: [],
          checks: [],
          rulings: [],
        },
      };
    case "check.finished":
      return { verifying: run.verifying && { ...run.verifying, checks: [...run.verifying.checks, event.result] } };
    case "judge.replied":
      return { judgeTurns: run.judgeTurns + 1, judgeReplies: [...run.judgeReplies, event.reply] };
    case "sentence.ruled":
      return ruled(run, event);
    case "verification.finished": {
      const { violations, judgeEdits, setup } = event;
      const finished = run.verifying ? [{ ...run.verifying, violations, judgeEdits, setup }] : [];
      return {
        claimedDone: false,
        claimWithdrawn: false,
        verifying: null,
        verifications: [...run.verifications, ...finished],
      };
    }
    case "budget.exhausted":
      return { stop: budgetStop(run, event.budget) };
    case "run.finished":
      return {
        finished: event,
        paused: null,
        holds: [],
        outcomes: [{ verdict: event.verdict, stop: event.stop, head: headOf(event) }],
      };
    case "delivery.moved":
      return { deliveries: deliveriesAfter(run.deliveries, event) };
    case "review.recorded":
      return { review: event };
    case "review.audited":
      return { audit: event };
    default:
      return changesByCallEvent(run, event);
  }
}

/** A signal wakes a run at any time. An effect may then be looked at early, but a provider is left alone. */
function isBackingOff({ retryAt, openCalls }: RunState, at: string): boolean {
  return retryAt !== null && openCalls.length === 0 && Date.parse(at) < Date.parse(retryAt);
}

function prepared(run: RunState, { sandbox, setup }: EventOf<"workspace.prepared">): Partial<RunState> {
  const stop: Stop | null =
    setup && !succeeded(setup)
      ? { reason: "setup_failed", detail: `${setupFailure(setup)}. Fix that command and start the contract again.` }
      : run.stop;
  return { ...ranIn(run, sandbox), prepared: true, stop, turns: withLastTurn(run, () => ({ rebuilt: true })) };
}

function offered(run: RunState, { source, tools, problem }: EventOf<"tools.offered">): Partial<RunState> {
  const order = run.pinnedTools.map(({ declaration }) => declaration.name);
  const others = Object.entries(run.unavailable).filter(([name]) => name !== source);
  return {
    // A stable order keeps the prompt's prefix cached.
    tools: [...run.tools.filter((tool) => tool.source !== source), ...tools].toSorted(
      (a, b) => order.indexOf(a.source) - order.indexOf(b.source),
    ),
    unavailable: Object.fromEntries(problem === undefined ? others : [...others, [source, problem]]),
  };
}

function visited(run: RunState, { by, visits }: EventOf<"network.visited">): Partial<RunState> {
  const reached = visits.filter(({ allowed }) => allowed).map(({ host }) => host);
  const refused = visits.filter(
    ({ allowed, host }) => !allowed && !run.refusedHosts.some((seen) => seen.host === host),
  );
  return {
    setupHosts: by === "setup" ? union(run.setupHosts, reached) : run.setupHosts,
    reachedHosts: by === "agent" ? union(run.reachedHosts, reached) : run.reachedHosts,
    refusedHosts: [...run.refusedHosts, ...refused],
  };
}

function replied(run: RunState, { turn, reply }: EventOf<"model.replied">): Partial<RunState> {
  const turns = [...run.turns, { number: turn, reply, reservation: run.reservation, results: [], rebuilt: false }];
  const openCalls = callsOf(reply, turn).map((call) => ({ ...call, started: false }));
  const recent = turns.slice(-MAX_IDLE_REPLIES);
  const idle = recent.length === MAX_IDLE_REPLIES && recent.every((each) => callsOf(each.reply, turn).length === 0);
  const detail = `The model gave ${MAX_IDLE_REPLIES} empty, cut-off or refused replies in a row. Try another model.`;
  return {
    turn,
    turns,
    openCalls,
    modelFailures: 0,
    interruptions: 0,
    stop: idle ? { reason: "model_error", detail } : run.stop,
  };
}

function ruled(run: RunState, event: EventOf<"sentence.ruled">): Partial<RunState> {
  const { ruling } = event;
  const withRuling = (verification: Verification): Verification => {
    const others = verification.rulings.filter(
      ({ section, sentence }) => section !== ruling.section || sentence !== ruling.sentence,
    );
    return { ...verification, rulings: [...others, ruling] };
  };
  if (!run.finished) return { verifying: run.verifying && withRuling(run.verifying) };

  const standing = standingVerification(run);
  if (!standing) return {};
  const verification = withRuling(standing);
  const verifications = run.verifications.with(-1, verification);
  const verdict = verdictAfterFinish({ ...run, verifications });
  const { stop } = run.finished;
  return {
    verifications,
    outcomes: [
      ...run.outcomes,
      { verdict, stop: verdict === "failed" || verdict === "stopped" ? stop : null, head: headOf(event) },
    ],
  };
}

function headOf({ seq, hash, at }: JournalEvent): RunState["head"] {
  return { seq, hash, at };
}

function ranIn(run: RunState, sandbox: SandboxFacts): Partial<RunState> {
  return {
    sandboxDriver: sandbox.driver,
    sandboxGaps: union(run.sandboxGaps, sandbox.gaps ?? []),
    unsandboxed: run.unsandboxed || !sandbox.isolated,
  };
}

function union(known: string[], more: string[]): string[] {
  return more.length === 0 ? known : [...new Set([...known, ...more])];
}
