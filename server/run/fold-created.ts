import { holdsFreeText } from "@/server/contract/parameters";
import { newWorkflow } from "@/server/workflow/fold";
import type { EventOf } from "./events";
import { bornOf, NO_FAMILY } from "./fold-children";
import { NO_CONTEXT } from "./fold-context";
import { inheritedFrom } from "./fold-control";
import { NO_OUTSIDE } from "./fold-outside";
import { NO_OWN_CALLS } from "./fold-own-calls";
import { groundworkIn } from "./fold-plan";
import { NO_KNOWLEDGE } from "./knowledge";
import { NO_BRIEFING } from "./memory";
import { PARAMETERS_SOURCE } from "./origin";
import { kindOf } from "./outside";
import { NO_PROXY } from "./proxy-state";
import { NO_RECOVERY } from "./recovery-state";
import { headOf, type RunState } from "./state";
import { deletionStop } from "./stops";

export function firstState(event: EventOf<"run.created">): RunState {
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
