import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { decide } from "./decide";
import { approvalOf, pendingApprovals } from "./state";
import {
  after,
  changedTo,
  createdRun,
  outcomeWith,
  replied,
  REVIEWER,
  SANDBOX,
  startedRun,
  verification,
} from "./testing/runs";

const CHECKED = { acceptance: [{ name: "tests", run: "npm test" }] };
const call = (id, name = "read_file") => ({ type: "call", id, name, args: {} });
const claimed = { type: "agent.claimed", summary: "" };
const requested = (id, callId) => ({
  type: "approval.requested",
  request: { id, callId, tool: "run_command", args: {}, rule: "rule", reason: "reason", digest: "digest" },
});

describe("a reply", () => {
  it("counts as finish when it is only words", () => {
    const run = after(startedRun(), [replied(1, [{ type: "text", text: "Done." }])]);
    expect(decide(run)).toMatchObject([{ kind: "make_call", call: { name: "finish", args: { summary: "Done." } } }]);
  });

  it.each([
    ["empty", [], "complete"],
    ["blank", [{ type: "text", text: " \n" }], "complete"],
    ["cut off", [{ type: "text", text: "I have" }], "cut_off"],
  ])("is not taken for done when it is %s, and three such stop the run", (_name, parts, ending) => {
    const twice = after(startedRun(), [replied(1, parts, ending), replied(2, parts, ending)]);
    expect(decide(twice)).toMatchObject([{ kind: "take_turn", turn: 3 }]);
    expect(decide(after(twice, [replied(3, parts, ending)]))).toMatchObject([
      { verdict: "stopped", stop: { reason: "model_error" } },
    ]);
  });

  it("has its finish made after its other calls", () => {
    const run = after(startedRun(), [replied(1, [call("a", "finish"), call("b")])]);
    expect(run.openCalls.map(({ id }) => id)).toEqual(["b", "a"]);
  });
});

describe("the verdict", () => {
  it.each([
    ["verified", CHECKED, { tests: "passed" }],
    ["unverified", CHECKED, { tests: "no_evidence" }],
    ["unverified", {}, {}],
    ["unverified", { acceptance: [...CHECKED.acceptance, "It reads well."] }, { tests: "passed" }],
  ])("is %s for %j with %j", (verdict, fields, statuses) => {
    const run = after(startedRun(fields), [claimed]);
    expect(decide(after(run, verification(run, statuses)))).toMatchObject([{ kind: "finish", verdict, stop: null }]);
  });

  it("is unverified when a judge could not decide on a constraint", () => {
    const run = after(startedRun({ ...CHECKED, constraints: ["Keep the API."] }), [claimed]);
    const ruling = {
      section: "constraints",
      sentence: "Keep the API.",
      decision: "undecided",
      reason: "",
      citations: [],
      by: REVIEWER,
    };
    const events = verification(run, { tests: "passed" }).toSpliced(-1, 0, { type: "sentence.ruled", ruling });
    expect(decide(after(run, events))).toMatchObject([{ verdict: "unverified" }]);
  });

  it("is stopped, not failed, when the files changed after the last failure", () => {
    const first = after(startedRun({ ...CHECKED, budget: { turns: 1 } }), [claimed]);
    const second = after(first, [...verification(first, { tests: "failed" }), { type: "attempt.started", attempt: 2 }]);
    const outOfTurns = after(second, [replied(1, [])]);
    expect(decide(outOfTurns)).toMatchObject([{ verdict: "failed", stop: { reason: "turns" } }]);
    expect(decide(after(outOfTurns, [changedTo("other")]))).toMatchObject([{ verdict: "stopped" }]);
  });
});

describe("budgets", () => {
  it("verify a claim made on the last turn", () => {
    const run = after(startedRun({ budget: { turns: 1 } }), [replied(1, []), claimed]);
    expect(decide(run)).toMatchObject([{ kind: "verify" }]);
  });

  it("do not charge a week's wait to minutes", () => {
    const waited = after(startedRun({ budget: { minutes: 1 } }), [{ type: "run.leased", epoch: 2 }], 7 * 86_400_000);
    expect(decide(waited)).toMatchObject([{ kind: "take_turn" }]);
    expect(decide(after(waited, [replied(1, [])], 60_000))).toMatchObject([{ stop: { reason: "minutes" } }]);
  });
});

