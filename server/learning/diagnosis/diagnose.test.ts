import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { DID_NOT_WAIT } from "@/server/models/failures";
import { decide } from "@/server/run/decide";
import { FINDINGS } from "@/server/run/diagnosis";
import { fold } from "@/server/run/fold";
import { factsOf, replied, REVIEWER, SANDBOX, verification } from "@/server/run/testing/runs";
import { leaseEvents, signalEvent, stepEvents } from "@/server/run/testing/world";
import { cluster, patternKey } from "./cluster";
import { diagnose } from "./diagnose";

const CHECKS = ["a", "b"].map((name) => ({ name, run: `check-${name}` }));

function journalOf(fields = {}, created = {}) {
  const journal = { events: [], run: undefined, add };
  function add(...events) {
    for (const event of events.filter((each) => typeof each !== "string")) {
      const seq = journal.events.length + 1;
      journal.events.push({ ...event, v: 1, seq, at: new Date(0).toISOString(), prev: `h${seq - 1}`, hash: `h${seq}` });
      journal.run = fold(journal.run, journal.events.at(-1));
    }
  }
  const ids = { runId: "run_1", organisationId: "o", projectId: "p", contractVersion: 1, contractDigest: "d" };
  add({ type: "run.created", ...ids, ...factsOf({ acceptance: CHECKS, ...fields }), ...created });
  return journal;
}

describe("over seeded runs", () => {
  const rolls = fc.array(fc.nat(), { minLength: 97, maxLength: 97 });

  function live(numbers, created?) {
    let next = 0;
    const roll = (below) => (numbers[next++ % numbers.length] + next) % below;
    const journal = journalOf({ budget: { turns: 2 + roll(12), usd: 20, attempts: 1 + roll(3) } }, created);
    for (let moves = 0; moves < 300 && !journal.run.finished; moves++) {
      const [step] = decide(journal.run);
      if (step) journal.add(...stepEvents(journal.run, step, roll));
      else journal.add(signalEvent(journal.run, roll), ...leaseEvents(journal.run));
    }
    if (journal.run.finished && roll(2)) journal.add({ type: "review.recorded", decision: "rejected", by: REVIEWER });
    return journal;
  }
  const lives = fc.sample(rolls, { seed: 27, numRuns: 150 }).map((numbers) => ({ numbers, ...live(numbers) }));
  const found = lives.map((life, index) => ({ ...life, runId: `run_${index}`, diagnosis: diagnose(life.events) }));
  const diagnosed = found.filter(({ diagnosis }) => diagnosis);

  it("diagnoses exactly the runs that failed, and cites only their own events, in order", () => {
    for (const { run, events, diagnosis } of found) {
      const hasFailed = ["failed", "stopped"].includes(run.finished?.verdict) || run.review !== null;
      expect(diagnosis !== undefined).toBe(hasFailed);
      if (!diagnosis) continue;
      const seqs = diagnosis.citations.map(({ seq }) => seq);
      expect(seqs.length).toBeGreaterThan(0);
      expect(seqs).toEqual(events.map(({ seq }) => seq).filter((seq) => seqs.includes(seq)));
      expect(FINDINGS).toContain(diagnosis.cause);
      expect(diagnosis.cause === "infrastructure" || run.finished.stop?.reason !== "cancelled").toBe(true);
      expect(JSON.stringify(diagnosis)).not.toContain("undefined");
    }
    expect(new Set(diagnosed.map(({ diagnosis }) => diagnosis.cause)).size).toBeGreaterThan(4);
  });

  it("clusters alike in any order, with each run once", () => {
    const members = diagnosed.map(({ runId, diagnosis }) => ({ runId, ...diagnosis }));
    const clusters = cluster(members);
    const orders = fc.shuffledSubarray(members, { minLength: members.length });
    fc.assert(
      fc.property(orders, (order) => JSON.stringify(cluster(order)) === JSON.stringify(clusters)),
      { seed: 27, numRuns: 20 },
    );
    expect(clusters.flatMap((each) => each.members)).toHaveLength(members.length);
    for (const each of clusters) expect([...new Set(each.members.map(patternKey))]).toEqual([each.key]);
    expect(clusters.length).toBeLessThan(members.length / 3);
  });

  it("diagnoses a held-in trial as any other run, and never a held-out one", () => {
    for (const { numbers, diagnosis } of diagnosed.slice(0, 10)) {
      const as = (split) => diagnose(live(numbers, { trial: { evalId: "e", case: "c", split } }).events);
      expect([as("held_in"), as("held_out")]).toEqual([diagnosis, undefined]);
    }
  });
});

