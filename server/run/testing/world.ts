import { waitOf } from "../decide";
import { isSettled, needsPerson } from "../effects";
import { remainingUsd } from "../fold-spend";
import { approvalOf, effectOf } from "../state";
import { changedTo, replied, REVIEWER, SANDBOX, verification } from "./runs";

/** Among a step's events: what came before it is durable. */
export const COMMIT = "commit";
/** Among a step's events: the call reaches the outside world here. */
export const SEND = "send";

const TOOLS = ["run_command", "run_command", "gated", "bill", "bill", "delegate", "finish", "finish", "finish"];
const STATUSES = ["passed", "passed", "passed", "passed", "failed", "inconclusive"];
const LATER = "2100-01-01T00:00:00.000Z";
const by = REVIEWER;

/** What a worker, a model and the services might make of a step. `roll(n)` is below n. */
export function stepEvents(run, step, roll) {
  switch (step.kind) {
    case "prepare_workspace":
      return [{ type: "workspace.prepared", sandbox: roll(6) ? SANDBOX : { driver: "none", isolated: false } }];
    case "start_attempt":
      return [{ type: "attempt.started", attempt: step.attempt }];
    case "ask_person":
      return [asked(run, step.conflict.id, { question: step.conflict.question })];
    case "take_turn":
      return turnEvents(run, step.turn, roll);
    case "make_call":
      return callEvents(run, step.call, roll);
    case "verify": {
      const statuses = { a: STATUSES[roll(6)], ...(roll(8) > 0 && { b: STATUSES[roll(6)] }) };
      const [started, ...rest] = verification(run, statuses, roll(10) ? [] : [{ path: "x", clause: "scope" }]);
      return [started, COMMIT, ...rest];
    }
    case "finish": {
      const open = run.effects.filter((effect) => !isSettled(effect) && !needsPerson(effect));
      return [
        ...open.map(({ id, sends }) => moved(id, sends > 0 ? "unknown" : "refused")),
        { type: "run.finished", verdict: step.verdict, stop: step.stop, tree: run.tree, changes: [], patch: "" },
      ];
    }
    default:
      throw new Error(`The world does not know the step ${step.kind}.`);
  }
}

/** What people, clocks and services may say between two steps, late and repeated words included. */
export function signalEvent(run, roll) {
  const approvalId = run.approvals.at(-1 - roll(2))?.request.id;
  const effect = run.effects.findLast(({ sends }) => sends > 0);
  const { turns, usd, attempts } = run.contract.budget;
  const signals = [
    approvalId && { type: "approval.answered", approvalId, answer: { decision: "approve", by } },
    approvalId && { type: "approval.answered", approvalId, answer: { decision: "deny", by } },
    approvalId && { type: "approval.expired", approvalId },
    effect && moved(effect.id, roll(2) ? "verified" : "failed"),
    { type: "run.resumed", by },
    [
      { type: "run.paused", by },
      { type: "message.sent", by, text: "Mind the tests." },
      { type: "budget.raised", by, budget: { turns: turns + 1, usd: usd + 1, attempts: attempts + roll(2) } },
      roll(3) === 0 && { type: "run.cancelled", by },
    ][roll(4)],
  ].filter(Boolean);
  return signals[roll(signals.length)];
}

/** A new lease, as after a wait or a crash. */
export function leaseEvents(run) {
  const wait = waitOf(run);
  return [...(wait ? [{ type: "run.waiting", ...wait }] : []), { type: "run.leased", epoch: run.head.seq }];
}

function turnEvents(run, turn, roll) {
  if (remainingUsd(run) < 1) return [{ type: "budget.exhausted", budget: "usd" }];
  if (roll(25) === 0) {
    return [{ type: "spend.capped", cap: { project: "p", period: "daily", usd: 1, until: LATER, brief: false } }];
  }
  const reserved = { type: "spend.reserved", usd: 1, model: "m", inputTokens: 1, preambleTokens: 1, outputTokens: 1 };
  if (roll(10) === 0) {
    const failure = { kind: "unavailable", message: "Down.", retryable: true };
    const failed = { type: "model.failed", failure, retryAt: roll(8) ? run.head.at : undefined };
    return [reserved, COMMIT, { type: "spend.released", mayBeBilled: roll(2) === 0 }, failed];
  }
  const tools = TOOLS.filter((name) => name !== "delegate" || !run.delegation);
  const names = new Set(Array.from({ length: roll(4) }, () => tools[roll(tools.length)]));
  // Models use an id again in a later turn.
  const calls = [...names].map((name, index) => ({ type: "call", id: `call-${index}`, name, args: { turn } }));
  return [reserved, COMMIT, replied(turn, calls)];
}

function callEvents(run, call, roll) {
  const { id: callId, name: tool, args } = call;
  const started = { type: "call.started", callId, tool };
  const finished = (status = "ok") => ({ type: "call.finished", callId, tool, status, output: `${run.head.seq}` });
  if (call.summary !== undefined) return [finished()];
  if (tool === "delegate") return [started, COMMIT, { type: "subagent.started", task: "Help." }];
  if (tool === "finish") {
    const claim = { type: run.delegation ? "subagent.finished" : "agent.claimed", summary: "" };
    return [started, COMMIT, ...(run.delegation ? [finished(), claim] : [claim, finished()])];
  }
  const change = changedTo(`tree-${run.head.seq}`);
  if (tool === "run_command") return [started, COMMIT, change, finished()];

  const effect = effectOf(run, call);
  if (effect?.sends) return effect.state === "approved" ? [moved(effect.id, "unknown")] : [finished()];
  const approval = approvalOf(run, call);
  if (!approval) {
    const effectId = `eff-${run.head.seq}`;
    const prepared = [{ type: "effect.prepared", effectId, callId, tool, args }, moved(effectId, "validated")];
    return [...(tool === "bill" && !effect ? prepared : []), asked(run, callId, args)];
  }
  // The gateway trusts `decide` to hold a call whose approval is pending.
  if (approval.expired || approval.answer?.decision === "deny")
    return [...(effect ? [moved(effect.id, "refused")] : []), finished("denied")];
  if (tool === "gated") return call.started ? [finished("interrupted")] : [started, COMMIT, SEND, change, finished()];
  if (!effect) return [finished("refused")];
  const outcome = [
    [moved(effect.id, "executed"), moved(effect.id, "verified"), finished()],
    [moved(effect.id, "executed"), { type: "effect.deferred", effectId: effect.id, until: LATER, detail: "" }],
    [moved(effect.id, "failed"), finished("error")],
    [moved(effect.id, "unknown")],
  ][roll(4)];
  return [started, moved(effect.id, "approved"), COMMIT, SEND, ...outcome];
}

function asked(run, callId, args) {
  const request = { id: `apr-${run.head.seq}`, callId, tool: "t", args, rule: "r", reason: "r", digest: "d" };
  return { type: "approval.requested", request: { ...request, expiresAt: LATER } };
}

function moved(effectId, state) {
  return { type: "effect.moved", effectId, state };
}
