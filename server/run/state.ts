import type { Contract } from "@/server/contract/contract";
import type { ParameterValues } from "@/server/contract/parameters";
import type { StageTerms } from "@/server/workflow/events";
import type { WorkflowState } from "@/server/workflow/state";
import type { CanaryMark } from "./canary";
import type { Parent } from "./child-events";
import type { Contest } from "./contest-events";
import type { Summary } from "./context-events";
import type { Pause, PersonMessage, Raise } from "./control";
import type { Delivery } from "./delivery";
import type { Effect, Rollback } from "./effects";
import type { EventOf, JournalEvent } from "./events";
import type { CheckResult, JudgeEdit, Ruling, Violation } from "./evidence";
import type { FamilyState } from "./family-state";
import type { Fork, InheritedEffect } from "./fork";
import type { HookRecord, PinnedHarness } from "./harness";
import type { Job } from "./jobs";
import type { Knowledge } from "./knowledge";
import type { Briefing } from "./memory";
import type { Origin } from "./origin";
import type { OwnCalls } from "./own-call-state";
import type { Plan } from "./plan";
import type { ProxyState } from "./proxy-state";
import type { Actor, ApprovalAnswer, ApprovalRequest, CallResult, KeptOutput, Memory, Stop, Verdict } from "./records";
import type { RecoveryState } from "./recovery-state";
import type { PinnedTool, PolicyLayer, ToolFacts } from "./rights";
import type { MetCap, Reservation } from "./spend";
import type { Red } from "./test-first";
import type { Trial } from "./trial";
import {
  pathsOf,
  type AttestedWork,
  type Base,
  type Change,
  type Checkpoint,
  type CommandOutcome,
  type HiddenFile,
  type HostVisit,
  type ModelFacts,
  type ModelReply,
  type ToolCall,
} from "./values";

export interface Turn {
  /** In the whole run, from 1. */
  number: number;
  reply: ModelReply;
  reservation?: Reservation | undefined;
  results: CallResult[];
  /** The workspace was built again after this turn, so the agent must be told what it lost. */
  rebuilt: boolean;
  /** What a compaction has left of it for the model. */
  shown?: "shortened" | "dropped";
  /** What each result of a shortened turn keeps. */
  resultBytes?: number;
  /** Its reads that a compaction took out, because their files had changed. */
  droppedReads?: FileRead[];
  /** How many of its first images have made way for newer ones. */
  droppedImages?: number;
  /** Its reasoning was taken out, because the provider would no longer accept it. */
  lostReasoning?: true;
  /** The files that it changed and that the agent had read. */
  outdates?: string[];
  /** The messages that came after this reply and before the next. */
  heard?: PersonMessage[];
}

export interface OpenCall extends ToolCall {
  /** Its intent is in the journal, and its outcome is not. */
  started: boolean;
  approvalId?: string;
  /** An earlier answer that edited its arguments, when the call had to be asked about again. */
  edit?: ApprovalAnswer | undefined;
  effectId?: string;
  /** For `delegate`: the child run that does its task. */
  childId?: string;
  /** For the `delegate` of a `Delegation`: what its subagent said at its end. */
  summary?: string;
}

/** Only in journals from before child runs: the agent's own turns and calls, set aside while a subagent works. */
export interface Delegation {
  task: string;
  turns: Turn[];
  openCalls: OpenCall[];
}

/** Of this attempt, but for `told`. */
export interface OutsideState {
  /** How many of the run's messages it has been given. */
  told: number;
  /** Processes that were started. */
  starts: number;
  session?: string | undefined;
  /** The last of its calls that the gateway answered. */
  lastCall?: { call: ToolCall; result: CallResult } | undefined;
  /** From when its silence counts. */
  heardAt?: string | undefined;
  /** The run holds no worker, and its minutes pass, while a remote agent thinks. */
  isAwaited?: boolean | undefined;
  /** A remote agent has been given a token, in any attempt. */
  isInvited?: boolean | undefined;
  /** Who asked for those tokens. */
  invitedBy?: Actor[] | undefined;
}

export interface FileRead {
  path: string;
  turn: number;
  callId: string;
  isOutdated?: true;
}