describe("a failed check", () => {
  const call = (tool, args, result = {}) => ({ tool, args, result });
  const failing = (failure, output, status = "error") => ({ status, output, recovery: { class: failure } });
  const edit = (path) => ({ ...call("write_file", { path }), changes: path });
  const look = (name) => call("run_command", { command: `cat ${name}` });
  const miss = (path) => call("read_file", { path }, failing("missing_context", "It does not exist."));
  const badEdit = call("edit_file", { path: "a.js" }, failing("missing_context", "old was not found in a.js."));
  const red = call("run_command", { command: "check-a | head" }, failing("tool_error", "It exited with code 1."));

  /** Each attempt is its calls and its checks' results. */
  function after(...attempts) {
    const journal = journalOf();
    journal.add({ type: "workspace.prepared", sandbox: SANDBOX });
    for (const [index, [calls, statuses = { a: "failed" }, more = {}]] of attempts.entries()) {
      journal.add({ type: "attempt.started", attempt: index + 1 });
      for (const { tool, args, result, changes } of calls) {
        const checkpoint = { tree: `tree-${journal.events.length}`, packs: [] };
        const changed = { checkpoint, changes: [{ path: changes, change: "modified" }], total: 1, unapproved: [] };
        journal.add(replied(journal.run.turn + 1, [{ type: "call", id: "c", name: tool, args }]));
        if (changes) journal.add({ type: "workspace.changed", ...changed });
        journal.add({ type: "call.finished", callId: "c", tool, status: "ok", output: "", ...result });
      }
      const withMore = (event) =>
        event.result?.status === "failed" ? { ...event, result: { ...event.result, ...more } } : event;
      journal.add({ type: "agent.claimed", summary: "" }, ...verification(journal.run, statuses).map(withMore));
    }
    journal.add({
      type: "run.finished",
      verdict: "failed",
      stop: null,
      tree: journal.run.tree,
      changes: [],
      patch: "",
    });
    return diagnose(journal.events);
  }
  const THIN = "too_thin: a check fails: a";

  it.each([
    [THIN, [[edit("a.js"), look("a")]]],
    [THIN, [[miss("README"), edit("a.js"), look("a")]]],
    [THIN, [[miss("x"), miss("y"), edit("a.js"), ..."abcdefgh".split("").map(look)]]],
    [THIN, [[miss("a.js"), miss("lib/a.js"), edit("src/a.js"), look("a")]]],
    [THIN, [[badEdit, edit("a.js"), look("a")]]],
    [THIN, [[red, edit("a.js"), look("a")]]],
    ["missing_context: looks for a file that is not there", [[look("a"), miss("x")]]],
    ["missing_context: looks for a file that is not there", [[miss("x"), miss("y"), edit("a.js"), look("a")]]],
    ["weak_verification: finishes without testing its last change", [[edit("a.js"), miss("x")]]],
    ["missing_context: edits text that is not in the file", [[badEdit, edit("b.js"), look("a"), look("b")]]],
    ["weak_verification: finishes without testing its last change", [[look("a"), edit("a.js")]]],
    [
      "weak_verification: passes the visible checks, and fails a hidden one",
      [[edit("a.js"), look("a")], { a: "passed", b: "failed" }, { hidden: true }],
    ],
    ["bad_recovery: finishes after seeing the check fail", [[edit("a.js"), red]]],
    ["bad_recovery: hands in files that have already failed", [[edit("a.js")]], [[look("a")]]],
    [
      "bad_recovery: a retry breaks a check that had passed",
      [[edit("a.js")], { a: "passed", b: "failed" }],
      [[edit("b.js")]],
    ],
    [
      "lost_state: does not redo an interrupted call",
      [[call("run_command", { command: "make" }, { status: "interrupted" }), look("a")]],
    ],
  ])("is %s (%#)", (expected, ...attempts) => {
    const { cause, signature } = after(...attempts);
    expect(`${cause}: ${signature}`).toBe(expected);
  });

  it("tells nothing of a hidden check but that it failed", () => {
    const hidden = { hidden: true, reason: "1 test that ran on the base is now missing or skipped: the-answer." };
    for (const statuses of [{ a: "failed" }, { b: "passed", a: "failed" }]) {
      for (const calls of [[edit("a.js")], [edit("a.js"), look("a")]])
        expect(JSON.stringify(after([calls, statuses, hidden]))).not.toMatch(/the-answer|check-a|skip/);
    }
  });
});

it("blames the verification when a person rejects a sentence that the judge held", () => {
  const journal = journalOf({ acceptance: ["It is clear."] });
  const ruled = (decision, by) => ({
    type: "sentence.ruled",
    ruling: { section: "acceptance", sentence: "It is clear.", decision, reason: "So.", citations: [], by },
  });
  journal.add({ type: "attempt.started", attempt: 1 });
  const [started, ended] = verification(journal.run, {});
  journal.add(started, ruled("holds", { kind: "judge", name: "judge", scripted: true }), ended);
  journal.add({ type: "run.finished", verdict: "verified", stop: null, tree: "base", changes: [], patch: "" });
  expect(diagnose(journal.events)).toBeUndefined();
  journal.add(ruled("rejected", REVIEWER));
  expect(diagnose(journal.events)).toMatchObject({ cause: "weak_verification", citations: [{ seq: 4 }, { seq: 7 }] });
});

it.each([
  ["unavailable", "The provider is overloaded.", "infrastructure"],
  ["unavailable", `The agent ${DID_NOT_WAIT}.`, "too_thin"],
])("blames an outside agent's end on the provider only when that failed (%#)", (kind, message, cause) => {
  const journal = journalOf();
  const failure = { kind, message, retryable: true };
  journal.add({ type: "proxy.failed", requestId: "r", model: "anthropic/test", failure, mayBeBilled: false });
  const stop = { reason: "agent_crashed", detail: "The agent ended." };
  journal.add({ type: "run.finished", verdict: "stopped", stop, tree: "base", changes: [], patch: "" });
  expect(diagnose(journal.events).cause).toBe(cause);
});
