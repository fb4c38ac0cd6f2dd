import { describe, expect, it, onTestFinished } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { startBilling } from "./support/billing";
import { useEngine } from "./support/scenarios";
import {
  CALCULATOR,
  calculatorContract,
  call,
  finish,
  fix,
  HAS_SOURCE,
  shell,
  TESTS,
  together,
  write,
} from "./support/scripts";
import { newSite, until } from "./support/site";

const belay = useEngine({ BELAY_ALLOW_HOSTS: "127.0.0.1" });
/** For a replay file, in which each subagent has turns of its own. */
const handOver = (args, ...child) => ({ calls: [{ tool: "delegate", args, child }] });
const replayed = (turns, fields = {}) => ({
  agent: { model: belay.site.replay(turns) },
  acceptance: [HAS_SOURCE],
  ...fields,
});
const GATED = { approval_required: [{ command: "echo held" }] };
const childrenOf = async ({ runId }) => (await belay.api.runs.children.query({ runId })).items;
const eventsOf = async (runId, type) =>
  (await belay.api.runs.journal.query({ runId })).events.filter((event) => event.type === type);
const approve = ({ id }) => belay.api.approvals.decide.mutate({ id, decision: "approve" });
const delegate = (task) => call("delegate", { task });
const handBack = (summary) => call("finish", { summary });

it("puts a subagent's gated call in the same inbox, and resumes it in the same place", async () => {
  const script = [
    together(delegate("Fix add, then push."), shell("echo parent")),
    together(fix, shell("git push 2>/dev/null; echo pushed")),
    handBack("Fixed and pushed."),
    finish,
  ];
  const held = await belay.run(script, { approval_required: [{ command: "git push" }] });
  const { items } = await belay.api.approvals.list.query({ runId: held.runId });
  expect(items).toMatchObject([{ tool: "run_command", rule: "approval_required: command git push" }]);

  await belay.api.approvals.decide.mutate({ id: items[0].id, decision: "approve" });
  expect((await held.settled()).verdict).toBe("verified");
  const [, , subagent, parent] = held.requests();
  expect(subagent.toolResults).toEqual([expect.anything(), expect.stringContaining("pushed")]);
  expect(parent.toolResults).toEqual([
    "Fixed and pushed.\n[Belay] It changed 1 file in your workspace.",
    expect.stringContaining("parent"),
  ]);
  expect((await held.events("agent.claimed")).length).toBe(1);

  const { receipt } = await held.settled();
  const [child] = receipt.children;
  const replies = [...(await held.events("model.replied")), ...(await eventsOf(child.runId, "model.replied"))];
  const usd = replies.reduce((sum, { reply }) => sum + reply.usage.usd, 0);
  expect(receipt).toMatchObject({
    turns: 4,
    approvals: [{ decision: "approved" }],
    cost: { usd: expect.closeTo(usd, 9) },
  });
  expect(child).toMatchObject({ turns: 2, changed: 1 });
  expect(await belay.api.metrics.summary.query()).toMatchObject({ runs: 1 });
  expect((await belay.api.projects.get.query({})).todayUsd).toBeCloseTo(usd, 6);
  expect((await belay.api.runs.list.query({})).items).toMatchObject([{ runId: held.runId }]);
  await expect(belay.api.runs.accept.mutate({ runId: child.runId })).rejects.toThrow(`Do that with ${held.runId}`);
});

it("gives a subagent no more tools than its parent, and no subagent of its own", async () => {
  const script = [delegate("Look."), together(shell("ls"), delegate("Go deeper.")), handBack("Nothing."), fix, finish];
  const result = await belay.run(script, {
    built_in_tools: ["delegate", "write_file"],
    policy: [{ path: ".env", then: "deny" }],
  });
  expect(JSON.stringify(result.requests()[1])).toContain("deny changes to .env");
  expect(result.requests()[2].toolResults).toEqual([
    expect.stringContaining('no tool "run_command"'),
    expect.stringContaining('no tool "delegate"'),
  ]);
  expect(result.verdict).toBe("verified");
});

