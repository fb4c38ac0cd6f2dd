import type { EventOf, JournalEvent } from "./events";
import { loopStop, NO_CALLS, watched, type SeenCall } from "./loops";
import type { CallResult } from "./records";
import type { RecoveryState } from "./recovery-state";
import { approvalOf, unfinishedCall, type RunState, type Turn } from "./state";
import type { ReplyPart } from "./values";
import { verdictOf } from "./verdict";

/** The part of the fold that watches failures and retries. It sees every event, beside the other parts. */
export function changesByRecovery(run: RunState, event: JournalEvent): Partial<RunState> | undefined {
  const { recovery, verifications } = run;
  const noting = (change: Partial<RecoveryState>): Partial<RunState> => ({ recovery: { ...recovery, ...change } });
  switch (event.type) {
    case "call.finished":
      return finished(run, event);
    case "model.replied":
      return recovery.compactions > 0 ? noting({ compactions: 0 }) : undefined;
    case "model.failed":
      return failed(run, event);
    case "approval.answered":
    case "message.sent":
      return noting({ heard: recovery.heard + 1, heardAfter: verifications.length });
    case "budget.raised":
      // Whoever gives the run more wants it to try again.
      return noting({ heardAfter: verifications.length });
    case "effect.prepared":
      return noting({ effectAfter: verifications.length });
    case "subagent.started":
      return noting({ calls: NO_CALLS, parentCalls: recovery.calls });
    case "subagent.finished":
      return noting({ calls: recovery.parentCalls, parentCalls: NO_CALLS });
    case "attempt.started": {
      const isRepeating = event.recovery?.class === "repeating";
      return noting({ calls: NO_CALLS, isRepeating });
    }
    case "attempt.taken":
      return taken(run, event);
    default:
      return undefined;
  }
}

export function seenCall(run: RunState, result: CallResult): SeenCall {
  const { callId, tool, status, output, images } = result;
  const call = unfinishedCall(run, callId);
  // A person may answer several calls at once, and has then asked for each of them.
  const heard = run.recovery.heard + (call && approvalOf(run, call)?.answer ? 1 : 0);
  return { tool, status, output, images, args: call?.args, tree: run.tree, turn: run.turn, heard };
}

function finished(run: RunState, event: EventOf<"call.finished">): Partial<RunState> {
  const call = seenCall(run, event);
  if (event.status !== "ok") call.failure = event.recovery?.class;
  const calls = watched(run.recovery.calls, call);
  if (event.recovery?.remedy === "warn") calls.warned = call;
  const recovery = { ...run.recovery, calls, heard: call.heard };
  return event.recovery?.remedy === "stop" ? { recovery, stop: run.stop ?? loopStop(event.tool) } : { recovery };
}

function failed(run: RunState, event: EventOf<"model.failed">): Partial<RunState> | undefined {
  const { recovery, delegation } = run;
  if (event.compaction) return { recovery: { ...recovery, compactions: recovery.compactions + 1 } };
  if (event.recovery?.remedy !== "fall_back") return undefined;
  return {
    modelFailures: 0,
    turns: forAnotherModel(run.turns),
    delegation: delegation && { ...delegation, turns: forAnotherModel(delegation.turns) },
    recovery: { ...recovery, fallbackFrom: run.turn + 1 },
  };
}

/** Reasoning and its signatures mean something only to the model that made them. */
function forAnotherModel(turns: Turn[]): Turn[] {
  const plain = (part: ReplyPart): ReplyPart[] =>
    part.type === "reasoning" ? [] : [{ ...part, providerData: undefined }];
  return turns.map((turn) => ({ ...turn, reply: { ...turn.reply, parts: turn.reply.parts.flatMap(plain) } }));
}

/** From here on, the run's result is that attempt's files, with that attempt's evidence. */
function taken(run: RunState, event: EventOf<"attempt.taken">): Partial<RunState> | undefined {
  const { attempt, tree, changes, patch, secretFiles, seq, hash, at } = event;
  const verification = run.verifications.findLast((each) => each.attempt === attempt);
  if (!run.finished || !verification) return undefined;
  // One that did not fail was overtaken by a person's message, and so is not the work that was asked for.
  const verdict = verdictOf(run.contract, verification) === "failed" ? "failed" : "unverified";
  return {
    tree,
    checkpoints: [...run.checkpoints, { tree, packs: [] }],
    unapprovedPaths: verification.unapproved,
    finished: { ...run.finished, verdict, tree, changes, patch, secretFiles },
    outcomes: [...run.outcomes, { verdict, stop: run.finished.stop, head: { seq, hash, at } }],
    recovery: { ...run.recovery, taken: { attempt, lastTree: run.tree } },
  };
}
