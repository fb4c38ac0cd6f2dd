import { decide, waitOf } from "@/server/run/decide";
import { runEventSchema } from "@/server/run/events";
import { after, factsOf, REVIEWER } from "@/server/run/testing/runs";
import { parseWorkflow } from "../parse";
import { currentRound, gateCallId, roundOfRun } from "../state";
import { postOf } from "../terms";

const MAX_STEPS = 20_000;
const FAR_OFF = "2999-01-01T00:00:00.000Z";

/** A tree is the names of the runs whose changes it has. */
export const treeOf = (parts) => parts.toSorted().join("+") || "base";

export function createdWorkflow(text, parameters) {
  const parsed = parseWorkflow(text);
  if (!parsed.ok) throw new Error(parsed.problems.map(({ message }) => message).join("\n"));
  const pins = [...parsed.contracts].map(([name, contract]) => {
    const terms = { contract, contractVersion: 1, contractDigest: "d", model: null, hidden: [], harness: "test" };
    return [name, { contractVersionId: "con_1", terms }];
  });
  const workflow = { definition: parsed.workflow, pins: Object.fromEntries(pins) };
  const place = { runId: "run_1", organisationId: "org", projectId: "prj", contractVersion: 1, contractDigest: "d" };
  const facts = { ...factsOf(), contract: parsed.contract, model: null, parameters, workflow };
  return after(undefined, [{ type: "run.created", ...place, ...facts }]);
}

/** Plays the engine, the stages, people and the outside. `pick(n)` makes every choice, and `see` gets every state. */
export function simulate(first, pick, see, actionOutputs = {}) {
  let run = first;
  const add = (...events) => {
    for (const event of events) {
      run = after(run, [runEventSchema.parse(event)]);
      see(run, event);
    }
  };
  const oneOf = (items) => items[pick(items.length)];

  function collect(runId) {
    const { stage, input, recheck } = postOf(run.workflow, runId);
    const { budget } = run.family.children.find((child) => child.runId === runId);
    const hasAgent = !recheck && !stage.checksOnly;
    const verdict = oneOf([...Array(9).fill("verified"), "unverified", "failed", "stopped"]);
    const tree = hasAgent && pick(3) > 0 ? treeOf([...input.parts, runId]) : input.tree;
    const share = hasAgent ? oneOf([0.1, 0.5, 1]) : 0;
    const [turns, usd] = [Math.ceil(budget.turns * share), (budget.usd ?? 1) * share];
    const stop = verdict === "stopped" ? { reason: "turns", detail: "Out of turns." } : null;
    const head = { seq: 1, hash: runId };
    const cost = { usd, inputTokens: 0, outputTokens: 0, estimated: false };
    const lists = [
      "memories",
      "untrustedTools",
      "effects",
      "reachedHosts",
      "reds",
      "approvals",
      "reusedEffects",
      "refusedHosts",
    ];
    const empty = (keys) => Object.fromEntries(keys.map((key) => [key, []]));
    const report = { ...empty(lists), callCounts: {}, head, verdict, stop, changed: 0, turns, activeMs: 1000, cost };
    const result = {
      ...empty(["changed", "artifacts", "verified", "notVerified", "risks", "toApprove"]),
      verdict,
      stop,
      receipt: runId,
      journalHead: head,
      baseTree: hasAgent ? input.tree : "base",
      tree,
      handsOn: { tree, packs: [] },
      outputs: hasAgent ? { ok: pick(2) === 0 } : {},
    };
    add(
      {
        type: "child.reported",
        childId: runId,
        report: { ...report, spentUsd: usd, sandboxDriver: null, unsandboxed: false },
      },
      { type: "stage.reported", stage: stage.name, runId, result },
    );
  }

  function make(move) {
    const round = currentRound(run.workflow, move.stage);
    if (move.do === "record") add(...move.events);
    if (move.do === "start") add({ type: "child.started", childId: move.runId });
    if (move.do === "collect") collect(move.runId);
    if (move.do === "post") add({ type: "action.posted", requestId: round.action.request.id });
    if (move.do === "join") {
      const { onto, parts } = move;
      const clash =
        pick(12) === 0 ? { runId: parts.find((part) => !onto.parts.includes(part)), paths: ["x"] } : undefined;
      for (const part of parts) if (!roundOfRun(run.workflow, part)) throw new Error(`${part} is no stage.`);
      add({ type: "workflow.joined", parts, files: clash ? onto : { tree: treeOf(parts), packs: [], parts }, clash });
    }
    if (move.do === "ask") {
      const callId = gateCallId(round);
      const words = { tool: "gate", rule: "", reason: "", digest: "", risk: "reversible", expiresAt: FAR_OFF };
      add({ type: "approval.requested", request: { id: callId, kind: "gate", callId, args: {}, ...words } });
    }
    if (move.do === "finish") {
      const checkpoint = { tree: move.files.tree, packs: [] };
      add({ type: "workspace.changed", checkpoint, changes: [], total: 0, unapproved: [] });
    }
  }

  /** Every signal that could come now. */
  function news() {
    const children = run.family.children.filter(({ started, ended }) => started && !ended);
    const gates = run.stop ? [] : run.approvals.filter(({ answer, expired }) => !answer && !expired);
    const actions = run.stop ? [] : run.workflow.rounds.filter(({ action }) => action?.isPosted && !action.answer);
    return [
      ...children.map(({ runId }) => ({ type: "child.ended", childId: runId })),
      ...gates.map(({ request: { id: approvalId } }) =>
        pick(10) === 0
          ? { type: "approval.expired", approvalId }
          : { type: "approval.answered", approvalId, answer: { decision: pick(4) ? "approve" : "deny", by: REVIEWER } },
      ),
      ...actions.map(({ action }) => ({
        type: "action.answered",
        requestId: action.request.id,
        ok: pick(4) > 0,
        outputs: actionOutputs,
      })),
    ];
  }

  const cancelAt = pick(5) === 0 ? pick(60) : -1;
  for (let steps = 0; steps < MAX_STEPS; steps += 1) {
    if (steps === cancelAt) add({ type: "run.cancelled", by: REVIEWER });
    const [step] = decide(run);
    if (step?.kind === "finish") {
      add({ type: "run.finished", verdict: step.verdict, stop: step.stop, tree: run.tree, changes: [], patch: "" });
      return run;
    }
    const signals = step && pick(4) > 0 ? [] : news();
    const { until } = step ? {} : waitOf(run);
    if (until && until !== FAR_OFF && (signals.length === 0 || pick(2) === 0)) {
      const ms = Date.parse(until) - Date.parse(run.head.at);
      if (ms <= 0) throw new Error("It would be woken over and over.");
      run = after(run, [{ type: "run.leased", epoch: 1 }], ms);
    } else if (signals.length > 0) add(oneOf(signals));
    else if (step) make(step.move);
    else throw new Error("It waits for nothing.");
  }
  throw new Error("It does not end.");
}