/** What the built-in agent is shown, and what it can look up. */
export interface ContextState {
  /** The state of which the brief speaks, until the next compaction. Absent when the next request states it afresh. */
  briefedAs?: RunState | undefined;
  /** The run's long outputs, each once. */
  outputs: KeptOutput[];
  /** The turns of the attempts before this one. */
  pastTurns: Turn[];
  /** Of this attempt's turns, up to the one numbered `upTo`. */
  summary?: (Summary & { upTo: number }) | undefined;
  failedSummaries: number;
  /** The latest call that failed, until the same call goes well. */
  failed?: { turn: number; args: unknown; result: CallResult } | undefined;
  /** Those that the model can still see. */
  reads: FileRead[];
  /** The latest of the run's net changes. */
  changes: Change[];
  hasMoreChanges: boolean;
  /** The names of the tools in the last request. */
  toolNames?: string[] | undefined;
  /** As the provider counted the last request. */
  tokensPerByte?: number | undefined;
  /** As the last compaction that gave them. */
  briefRoom?: number | undefined;
  refusedTokens?: number | undefined;
}

export interface Approval {
  request: ApprovalRequest;
  answer?: ApprovalAnswer;
  expired?: boolean;
  /** It was still open at a finish, and the run has gone on since. */
  withdrawn?: boolean;
}

export interface Verification {
  attempt: number;
  tree: string;
  violations: Violation[];
  setup?: CommandOutcome;
  judgeEdits: JudgeEdit[];
  /** Changed paths that need an approval and had none. Only attested work gets this far with any. */
  unapproved: string[];
  checks: CheckResult[];
  rulings: Ruling[];
}

/** What a receipt says, and the event that it says it as of. */
export interface Outcome {
  verdict: Verdict;
  stop: Stop | null;
  head: { seq: number; hash: string; at: string };
}

export interface Cost {
  /** Null when a price is unknown. */
  usd: number | null;
  /** Beside `usd`: the most that requests which got no reply can have cost. Absent when there were none. */
  possibleUsd?: number;
  inputTokens: number;
  outputTokens: number;
  estimated: boolean;
}

/** Everything that is known about a run: the fold of its journal. */
export interface RunState {
  runId: string;
  organisationId: string;
  projectId: string;
  name: string;
  contract: Contract;
  contractVersion: number;
  contractDigest: string;
  author: Actor;
  parameters: ParameterValues | undefined;
  origin: Origin | undefined;
  base: Base;
  model: ModelFacts | null;
  fallback: ModelFacts | undefined;
  /** Undefined when the agent's own model summarises. */
  summariser: ModelFacts | undefined;
  judge: ModelFacts | undefined;
  hidden: HiddenFile[];
  attested: AttestedWork | undefined;
  rollback: Rollback | undefined;
  fork: Fork | undefined;
  parent: Parent | undefined;
  trial: Trial | undefined;
  contest: Contest | undefined;
  workflow: WorkflowState | undefined;
  stage: StageTerms | undefined;
  pinnedTools: PinnedTool[];
  harness: string;
  harnessVersion: PinnedHarness | undefined;
  canary: CanaryMark | undefined;
  /** The first failure of each hook that has failed. */
  brokenHooks: HookRecord[];
  createdAt: string;

  head: { seq: number; hash: string; at: string };
  /** Time spent with a worker. Waiting does not count. */
  activeMs: number;
  cost: Cost;
  /** What counts against `usd` and the project's caps: every known cost, and what was possibly spent. `family` has its children's. */
  spentUsd: number;
  /** For the model request under way. */
  reservation?: Reservation | undefined;
  cap?: MetCap | undefined;

  prepared: boolean;
  /** Some command ran with no sandbox. */
  unsandboxed: boolean;
  sandboxDriver: string | null;
  /** What any sandbox of the run, or of a child, did not enforce. */
  sandboxGaps: string[];
  /** The hosts that the base's set-up used. The verifier's set-up may use these and no others. */
  setupHosts: string[];
  /** The hosts that the agent's sandbox has reached, from which any file in it may have come. */
  reachedHosts: string[];
  refusedHosts: HostVisit[];
  tree: string;
  checkpoints: Checkpoint[];
  /** The blobs of every image that a tool returned. */
  images: string[];
  unapprovedPaths: string[];
  /** Files of the base that are gone. Counted only under a `deleted_files` budget. */
  deletedFiles: number;

