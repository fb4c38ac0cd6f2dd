import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { requestHandler } from "@/server/api/http/handler";
import { answerStarting, listen } from "@/server/api/http/listen";
import { appRouter } from "@/server/api/router";
import { openSignIn } from "@/server/auth/sign-in";
import { FULL } from "@/server/machine/testing/full";
import { useEngine } from "./support/scenarios";
import { call, finish, shell, together } from "./support/scripts";
import { git, newSite, writeFiles } from "./support/site";
import { gives, runOf, standings, workflowsOf, writes } from "./support/workflows";

const belay = useEngine();
const { contract, checks, start, run } = workflowsOf(belay);
const LINES = "one\ntwo\nthree\nfour\nfive\n";
const receiptOf = async (runId) => (await belay.api.runs.get.query({ runId })).receipt;
const inboxOf = async () => (await belay.api.inbox.list.query({})).items.map(({ id }) => id);
const briefOf = async (runId) => JSON.stringify(await belay.api.runs.context.query({ runId, turn: 1 }));
const changed = ({ changed: changes }) => changes.map(({ path }) => path);

it("hands on files, outputs and artifacts, loops back, joins, waits at a gate, and gives one receipt", async () => {
  const read = call("read_file", { path: "/belay/stages/plan/notes/plan.md" });
  const flow = await start(
    {
      plan: {
        contract: contract([finish, writes({ "notes/plan.md": "The plan." }, { size: "big" })], { scope: ["src/**"] }),
        outputs: { size: { options: ["small", "big"] } },
        artifacts: ["notes/**"],
      },
      top: {
        needs: ["plan"],
        contract: contract(
          [together(read, writes({ "README.md": LINES.replace("one", "1") })), writes({ "more.md": "More." })],
          { parameters: { size: "text", topic: "text" } },
        ),
        with: { size: "stages.plan.outputs.size" },
      },
      bottom: { needs: ["plan"], contract: contract([writes({ "README.md": LINES.replace("five", "5") })]) },
      small: { needs: ["plan"], when: "stages.plan.outputs.size == 'small'", gate: "Never asked." },
      review: {
        needs: ["top", "bottom", "small"],
        contract: contract([gives({ ok: false, why: "Add more.md." }), gives({ ok: true, why: "" })], { scope: ["x"] }),
        outputs: { ok: "boolean", why: "text" },
        loop: { to: "top", max: 1, when: "!stages.review.outputs.ok", reason: "stages.review.outputs.why" },
      },
      ship: { needs: ["review"], gate: "Ship it?", with: { topic: "parameters.topic" } },
    },
    { files: { "README.md": LINES }, parameters: { topic: "text" }, given: { topic: "numbers" } },
  );
  const { status, pendingApprovals } = await flow.settled();
  expect({ status, pendingApprovals }).toMatchObject({
    status: "waiting",
    pendingApprovals: [
      { kind: "gate", args: { values: { topic: "numbers" } }, preview: expect.stringContaining("+5") },
    ],
  });
  await belay.api.approvals.decide.mutate({ id: pendingApprovals[0].id, decision: "approve" });

  const view = await flow.finished();
  const { receipt, runId } = view;
  expect(standings(view).join()).toBe("plan: done,top: done,bottom: done,small: skipped,review: done,ship: done");
  expect(receipt).toMatchObject({ verdict: "verified", notVerified: [], turns: 7 });
  expect(changed(receipt)).toEqual(["README.md", "more.md"]);
  expect(receipt.risks).toContainEqual({ text: expect.stringMatching(/outputs of plan, review are an agent's word/) });

  const [first, second] = receipt.stages.filter(({ name }) => name === "top");
  expect([first.superseded, second.superseded]).toEqual([true, false]);
  expect((await flow.events("call.finished", first.runId))[0].output).toContain("The plan.");
  expect(await briefOf(second.runId)).toContain("Add more.md.");
  expect((await receiptOf(second.runId)).parameters).toEqual({ size: "big", topic: "numbers" });
  expect((await flow.events("call.finished", runOf(view, "plan")))[0].output).toContain('"size" (one of small, big)');
  const { payload } = await belay.api.receipts.envelope.query({ runId: second.runId });
  expect(createHash("sha256").update(Buffer.from(payload, "base64")).digest("hex")).toBe(second.receipt.digest);

  expect(await inboxOf()).toEqual([runId]);
  expect((await belay.api.runs.list.query()).items).toMatchObject([{ runId }]);
  expect(await belay.api.metrics.summary.query()).toMatchObject({ runs: 1 });
  expect((await belay.api.contracts.list.query({})).items).toEqual([]);
  await expect(belay.api.runs.accept.mutate({ runId: second.runId })).rejects.toThrow(`Review its workflow, ${runId}`);
  await expect(belay.api.runs.fork.mutate({ runId })).rejects.toThrow("cannot be forked");
  await expect(belay.api.runs.raise.mutate({ runId, turns: 9 })).rejects.toThrow("is a workflow");
  await belay.api.runs.accept.mutate({ runId });
  expect(git(flow.source, "show", `belay/${runId}:README.md`)).toBe("1\ntwo\nthree\nfour\n5");
});

describe.runIf(FULL)("a workflow", () => {
  const adds = (path, fields?) => ({ contract: contract([writes({ [path]: path })], fields) });

  it("stops at a stage that failed, and lets a condition react to it", async () => {
    const view = await run({
      good: adds("a"),
      bad: { ...adds("b", { acceptance: [{ name: "never", run: "echo nope; false", reruns: 0 }] }), needs: "good" },
      next: { ...adds("c"), needs: "bad" },
      quiet: { ...adds("d"), needs: "bad", when: "true" },
      tell: { ...adds("e"), needs: "bad", when: "stages.bad.status == 'failed' && stages.bad.reason.contains('nope')" },
    });
    expect(standings(view).join()).toBe("good: done,bad: failed,next: blocked,quiet: blocked,tell: done");
    expect(view).toMatchObject({ verdict: "failed", stopReason: "stage_failed" });
    expect(changed(view.receipt)).toEqual(["a", "e"]);
    expect(view.receipt.notVerified.map(({ name }) => name)).toEqual(["bad: never", "next", "quiet"]);
  });

  it("starts from an empty workspace, and refuses stages that name different sources", async () => {
    const own = (path, fields = {}) => adds(path, { acceptance: [{ file: path }], ...fields });
    const view = await run({ a: own("a"), b: { ...own("b"), needs: "a" } }, { workspace: undefined });
    expect([view.verdict, ...changed(view.receipt)]).toEqual(["verified", "a", "b"]);
    const [a, b] = ["a", "b"].map((name) => own(name, { workspace: { source: join(belay.site.folder, name) } }));
    await expect(start({ a, b }, { workspace: undefined })).rejects.toThrow("different values for workspace.source");
  });

  it("lets a check read an artifact, and checks the result again without it", async () => {
    const view = await run({
      notes: {
        contract: contract([writes({ code: "code", "notes.md": "Two lines." })], {
          acceptance: [{ file: "notes.md" }, { file: "code" }],
        }),
        artifacts: "notes.md",
      },
      read: {
        contract: contract([finish], { acceptance: [{ run: 'grep -q lines "$BELAY_FILES/stages/notes/notes.md"' }] }),
        needs: "notes",
      },
    });
    expect([view.verdict, ...changed(view.receipt)]).toEqual(["verified", "code"]);
    const alone = await run({
      notes: {
        contract: contract([writes({ code: "code", n: "n" })], { acceptance: [{ file: "n" }, { file: "code" }] }),
        artifacts: "n",
      },
    });
    expect(alone.receipt).toMatchObject({ verdict: "verified", stages: [{}, { recheck: true }] });
  });

  it("goes on from an unverified stage only when it says so", async () => {
    const vague = adds("a", { acceptance: ["It reads well."] });
    const held = await run({ vague, next: { ...adds("b"), needs: "vague" } });
    expect([held.verdict, ...standings(held)]).toEqual(["unverified", "vague: unverified", "next: blocked"]);
    const allowed = await run({ vague: { ...vague, allow_unverified: true }, next: { ...adds("b"), needs: "vague" } });
    expect([allowed.verdict, ...changed(allowed.receipt)]).toEqual(["unverified", "a", "b"]);
  });

  it("checks a merged result again, and fails two stages that pass alone but break together", async () => {
    const alone = (own, other) => adds(own, { acceptance: [{ name: "alone", run: `test ! -e ${other}`, reruns: 0 }] });
    const broken = await run({ a: alone("a", "b"), b: alone("b", "a") });
    expect([broken.verdict, ...standings(broken)]).toEqual(["failed", "a: done", "b: done"]);
    expect(broken.receipt.stop.detail).toContain("fail on the final files");
    const fine = await run({ a: adds("a", { scope: ["a"] }), b: adds("b", { scope: ["b"] }) });
    expect(fine.verdict).toBe("verified");
    expect(fine.receipt.stages.filter(({ recheck }) => recheck)).toHaveLength(2);
  });

  it.each([
    ["one line", { "README.md": "A\n" }, { "README.md": "B\n" }, "README.md"],
    ["a file and a folder", { x: "A" }, { "x/y": "B" }, "x"],
    ["binary files", { "README.md": "A\0" }, { "README.md": "B\0" }, "README.md"],
  ])("names a conflict over %s", async (_, one, other, path) => {
    const [a, b] = [one, other].map((files) => ({ contract: contract([writes(files)]) }));
    const view = await run({ a, b, both: { ...adds("c"), needs: ["a", "b"] } });
    expect([view.verdict, runOf(view, "both")]).toEqual(["failed", null]);
    expect(view.receipt.stop.detail).toMatch(new RegExp(`The changes of [ab] conflict with those of .* in ${path}\\.`));
  });

  it("fans out over a list with a command as the agent, and refuses a longer list", async () => {
    const command = `x=$(sed -n 's/.*"name": "\\(.*\\)"/\\1/p' /belay/parameters.json); echo $x > $x; echo "{\\"made\\": \\"$x\\"}"`;
    const each = {
      contract: contract([], { agent: { command }, parameters: { name: "text" } }),
      for_each: "parameters.names",
      max_items: 3,
      parallel: 2,
      with: { name: "item" },
      outputs: { made: "text" },
    };
    const stages = {
      each,
      all: { ...checks({ file: "c" }), needs: "each", when: "stages.each.outputs.made == ['a','b','c']" },
    };
    const over = (names) => run(stages, { parameters: { names: "list" }, given: { names } });
    const view = await over(["a", "b", "c"]);
    expect(standings(view).join()).toBe("each a: done,each b: done,each c: done,all: done");
    expect([view.verdict, ...changed(view.receipt)]).toEqual(["verified", "a", "b", "c"]);
    expect((await over(["a", "b", "c", "d"])).receipt.stop.detail).toContain('4 items, and "max_items" is 3');
    expect(standings(await over([]))).toEqual(["each: skipped", "all: skipped"]);
  });

  it("stops an outside agent that never gives its outputs", async () => {
    const view = await run({
      mute: { contract: contract([], { agent: { command: "true" } }), outputs: { n: "integer" } },
    });
    expect(view).toMatchObject({ verdict: "stopped", stopReason: "repeating" });
  });

  it("takes the outputs of the best candidate", async () => {
    const best_of = [writes({ b: "b" }, { by: "loser" }), writes({ a: "a" }, { by: "winner" })].map((turn, index) => ({
      name: `c${index}`,
      model: belay.site.replay([turn]),
    }));
    const race = contract([], { agent: undefined, best_of, acceptance: [{ file: "a" }] });
    const { receipt } = await run({
      first: adds("z"),
      race: { contract: race, needs: "first", outputs: { by: "text" } },
    });
    expect(receipt).toMatchObject({ verdict: "verified", stages: [{}, { outputs: { by: "winner" } }] });
    expect(changed(receipt)).toEqual(["a", "z"]);
  });

  it("ends a loop at its bound, and tells the agent nothing of a hidden check", async () => {
    const secret = join(belay.site.folder, "secret");
    writeFiles(secret, { "t.sh": "echo the-answer; exit 1" });
    const unseen = { name: "unseen", run: "sh h/t.sh", hidden: { h: secret }, reruns: 0 };
    const view = await run({
      work: adds("a"),
      test: { ...checks(unseen), needs: "work", loop: { to: "work", max: 2 } },
    });
    expect(view.receipt.stages.map(({ status }) => status).join()).toBe("done,sent_back,done,sent_back,done,failed");
    expect(view.receipt.stop.detail).toContain("sent the work back 2 times");
    const brief = await briefOf(runOf(view, "work"));
    expect(brief).toContain("The hidden check");
    expect(brief).not.toContain("the-answer");
  });

  it.each([
    ["usd", 0.15, ({ cost }) => cost.usd],
    ["turns", 10, ({ turns }) => turns],
  ])("keeps stages side by side within its %s", async (name, limit, usedBy) => {
    const turns = Array.from({ length: 200 }, (_, turn) => call("remember", { kind: "fact", text: `Turn ${turn}.` }));
    const spender = () => ({ contract: contract([], { agent: { model: belay.model(turns) } }) });
    const view = await run({ a: spender(), b: spender(), c: spender() }, { budget: { [name]: limit } });
    expect(view).toMatchObject({ verdict: "stopped", stopReason: name });
    const own = await Promise.all(view.stages.map(({ runId }) => receiptOf(runId)));
    expect(Math.min(...own.map(usedBy)), JSON.stringify(own.map(({ stop }) => stop))).toBeGreaterThan(0);
    expect(usedBy(view.receipt)).toBeCloseTo(
      own.reduce((sum, receipt) => sum + usedBy(receipt), 0),
      9,
    );
    expect(usedBy(view.receipt)).toBeLessThanOrEqual(limit);
  });

  it("refuses a secret's value in the saved contract of a stage that has no agent", async () => {
    const value = "a-value-that-became-secret";
    const acceptance = [{ name: "live", run: `test -n ${value}` }];
    await belay.api.contracts.save.mutate({ contract: stringify({ name: "live", objective: "Live.", acceptance }) });
    await belay.api.secrets.set.mutate({ name: "LATE", value });
    await expect(start({ live: { contract: "live", checks_only: true } })).rejects.toThrow("the secret LATE");
  });

  it("gives a stage only the minutes that are left", async () => {
    const view = await run({ slow: { contract: contract([shell("sleep 600")]) } }, { budget: { minutes: 0.03 } });
    expect(view).toMatchObject({ verdict: "stopped", stopReason: "minutes" });
  });

  it("shows its stages' approvals, and passes a pause, a resume and a cancel on to them", async () => {
    const held = { contract: contract([shell("echo held")], { approval_required: [{ command: "echo held" }] }) };
    const flow = await start({ held, gate: { gate: "Go?" }, later: { ...adds("a"), needs: "held" } });
    const { runId } = flow;
    const view = await flow.reaches(({ status, pendingApprovals }) => status === "waiting" && pendingApprovals[1]);
    expect(view.pendingApprovals.map(({ tool }) => tool)).toEqual(["gate", "run_command"]);
    await belay.api.runs.pause.mutate({ runId });
    await flow.reaches(({ status, children }) => status === "paused" && children[0].status === "paused");
    await belay.api.runs.resume.mutate({ runId });
    await flow.reaches(({ status }) => status === "waiting");
    await belay.api.runs.cancel.mutate({ runId });
    const ended = await flow.finished();
    expect([ended.stopReason, ...standings(ended)]).toEqual([
      "cancelled",
      "held: failed",
      "gate: failed",
      "later: blocked",
    ]);
    expect((await receiptOf(runOf(ended, "held"))).stop.reason).toBe("cancelled");
  });

  it("sends work back from a denied gate, keeps its author from approving, and ends when nobody answers", async () => {
    const gate = { ask: "Good?", not_author: true };
    const flow = await start({ draft: adds("a"), ok: { gate, needs: "draft", loop: { to: "draft", max: 1 } } });
    const [{ id }] = (await flow.settled()).pendingApprovals;
    await expect(belay.api.approvals.decide.mutate({ id, decision: "approve" })).rejects.toThrow("approve this gate");
    await belay.api.approvals.decide.mutate({ id, decision: "deny", reason: "Too short." });
    const again = await flow.reaches(({ pendingApprovals: [next] }) => next && next.id !== id);
    expect(await briefOf(runOf(again, "draft"))).toContain("Too short.");

    const late = await (await start({ ok: { gate: { ask: "Good?", expires: "200ms" } } })).finished();
    expect(late.receipt).toMatchObject({ verdict: "stopped", stop: { detail: expect.stringContaining("in time") } });
  });

  it("is not changed by edits after its start, and takes a saved contract by name", async () => {
    const folder = join(belay.site.folder, "pinned");
    const second = { ...contract([], { agent: { model: "replay/turns.yaml" } }), name: "second" };
    writeFiles(folder, { "second.yaml": stringify(second), "turns.yaml": stringify([writes({ a: "a" })]) });
    await belay.api.contracts.save.mutate({ contract: stringify({ ...contract([writes({ b: "b" })]), name: "kept" }) });
    const flow = await start({
      wait: { gate: "Go?" },
      second: { contract: join(folder, "second.yaml"), needs: "wait" },
      third: { contract: "kept", needs: "second", wait: "50ms" },
    });
    const [{ id }] = (await flow.settled()).pendingApprovals;
    writeFiles(folder, { "second.yaml": "broken: [", "turns.yaml": "[]" });
    writeFileSync(join(flow.source, "README.md"), "");
    git(flow.source, "commit", "--all", "--message=Empty it");
    await belay.api.approvals.decide.mutate({ id, decision: "approve" });
    const { receipt } = await flow.finished();
    expect([receipt.verdict, ...changed(receipt)]).toEqual(["verified", "a", "b"]);
    await expect(start({ a: { contract: "unheard-of" } })).rejects.toThrow(/workflow:\d+:\d+ .*no contract named/);
  });

  it("answers every question that can be asked of a run, or refuses it clearly", async () => {
    const flow = await start({ a: adds("a"), ok: { gate: "Go?", needs: "a" } });
    const [{ id }] = (await flow.settled()).pendingApprovals;
    expect(await belay.api.approvals.get.query({ id })).toMatchObject({ kind: "gate" });
    await belay.api.approvals.decide.mutate({ id, decision: "approve" });
    const view = await flow.finished();
    const queries = Object.entries(appRouter._def.procedures).filter(
      ([, { _def }]) => _def.type === "query" && _def.inputs[0]?.shape?.runId,
    );
    expect(queries.length).toBeGreaterThan(10);
    for (const runId of [flow.runId, runOf(view, "a")]) {
      for (const [path] of queries) {
        const asked = path.split(".").reduce((api, key) => api[key], belay.api);
        const failure = await asked.query({ runId }).then(
          () => undefined,
          (error) => error,
        );
        expect(failure?.data.code, `${path}: ${failure?.message}`).not.toBe("INTERNAL_SERVER_ERROR");
      }
    }
    await expect(belay.api.effects.rollback.mutate({ runId: flow.runId })).rejects.toThrow("Roll back the run of each");
    await expect(
      belay.api.runs.requestChanges.mutate({ runId: flow.runId, comments: [{ text: "x" }] }),
    ).rejects.toThrow("Reject it");
  });

  it("runs from the command line, alone and against a server that cannot read its files", async () => {
    const site = newSite();
    try {
      await site.withReadyDatabase();
      const turns = (file) => stringify([writes({ [file]: file })]);
      const own = (name, more = {}) =>
        stringify({
          ...contract([]),
          workspace: { source: ".." },
          agent: { model: `replay/${name}-turns.yaml` },
          ...more,
        });
      const unseen = { name: "unseen", run: "sh h/t.sh", hidden: { h: "./private" } };
      const repository = site.repository({
        "README.md": "Hello\n",
        "flow/work.yaml":
          "workflow: w\nstages:\n  fix: { contract: fix.yaml }\n  ok: { gate: Go?, needs: fix }\n  doc: { contract: doc.yaml, needs: ok }\n",
        "flow/fix.yaml": own("fix", { acceptance: [{ run: "test ! -e flow/private" }] }),
        "flow/doc.yaml": own("doc", { acceptance: [unseen] }),
        "flow/private/t.sh": "test -e a && test -e b",
        "flow/fix-turns.yaml": turns("a"),
        "flow/doc-turns.yaml": turns("b"),
      });
      const file = join(repository, "flow/work.yaml");
      const through = async (env) => {
        const cli = (...args) => site.start(args, env).ended;
        const first = await cli("run", file, "--json");
        expect([first.code, first.json.stages[0].verdict], first.stderr).toEqual([3, "verified"]);
        expect((await cli("approve", first.json.pendingApprovals[0].id)).code).toBe(0);
        const { code, json } = await cli("resume", first.json.runId, "--json");
        expect([code, ...changed(json.receipt)]).toEqual([0, "a", "b"]);
        return json;
      };
      expect((await site.belay("check", file)).stdout).toContain("the stage doc");
      const { runId } = await through({});
      const bundle = join(site.folder, "work.bundle");
      expect((await site.belay("bundle", runId, "--output", bundle)).code).toBe(0);
      writeFileSync(join(site.folder, "key.pem"), (await site.belay("key")).stdout);
      const verified = await site.belay("verify", bundle, "--key", join(site.folder, "key.pem"));
      expect(verified.code, verified.stdout + verified.stderr).toBe(0);

      const token = (await belay.site.belay("token", "create", "tests")).stdout.trim();
      const { server, url, close } = await listen("127.0.0.1", 0);
      onTestFinished(close);
      const { journal } = belay;
      const doors = { signIn: await openSignIn(journal.database, url), publicUrl: url, operatorToken: "unused" };
      server
        .off("request", answerStarting)
        .on("request", requestHandler({ settings: belay.settings, journal, ...doors }));
      expect((await through({ BELAY_URL: url, BELAY_TOKEN: token })).receipt.base.uploaded).toBe(true);

      writeFileSync(file, readFileSync(file, "utf8").replace("doc.yaml", "gone.yaml"));
      expect(await site.belay("run", file)).toMatchObject({
        code: 2,
        stderr: expect.stringMatching(/work.yaml:5:20 .*no such file/),
      });
    } finally {
      await site.remove();
    }
  });
});