it("runs read-only subagents side by side and throws their files away, while those that write take turns", async () => {
  const held = shell("echo held; echo x > scratch.txt");
  const looks = (task) => handOver({ task, read_only: true }, together(fix, held), handBack(`Saw ${task}`));
  const writes = (task) => handOver({ task }, together(shell("echo held; ls"), write(task, "")), handBack(task));
  const run = await belay.run(
    [],
    replayed([together(looks("a"), looks("b"), writes("c.txt"), writes("d.txt")), finish], GATED),
  );

  const atOnce = [];
  for (let view = run; view.status === "waiting"; view = await run.settled()) {
    atOnce.push(view.pendingApprovals.length);
    for (const approval of view.pendingApprovals) await approve(approval);
  }
  expect(atOnce).toEqual([2, 1, 1]);
  const { receipt } = await run.settled();
  expect(receipt.changed.map(({ path }) => path)).toEqual(["c.txt", "d.txt"]);
  expect((await run.results()).map(({ output }) => output).slice(0, 4)).toEqual(["Saw a", "Saw b", "c.txt", "d.txt"]);
  const [first, , , last] = receipt.children;
  expect((await eventsOf(first.runId, "call.finished"))[0].output).toContain('no tool "write_file"');
  expect((await eventsOf(last.runId, "call.finished"))[0].output).toContain("c.txt");
});

