import { describe, expect, it } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { statementOf } from "@/server/signing/statement";
import { useEngine } from "./support/scenarios";
import { call, finish, shell, together, write } from "./support/scripts";
import { git, until } from "./support/site";

const belay = useEngine();
const UNCHECKED = { acceptance: [] };
const look = (path = ".") => call("list_directory", { path });
const times = (count, turn) => Array(count).fill(turn);
const busy = (status, wait = "0") => ({ status, headers: { "retry-after": wait } });
const refusal = (status, message) => ({ status, body: { type: "error", error: { type: "error", message } } });
const conditions = ({ changed }) => changed?.map(({ condition }) => condition);
const answer = ({ id }, reason, decision = "approve") => belay.api.approvals.decide.mutate({ id, decision, reason });

describe("a model that fails", () => {
  it("is asked again after a 429, a 500, a 529 and silence, and half a reply runs no tool", async () => {
    const half = { fault: "silence", ...write("half.txt", "x") };
    // A lease reads this as it begins, so only the silent request has so little time.
    belay.settings.env.BELAY_MODEL_IDLE_SECONDS = "1";
    const goSilent = () => {
      delete belay.settings.env.BELAY_MODEL_IDLE_SECONDS;
      return [half];
    };
    const run = await belay.run([goSilent, look(), busy(429, "0.2"), busy(500), busy(529), finish], UNCHECKED);
    expect(run.receipt).toMatchObject({ verdict: "unverified", changed: [], turns: 2 });
    const failures = await run.events("model.failed");
    expect(failures.map(({ recovery }) => recovery.class)).toEqual([
      "unavailable",
      "rate_limit",
      "unavailable",
      "unavailable",
    ]);
    expect(failures[1].changed).toEqual([{ condition: "time", detail: "200 ms later, as the provider asked" }]);
    expect(Date.parse(failures[2].at)).toBeGreaterThanOrEqual(Date.parse(failures[1].retryAt));
  });

  it("stops the run after five retries", async () => {
    const run = await belay.run(times(9, busy(500)), UNCHECKED);
    expect([run.stopReason, run.requests().length]).toEqual(["model_error", 6]);
  });

  it("hands over to the fallback, which gets no signed reasoning and is charged at its own price", async () => {
    const usage = { inputTokens: 1000, outputTokens: 100 };
    const script = [
      { reasoning: "Private thought.", ...look(), usage },
      busy(429),
      busy(429, "3600"),
      { ...finish, usage },
    ];
    const run = await belay.run(script, { ...UNCHECKED, agent: { fallback: "openai/gpt-5" } });
    const [, resumed, , fallback] = run.requests();
    expect(resumed.body.messages[1].content[0]).toMatchObject({
      thinking: "Private thought.",
      signature: expect.stringContaining("signature+"),
    });
    expect(fallback).toMatchObject({ format: "openai", toolResults: [expect.stringContaining("src/")] });
    expect(fallback.text).not.toMatch(/Private thought|signature\+/);
    expect((await run.events("model.failed")).map(conditions)).toEqual([["time"], ["model"]]);
    expect(run.receipt).toMatchObject({
      fallback: { id: "openai/gpt-5", fromTurn: 2 },
      cost: { usd: expect.closeTo((1000 * 3 + 100 * 15 + 1000 * 1.25 + 100 * 10) / 1e6, 6) },
    });
  });

  it.each([
    ["a refused key", refusal(401, "No."), "was refused"],
    ["no credit", refusal(400, "Your credit balance is too low."), "has no credit"],
    ["an unknown model", refusal(404, "No."), "was not found"],
  ])("stops at once on %s, even with a fallback", async (_name, fault, cause) => {
    const run = await belay.run([fault, finish], { ...UNCHECKED, agent: { fallback: "openai/gpt-5-mini" } });
    expect(run.receipt.stop).toEqual({ reason: "model_error", detail: expect.stringContaining(cause) });
    expect(run.requests()).toHaveLength(1);
  });

  it("gets a compacted context when it is too long, and the run goes on from there", async () => {
    const tooLong = refusal(400, "prompt is too long");
    const files = Object.fromEntries([..."abcde"].map((name) => [name, `${name}\n`.repeat(3000)]));
    const reads = Object.keys(files).map((path) => call("read_file", { path }));
    const run = await belay.run([...reads, tooLong, tooLong, tooLong, look(), finish], UNCHECKED, files);
    expect(run.verdict).toBe("unverified");
    const [whole, first, second, third, later] = run.requests().slice(5);
    expect(first.toolResults).toEqual(whole.toolResults.slice(-1));
    expect(second.toolResults[0]).toContain("bytes left out");
    expect(whole.text.length > first.text.length && first.text.length > second.text.length).toBe(true);
    expect(third.text).toContain("read_file a: ok");
    expect(later.toolResults.slice(0, -1)).toEqual(third.toolResults);
    expect((await run.events("model.failed")).map(conditions)).toEqual(times(3, ["context"]));
  });

  it("is not done after an empty or cut-off reply, and is told of its faulty calls", async () => {
    const twice = ["src", "test"].map((path) => ({ tool: "list_directory", args: { path }, id: "same" }));
    const faulty = [{ tool: "read_file", rawArgs: "" }, { tool: "read_file", rawArgs: '{"path": "s' }, ...twice];
    const script = [{}, { text: "All do", ending: "cut_off" }, { calls: faulty }, finish];
    const run = await belay.run(script, UNCHECKED);
    const last = run.requests()[3];
    expect(last.text).toMatch(/was empty.*hit the output limit/s);
    expect(last.toolResults).toEqual(
      ['schema of "path"', "not valid JSON", "add.js", "add.test.js"].map((text) => expect.stringContaining(text)),
    );
    expect(await run.events("agent.claimed")).toHaveLength(1);
  });
});