  policy: PolicyLayer[];
  /** The HTTP and MCP tools that the agent is offered. */
  tools: ToolFacts[];
  /** Why an MCP server offers none, by its name. */
  unavailable: Record<string, string>;
  effects: Effect[];
  /** Calls that policy let start, by tool, over the whole run. */
  callCounts: Record<string, number>;
  /** The tools that have brought in untrusted content. */
  untrustedTools: string[];
  /** Some call has given an image. */
  hasImages: boolean;

  attempt: number;
  /** Turns of the whole run. */
  turn: number;
  /** Replies of the judge, over the whole run. */
  judgeTurns: number;
  /** Those of the verification under way. One that begins again after a crash does not pay for them twice. */
  judgeReplies: ModelReply[];
  /** Turns of this attempt. */
  turns: Turn[];
  openCalls: OpenCall[];
  delegation: Delegation | null;
  family: FamilyState;
  outside: OutsideState;
  own: OwnCalls;
  proxy: ProxyState;
  plan: Plan | null;
  /** Each time that a `test_first` check was run before the fix. */
  reds: Red[];
  jobs: Job[];
  claimedDone: boolean;
  /** The summary of the agent's last "done". */
  lastClaim: string | undefined;
  approvals: Approval[];
  memories: Memory[];
  /** What this attempt was told of the project's memory. */
  briefing: Briefing;
  knowledge: Knowledge;

  /** When to ask the model again after a failure that may pass, or to look at an effect again. */
  retryAt: string | null;
  /** Failed model requests in a row. */
  modelFailures: number;
  /** Times in a row that Belay could not go on. */
  interruptions: number;
  recovery: RecoveryState;
  context: ContextState;

  /** Its own pause, or else the first of `holds`. */
  paused: Pause | null;
  holds: Pause[];
  messages: PersonMessage[];
  /** A message came after the claim, so this attempt goes on whatever its last verification said. */
  claimWithdrawn: boolean;
  /** `contract.budget` has the raised values. */
  raises: Raise[];
  inheritedEffects: InheritedEffect[];
  /** The inherited effects whose results this run's calls got. */
  reusedEffects: string[];
  /** The outcomes from before the run was last reopened. */
  superseded: Outcome[];

  verifying: Verification | null;
  verifications: Verification[];
  /** Something has happened that the run cannot go on from. */
  stop: Stop | null;
  finished: EventOf<"run.finished"> | null;
  /** One for the finish, and one more for each ruling after it. The last one stands. */
  outcomes: Outcome[];
  review: EventOf<"review.recorded"> | null;
  deliveries: Delivery[];
  audit: EventOf<"review.audited"> | null;
}

export function headOf({ seq, hash, at }: JournalEvent): RunState["head"] {
  return { seq, hash, at };
}

export function isPending({ answer, expired, withdrawn }: Approval): boolean {
  return !answer && !expired && !withdrawn;
}

export function pendingApprovals(run: RunState): ApprovalRequest[] {
  return run.finished ? [] : run.approvals.filter(isPending).map(({ request }) => request);
}

/** A call that has no result yet, whoever makes it. */
export function unfinishedCall(run: RunState, id: string): OpenCall | undefined {
  return run.openCalls.find((call) => call.id === id) ?? run.own.running.find((call) => call.id === id);
}

export function approvalOf(run: RunState, call: OpenCall): Approval | undefined {
  return call.approvalId === undefined
    ? undefined
    : run.approvals.findLast(({ request }) => request.id === call.approvalId);
}

/** The answer whose arguments stand in place of the agent's. */
export function editOf(run: RunState, call: OpenCall): ApprovalAnswer | undefined {
  const answer = approvalOf(run, call)?.answer;
  return answer?.args ? answer : call.edit;
}

export function effectOf(run: RunState, call: OpenCall): Effect | undefined {
  return call.effectId === undefined ? undefined : run.effects.findLast(({ id }) => id === call.effectId);
}

/** The paths of a finished run's result that need an approval and have had none. */
export function unapprovedChanges({ finished, unapprovedPaths }: RunState): string[] {
  const changed = new Set(pathsOf(finished?.changes ?? []));
  return unapprovedPaths.filter((path) => changed.has(path));
}
