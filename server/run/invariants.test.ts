import { deepStrictEqual as same, ok } from "node:assert";
import fc from "fast-check";
import { expect, it } from "vitest";
import { callsOf } from "./calls";
import { decide, waitOf } from "./decide";
import { isSettled, isUnconfirmed } from "./effects";
import { approvalOf, effectOf, isPending } from "./state";
import { after, createdRun } from "./testing/runs";
import { COMMIT, leaseEvents, SEND, signalEvent, stepEvents } from "./testing/world";

const MAX_MOVES = 600;
const CHECKS = ["a", "b"];
const BY_AGENT = /^(model\.replied|call\.|agent\.|subagent\.|workspace\.changed)/;

/** Checked on every step that `decide` gives. */
function checkStep(run, step) {
  const { budget } = run.contract;
  ok(!run.finished, "a finished run takes no step");
  ok(!run.stop || step.kind === "finish", "2: a stopped run only finishes");
  if (run.paused && !run.stop) ok(effectOf(run, run.openCalls[0])?.sends, "a pause lets only a sent effect go on");
  if (step.kind === "start_attempt") ok(step.attempt <= budget.attempts, "2: attempts stay within the budget");
  if (step.kind === "take_turn") {
    ok(step.turn <= budget.turns && run.spentUsd < budget.usd && !run.cap, "2: turns stay within the budget");
    for (const { reply, results } of run.turns) {
      const calls = callsOf(reply, 0).map(({ id }) => id);
      same(
        results.map(({ callId }) => callId),
        calls,
        "3: every call has exactly one result before the next request",
      );
    }
  }
  if (step.kind === "make_call") {
    const approval = approvalOf(run, step.call);
    ok(effectOf(run, step.call)?.state !== "unknown", "4: an effect of unknown outcome waits for a person");
    ok(!approval || !isPending(approval), "5: a held call waits for its answer");
    if (approval) same(approval.request.args, step.call.args, "5: an approval covers only the call that asked");
  }
}

/** Checked on every event. */
function checkFold(before, event, run) {
  if (BY_AGENT.test(event.type)) {
    for (const judge of ["contract", "policy", "approvals", "verifications", "outcomes"])
      same(run[judge], before[judge], `2: ${event.type} leaves ${judge} as it is`);
  }
  ok(
    run.spentUsd >= before.spentUsd && run.spentUsd <= run.contract.budget.usd,
    "2: spend only grows, up to the budget",
  );
  for (const [index, effect] of before.effects.entries()) {
    if (isSettled(effect)) same(run.effects[index], effect, "4: the first word on an effect's end stands");
  }
  for (const [index, approval] of before.approvals.entries()) {
    if (!isPending(approval)) same(run.approvals[index], approval, "5: an approval takes one answer");
  }
  const ranBare = before.unsandboxed || event.sandbox?.isolated === false;
  same(run.unsandboxed, ranBare, "7: a missing sandbox is never forgotten");

  if (run.outcomes.at(-1)?.verdict !== "verified") return;
  const { tree, checks, violations } = run.verifications.at(-1);
  same([tree, violations], [run.finished.tree, []], "1: the evidence is about the files that are delivered");
  const passed = checks.filter(({ status }) => status === "passed").map(({ name }) => name);
  same(passed, CHECKS, "1, 7: every check ran and passed");
  ok(!run.effects.some(isUnconfirmed), "4, 7: no effect is left in doubt");
}

/** Drives one run to its end as workers would that die at any moment. Adds what happened to `seen`. */
function live(budget, roll, seen) {
  const first = createdRun({ budget, acceptance: CHECKS.map((name) => ({ name, run: name })) });
  const journal = [];
  const sent = new Set();
  let pending = [];
  let run = first;
  let committed = first;

  function record(event) {
    const before = run;
    run = after(before, [event]);
    pending.push(JSON.stringify(event));
    checkFold(before, event, run);
    seen.add(event.type);
  }
  function commit() {
    journal.push(...pending);
    [pending, committed] = [[], run];
  }
  function crash() {
    const replayed = after(
      first,
      journal.map((body) => JSON.parse(body)),
    );
    // This also fails if a later fold changed the committed state in place.
    same(JSON.stringify(replayed), JSON.stringify(committed), "6: the journal alone gives the state");
    [pending, run] = [[], replayed];
    leaseEvents(run).forEach(record);
    seen.add("crash");
  }
  function perform(step) {
    checkStep(run, step);
    for (const event of stepEvents(run, step, roll)) {
      if (roll(30) === 0) return crash();
      if (event === COMMIT) commit();
      else if (event === SEND) send(step.call);
      else record(event);
    }
  }
  function send(call) {
    const { request, answer } = approvalOf(committed, call);
    same(answer?.decision, "approve", "5: only an approved call is sent");
    ok(!sent.has(request.id), "4, 5: one approval sends once, whatever crashed");
    sent.add(request.id);
  }

  for (let moves = 0; !committed.finished || roll(3) > 0; moves += 1) {
    ok(moves < MAX_MOVES, "the run ends");
    const steps = decide(run);
    steps.forEach(perform);
    if (steps.length === 0) {
      ok(run.finished || run.paused || waitOf(run), "6: a run with no step knows what it waits for");
      commit();
      leaseEvents(run).forEach(record);
    }
    if (steps.length === 0 || roll(8) === 0) record(signalEvent(run, roll));
  }
  seen.add(committed.finished.verdict);
}

it("holds the seven invariants through any order of replies, answers, signals and crashes", () => {
  const budgets = fc.record({
    attempts: fc.integer({ min: 1, max: 4 }),
    turns: fc.integer({ min: 1, max: 14 }),
    usd: fc.integer({ min: 1, max: 14 }),
  });
  const seen = new Set();
  const property = fc.property(fc.noBias(budgets), fc.infiniteStream(fc.noBias(fc.nat())), (budget, dice) =>
    live(budget, (sides) => dice.next().value % sides, seen),
  );
  fc.assert(property, { seed: 5, numRuns: 400, endOnFailure: true });
  const covered = `verified unverified failed stopped crash approval.expired run.cancelled run.paused message.sent
    budget.raised spend.capped effect.deferred subagent.finished`;
  expect([...seen]).toEqual(expect.arrayContaining(covered.split(/\s+/)));
});