it("gives a failed call what it takes to recover, and records what each retry changed", async () => {
  const edit = (old) => call("edit_file", { path: "src/add.js", old, new: "a + b;" });
  const script = [
    call("readFile", { path: "add.js" }),
    call("read_file", { pth: "add.js", limit: "all" }),
    call("read_file", { path: "add.js" }),
    edit("exports.add = (a,b) => a-b"),
    edit("a - b;"),
    write("test/add.test.js", ""),
    finish,
  ];
  const run = await belay.run(script, { ...UNCHECKED, constraints: [{ protect: ["test/**"] }] });
  expect(run.requests()[6].toolResults).toEqual([
    expect.stringContaining('Did you mean "read_file"?'),
    expect.stringMatching(/schema of "limit": \{"type":"integer".*"pth" is not among its fields. Did you mean "path"/s),
    expect.stringContaining('The nearest paths: "src/add.js"'),
    expect.stringMatching(/from line 1, .*\nexports.add = \(a, b\) => a - b;$/),
    expect.stringContaining("Replaced 1 match"),
    expect.stringMatching(/protected.*ask a person with ask_human/s),
  ]);
  expect((await run.results()).map((result) => [result.recovery?.class, conditions(result)])).toEqual([
    ["invalid_arguments", undefined],
    ["invalid_arguments", undefined],
    ["missing_context", ["arguments"]],
    ["missing_context", undefined],
    [undefined, ["arguments"]],
    ["permission_denied", undefined],
    [undefined, undefined],
  ]);
});

describe("a loop", () => {
  it.each([
    ["the same call", times(9, look()), 5],
    ["two calls in alternation", times(9, [look(), look("src")]).flat(), 10],
  ])("of %s gets one warning and then stops the run", async (_name, script, turns) => {
    const run = await belay.run(script, UNCHECKED);
    expect(run).toMatchObject({ verdict: "stopped", stopReason: "repeating", receipt: { turns } });
    expect(
      run
        .requests()
        .at(-1)
        .text.match(/You are repeating yourself/g),
    ).toHaveLength(1);
  });

  it("is not polling whose output changes, nor a call that a person approves each time", async () => {
    const poll = shell("echo . >> /tmp/job; wc -l < /tmp/job");
    const gated = together(...times(5, shell("true")));
    const run = await belay.run([...times(6, poll), gated, finish], {
      ...UNCHECKED,
      approval_required: [{ command: "true" }],
    });
    for (const approval of run.pendingApprovals) await answer(approval);
    expect((await run.settled()).verdict).toBe("unverified");
    expect((await run.results()).filter(({ recovery }) => recovery)).toEqual([]);
  });

  it("starts afresh after a person's message", async () => {
    const run = await belay.start([...times(4, look()), busy(429, "600"), ...times(2, look()), finish], UNCHECKED);
    await until(async () => (await run.events("run.waiting")).length > 0, "the back-off");
    await belay.api.runs.message.mutate({ runId: run.runId, message: "Keep looking." });
    await belay.api.runs.resume.mutate({ runId: run.runId });
    expect(await run.settled()).toMatchObject({ verdict: "unverified", receipt: { turns: 7 } });
  });
});

describe("attempts", () => {
  const acceptance = ["a", "b", "c"].map((name) => ({ name, file: name }));

  it.runIf(FULL)(
    "end as failed when an agent never fixes anything: by the budget, or as repeating when more are left",
    async () => {
      const [few, many] = await Promise.all(
        [{}, { attempts: 9 }].map((budget) => belay.run(times(9, finish), { acceptance, budget })),
      );
      expect(few).toMatchObject({ verdict: "failed", stopReason: "attempts" });
      expect(many).toMatchObject({ verdict: "failed", stopReason: "repeating", receipt: { attempts: 3 } });
      expect(many.requests().map(({ text }) => text.includes("repeating yourself"))).toEqual([false, false, true]);
    },
  );

  it("start from the contract, the evidence and what people said, without the old conversation", async () => {
    const question = call("ask_human", { question: "Which holds?", conflict: ["Be brief.", "Say everything."] });
    const script = [{ text: "old-words", ...together(question, shell("git push"), write("a", "1")) }, finish, finish];
    const run = await belay.run(script, {
      acceptance,
      approval_required: [{ command: "git push" }],
      budget: { attempts: 2 },
    });
    expect((await run.events("approval.requested"))[0].recovery).toEqual({
      class: "contradiction",
      remedy: "ask_person",
    });
    await answer(run.pendingApprovals[0], "Brevity wins.");
    await answer(run.pendingApprovals[1], "Never push.", "deny");
    await run.settled();
    const { text, body } = run.requests()[2];
    expect(body.messages).toHaveLength(1);
    expect(text).toMatch(
      /add adds.*Which holds.*Brevity wins.*denied run_command git push.*Never push.*1 of 3 checks passed/s,
    );
    expect(text).not.toContain("old-words");
  });

  it.runIf(FULL)("go to a person when fixing one check breaks the other and back", async () => {
    const swap = (from, to) => together(shell(`rm -f ${from}; echo ${to} > ${to}`), finish);
    const script = [swap("b", "a"), swap("a", "b"), swap("b", "a"), together(write("b", "2"), finish)];
    const run = await belay.run(script, {
      acceptance: acceptance.slice(0, 2),
      budget: { attempts: 5, stalled_attempts: 2 },
    });
    const question = await belay.api.approvals.get.query({ id: run.pendingApprovals[0].id });
    expect(question).toMatchObject({ kind: "question", args: { conflict: ['the check "a"', 'the check "b"'] } });
    await answer(question, "Keep both files.");
    expect((await run.settled()).verdict).toBe("verified");
    expect(run.requests()[3].text).toContain("Keep both files.");
    expect(conditions((await run.events("attempt.started"))[3])).toEqual(["context", "files", "answer"]);
  });

  it.runIf(FULL)(
    "stop when stalled, stay browsable, and the best one can be accepted with a receipt of its own",
    async () => {
      const script = [together(write("a", "1"), write("b", "2"), finish), together(shell("rm b"), finish)];
      const { runId, source, receipt, stopReason } = await belay.run(script, {
        acceptance,
        budget: { stalled_attempts: 1 },
      });
      expect(stopReason).toBe("stalled");
      expect(receipt).toMatchObject({ verified: [{ name: "a" }], bestAttempt: { attempt: 1 } });
      expect(receipt.risks[0].text).toMatch(/Attempt 1 measured best: 2 of 3 checks.*worse: 1 of 3 checks/);
      const cli = (...args) => belay.site.belay(...args, runId);
      const [list, diff] = await Promise.all([cli("attempts"), cli("diff", "--attempt", "1")]);
      expect(list.stdout).toMatch(/1 +failed +best +2 of 3 checks passed\n2 +failed +no better +1 of 3/);
      expect(diff.stdout).toContain("+++ b/b");
      await expect(belay.api.runs.accept.mutate({ runId, attempt: 3 })).rejects.toThrow("has no attempt 3");

      expect((await cli("accept", "--attempt", "1")).stderr).toContain("is failed");
      const taken = await belay.api.receipts.get.query({ runId });
      expect(taken).toMatchObject({
        verdict: "failed",
        takenAttempt: 1,
        resultTree: git(source, "rev-parse", `belay/${runId}^{tree}`),
        changed: [{ path: "a" }, { path: "b" }],
        verified: [{ name: "a" }, { name: "b" }],
        notVerified: [{ name: "c" }],
        supersedes: receipt.journalHead,
      });
      expect(taken.resultTree).toBe(receipt.bestAttempt.tree);
      const { payload } = await belay.api.receipts.envelope.query({ runId });
      expect(JSON.parse(Buffer.from(payload, "base64").toString()).subject).toEqual(statementOf(taken).subject);
      expect((await belay.api.runs.diff.query({ runId, attempt: 2 })).patch).not.toContain("+++ b/b");
    },
  );

  it("never deliver a change that lacks its approval", async () => {
    const script = [together(write("a", "1"), finish), shell("echo x > gated")];
    const { runId, source } = await belay.run(script, {
      acceptance,
      approval_required: [{ path: "gated" }],
      budget: { turns: 2 },
    });
    await expect(belay.api.runs.accept.mutate({ runId, attempt: 2 })).rejects.toThrow("without the approval");
    await belay.api.runs.accept.mutate({ runId, attempt: 1 });
    expect(git(source, "diff", "--name-only", "HEAD", `belay/${runId}`)).toBe("a");
    expect((await belay.api.runs.get.query({ runId })).verdict).toBe("failed");
  });
});