describe("whatever the model, the checks and the reviewers do", () => {
  const status = ["passed", "passed", "failed", "no_evidence"];

  /** The events that performing a step might bring. `roll(n)` picks one of n ways. */
  function eventsOf(run, step, roll) {
    switch (step.kind) {
      case "prepare_workspace":
        return [{ type: "workspace.prepared", sandbox: SANDBOX, setup: outcomeWith(roll(15) === 1 ? 1 : 0) }];
      case "start_attempt":
        return [{ type: "attempt.started", attempt: step.attempt }];
      case "take_turn": {
        const failure = { kind: "unavailable", message: "Down.", retryable: true };
        if (roll(8) === 1) return [{ type: "model.failed", failure, retryAt: roll(5) === 1 ? undefined : run.head.at }];
        const calls = Array.from({ length: roll(4) }, (_, index) =>
          call(`${step.turn}-${index}`, roll(3) ? "run_command" : "finish"),
        );
        return [replied(step.turn, calls)];
      }
      case "make_call": {
        const { id, name, approvalId } = step.call;
        if (!approvalId && roll(4) === 1) return [requested(`apr-${id}`, id)];
        const effect = name === "finish" ? claimed : changedTo(`tree-${id}`);
        return [effect, { type: "call.finished", callId: id, tool: name, status: "ok", output: "" }];
      }
      case "verify":
        return verification(
          run,
          { a: status[roll(4)], b: status[roll(4)] },
          roll(8) === 1 ? [{ path: "x", clause: "scope" }] : [],
        );
      default:
        return [
          { type: "run.finished", verdict: step.verdict, stop: step.stop, tree: run.tree, changes: [], patch: "" },
        ];
    }
  }

  function wakeUp(run) {
    const [pending] = pendingApprovals(run);
    expect(Boolean(pending || run.retryAt), "a run with no step has something to wait for").toBe(true);
    const answer = pending && {
      type: "approval.answered",
      approvalId: pending.id,
      answer: { decision: "approve", by: REVIEWER },
    };
    return [{ type: "run.leased", epoch: 1 }, ...(answer ? [answer] : [])];
  }

  it("a run ends within its budgets, makes no held call, and is verified only by evidence about its last files", () => {
    const budgets = fc.record({
      attempts: fc.integer({ min: 1, max: 4 }),
      turns: fc.integer({ min: 1, max: 12 }),
      usd: fc.integer({ min: 1, max: 12 }),
    });
    const verdicts = new Set();
    const property = fc.property(budgets, fc.infiniteStream(fc.noBias(fc.nat())), (budget, dice) => {
      const roll = (sides) => dice.next().value % sides;
      let run = createdRun({ budget, acceptance: ["a", "b"].map((name) => ({ name, run: name })) });
      for (let steps = 0; !run.finished; steps += 1) {
        expect(steps).toBeLessThan(500);
        const before = JSON.stringify(run);
        const [step] = decide(run);
        if (step?.kind === "make_call")
          expect(approvalOf(run, step.call) ?? { answer: "none needed" }).toHaveProperty("answer");
        if (step?.kind === "take_turn") expect(run.openCalls).toEqual([]);
        const next = after(run, step ? eventsOf(run, step, roll) : wakeUp(run));
        expect(JSON.stringify(run)).toBe(before);
        run = next;
      }
      expect(decide(run)).toEqual([]);
      expect(run.attempt).toBeLessThanOrEqual(budget.attempts);
      expect(run.turn).toBeLessThanOrEqual(Math.min(budget.turns, budget.usd));
      const last = run.verifications.at(-1);
      const proved =
        last?.tree === run.finished.tree &&
        last.violations.length === 0 &&
        last.checks.every((check) => check.status === "passed");
      expect(run.finished.verdict === "verified").toBe(proved);
      verdicts.add(run.finished.verdict);
    });
    fc.assert(property, { seed: 7, numRuns: 500 });
    expect([...verdicts].toSorted()).toEqual(["failed", "stopped", "unverified", "verified"]);
  });
});