describe.runIf(FULL)("a subagent", () => {
  it("stops at its share of the budget, and its parent goes on", async () => {
    const busy = ["ls", "pwd", "id"].map((command) => shell(command));
    const tooMuch = handOver({ task: "More.", tools: ["fetch_url", "nonesuch"] });
    const run = await belay.run(
      [],
      replayed([handOver({ task: "Dig.", share: 0.25 }, ...busy), tooMuch, finish], { budget: { turns: 9 } }),
    );
    const [stopped, refused] = await run.results();
    expect(stopped.output).toContain('The subagent\'s budget "turns: 2" is used up.');
    expect(refused.output).toContain("A subagent cannot have nonesuch");
    expect(run.receipt).toMatchObject({ verdict: "verified", turns: 5 });
  });

  it("plays on in its parent's replay file, with as many turns as it had before child runs", async () => {
    const turns = [delegate("Fix."), shell("ls"), shell("pwd"), fix, handBack("Fixed."), finish];
    const run = await belay.run([], replayed(turns, { budget: { turns: turns.length } }));
    expect(await run.results()).toMatchObject([{ output: "Fixed." }, { tool: "finish" }]);
    expect(run.verdict).toBe("verified");
  });

  it("is held to its parent's scope and protected paths, whatever it uses", async () => {
    const turns = [
      together(write("test/add.test.js", ""), write("README.md", ""), shell("echo > test/add.test.js")),
      handBack(""),
    ];
    const fields = { scope: ["src/**", "test/**"], constraints: [{ protect: "test/**" }], budget: { attempts: 1 } };
    const run = await belay.run([], replayed([handOver({ task: "Try." }, ...turns), finish], fields));
    const results = await eventsOf(run.receipt.children[0].runId, "call.finished");
    expect(results.slice(0, 2).map(({ status }) => status)).toEqual(["refused", "refused"]);
    expect(run.verdict === "verified" && run.receipt.changed.length > 0).toBe(false);
  });

  it("is paused, resumed and cancelled with its parent", async () => {
    const run = await belay.run([], replayed([handOver({ task: "Wait." }, together(fix, shell("echo held")))], GATED));
    const { runId } = run;
    const reaches = (status) =>
      until(async () => (await belay.api.runs.get.query({ runId })).status === status, status);
    expect((await belay.api.runs.list.query({ status: "waiting" })).items).toMatchObject([{ runId }]);
    await belay.api.runs.pause.mutate({ runId });
    await reaches("paused");
    expect(await childrenOf(run)).toMatchObject([{ status: "paused" }]);
    await belay.api.runs.resume.mutate({ runId });
    await reaches("waiting");
    await belay.api.runs.cancel.mutate({ runId });
    await reaches("finished");
    expect((await run.settled()).receipt).toMatchObject({
      stop: { reason: "cancelled" },
      changed: [{ path: "src/add.js" }],
      children: [{ stop: { reason: "cancelled" } }],
      approvals: [{ decision: "withdrawn" }],
    });
  });

  it("can be cancelled alone, which its parent is told", async () => {
    const run = await belay.run([], replayed([handOver({ task: "Wait." }, shell("echo held")), finish], GATED));
    await belay.api.runs.cancel.mutate({ runId: run.children[0].runId });
    await until(async () => (await run.settled()).verdict === "verified");
    expect((await run.results())[0].output).toContain("The subagent did not finish.");
  });

  it("leaves its effects to its parent, which can roll them back", async () => {
    const billing = await startBilling();
    onTestFinished(billing.close);
    const tools = [billing.sendInvoice({ undo: billing.undo }), billing.voidInvoice];
    const bill = call("send_invoice", { ref: "by-child" });
    const looks = handOver({ task: "Look.", read_only: true }, bill, handBack(""));
    const run = await belay.run(
      [],
      replayed([looks, handOver({ task: "Bill." }, bill, handBack("")), finish], { tools }),
    );
    await approve(run.pendingApprovals[0]);
    expect((await run.settled()).receipt.effects).toMatchObject([{ tool: "send_invoice", state: "verified" }]);
    expect(billing.invoicesFor("by-child")).toHaveLength(1);
    const { runId } = await belay.api.effects.rollback.mutate({ runId: run.runId });
    await approve(await until(async () => (await belay.api.approvals.list.query({ runId })).items[0]));
    await until(() => billing.voided.includes("by-child"));
  });

  it("works under its parent's approved plan, and makes the fix once its parent has seen red", async () => {
    const plan = call("update_plan", { steps: [{ id: "1", text: "Fix add." }] });
    const test = write("test/more.test.js", CALCULATOR["test/add.test.js"].replace("adds", "adds again"));
    const works = handOver({ task: "Fix." }, fix, handBack(""));
    const fields = { acceptance: [{ ...TESTS, test_first: true }], approval_required: [{ plan: true }] };
    const run = await belay.run([], replayed([plan, test, call("confirm_red", {}), works, finish], fields));
    await approve(run.pendingApprovals[0]);
    const { receipt } = await run.settled();
    const results = await eventsOf(receipt.children[0].runId, "call.finished");
    expect(results.filter(({ status }) => status !== "ok")).toEqual([]);
    expect([receipt.verdict, receipt.notVerified]).toEqual(["verified", []]);
  });

  it("keeps its files for as long as its parent does", async () => {
    const run = await belay.run([], replayed([handOver({ task: "Fix." }, fix, handBack("")), finish]));
    const diff = () => belay.api.runs.diff.query({ runId: run.receipt.children[0].runId });
    expect((await diff()).patch).toContain("a + b");
    await until(async () => {
      await belay.api.storage.prune.mutate({ olderThan: "1s" });
      return belay.api.runs.diff.query({ runId: run.runId }).then(
        () => false,
        () => true,
      );
    });
    await expect(diff()).rejects.toThrow(/retention|pruned|no longer/i);
  });

  it("is resumed after each crash of a command that works alone, and is part of its parent's bundle", async () => {
    const site = newSite();
    onTestFinished(site.remove);
    const model = site.replay([
      handOver({ task: "Fix." }, together(fix, shell("echo once >> log")), handBack("Fixed.")),
      finish,
    ]);
    const file = site.contract(calculatorContract(site.repository(CALCULATOR), { agent: { model } }));
    expect((await site.start(["run", file], { BELAY_CRASH_AT: "child.after_intent" }).ended).code).not.toBe(0);
    const [{ id }] = (await site.belay("runs", "--json")).json;
    for (const point of ["child.after_create", "child.before_report"])
      expect((await site.start(["resume", id], { BELAY_CRASH_AT: point }).ended).code).not.toBe(0);
    const { code, stdout } = await site.belay("resume", id);
    expect([code, stdout]).toEqual([0, expect.stringMatching(/## SUBAGENTS[^#]+handed back, 2 files changed/)]);
    expect((await site.belay("diff", id)).stdout.match(/once/g)).toHaveLength(1);

    await site.belay("bundle", id, "--output", "run.belay");
    const key = site.contract((await site.belay("key")).stdout);
    expect(await site.belay("verify", "run.belay", "--key", key)).toMatchObject({ code: 0 });
  });
});
