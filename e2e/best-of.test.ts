import { describe, expect, it, onTestFinished } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { useEngine } from "./support/scenarios";
import { CALCULATOR, calculatorContract, call, finish, fix, shell, together, write, wrongFix } from "./support/scripts";
import { git, newSite, until } from "./support/site";

const belay = useEngine();
const ADDS = { name: "adds", run: `node -e 'process.exit(require("./src/add.js").add(2, 3) - 5)'` };
const GATED = { approval_required: [{ command: "echo held" }] };
const bestOf = (candidates, fields = {}) =>
  belay.run([], { agent: undefined, best_of: candidates, acceptance: [ADDS], budget: { attempts: 1 }, ...fields });
const replayed = (name, ...turns) => ({ name, model: belay.site.replay(turns) });
const ranked = ({ candidates }) =>
  candidates.toSorted((a, b) => a.rank - b.rank).map(({ name, verdict }) => `${name} ${verdict}`);

it("picks by evidence, then by cost, never takes an unknown price for free, and delivers the winner", async () => {
  const signed = (name) => [together(fix, write("by.txt", name)), finish];
  const run = await bestOf([
    { name: "unpriced", model: belay.model(signed("unpriced"), "unheard-of") },
    { name: "free", command: "echo 'exports.add = () => 0;' > src/add.js" },
    { name: "dear", model: belay.model(signed("dear"), "claude-opus-4-1") },
    { name: "cheap", model: belay.model(signed("cheap"), "claude-haiku-4-5") },
  ]);
  expect(ranked(run)).toEqual(["cheap verified", "dear verified", "unpriced verified", "free failed"]);
  expect(run.receipt).toMatchObject({
    verdict: "verified",
    verified: [{ name: "adds" }],
    model: { id: expect.stringContaining("haiku") },
    bestOf: { reason: expect.stringMatching(/equals that of dear, and it cost less/) },
    turns: run.candidates.reduce((sum, { turns }) => sum + turns, 0),
    cost: { usd: null },
  });

  await belay.api.runs.accept.mutate({ runId: run.runId });
  expect(git(run.source, "show", `belay/${run.runId}:by.txt`)).toBe("cheap");
  expect(await belay.api.metrics.summary.query()).toMatchObject({ runs: 1 });
});

describe.runIf(FULL)("best of N", () => {
  it("splits usd, so that the candidates together stay within it", async () => {
    const spender = () =>
      belay.model(Array.from({ length: 200 }, (_, turn) => call("remember", { kind: "fact", text: `Turn ${turn}.` })));
    const run = await bestOf([spender(), spender()], { budget: { usd: 0.06 } });
    expect(run).toMatchObject({ verdict: "stopped", stopReason: "usd" });
    expect(run.receipt.stop.detail).toContain('"usd: 0.03"');
    expect(run.receipt.cost.usd).toBeCloseTo(run.candidates[0].cost.usd + run.candidates[1].cost.usd, 9);
    expect(run.receipt.cost.usd).toBeLessThanOrEqual(0.06);
    await expect(belay.api.runs.raise.mutate({ runId: run.runId, usd: 1 })).rejects.toThrow("began with");
  });

  it("waits for a candidate's approval, and a cancel keeps the best of those that have finished", async () => {
    const run = await bestOf([replayed("held", shell("echo held")), replayed("done", fix, finish)], GATED);
    expect(run).toMatchObject({ status: "waiting", pendingApprovals: [{ tool: "run_command" }] });
    await belay.api.runs.message.mutate({ runId: run.runId, message: "Too late for one." });
    await belay.api.runs.cancel.mutate({ runId: run.runId });
    const view = await until(() => run.settled().then((each) => each.receipt && each));
    expect(ranked(view)).toEqual(["done verified", "held stopped"]);
    expect(view.receipt).toMatchObject({ verdict: "verified", stop: null, messages: [{ read: false }] });
  });

  it("has all the winner's risks and messages on its receipt", async () => {
    const tools = [{ name: "gone", mcp: { command: "exit 1" } }];
    const run = await bestOf([replayed("held", shell("echo held"), fix, finish), replayed("idle", finish)], {
      ...GATED,
      tools,
    });
    const { runId } = run.candidates[0];
    await belay.api.runs.message.mutate({ runId, message: "Use plus." });
    await belay.api.approvals.decide.mutate({ id: run.pendingApprovals[0].id, decision: "approve" });
    const { receipt } = await until(() => run.settled().then((each) => each.receipt && each));
    const { risks } = await belay.api.receipts.get.query({ runId });
    expect(JSON.stringify(risks)).toContain("The tools of gone were not available");
    expect(receipt).toMatchObject({
      risks: expect.arrayContaining(risks),
      messages: [{ text: "Use plus.", read: true }],
    });
  });

  it("takes a ruling on the winner's evidence, and can be forked from its result", async () => {
    const delegates = { calls: [{ tool: "delegate", args: { task: "Fix." }, child: [fix, finish] }] };
    const acceptance = [ADDS, "It reads well."];
    const { runId, verdict } = await bestOf(
      [replayed("wrong", wrongFix, finish), replayed("right", delegates, finish)],
      { acceptance },
    );
    expect(verdict).toBe("unverified");
    await belay.api.rulings.rule.mutate({ runId, sentence: "It reads well.", decision: "holds", reason: "It does." });
    expect((await belay.api.runs.get.query({ runId })).verdict).toBe("verified");

    const fork = await belay.api.runs.fork.mutate({ runId });
    const view = await until(() => belay.api.runs.get.query(fork).then((each) => each.receipt && each));
    expect(view.receipt.bestOf.reason).toContain("It ended unverified");
  });

  it("works alone at the command line through crashes, with the winner's exit code", async () => {
    const site = newSite();
    onTestFinished(site.remove);
    const contract = (...fixes) =>
      site.contract(
        calculatorContract(site.repository(CALCULATOR), {
          agent: undefined,
          best_of: fixes.map((turn) => site.replay([turn, finish])),
          budget: { attempts: 1 },
        }),
      );
    await site.start(["run", contract(wrongFix, fix)], { BELAY_CRASH_AT: "child.after_create:2" }).ended;
    const [{ id }] = (await site.belay("runs", "--json")).json;
    for (const point of ["child.before_report:2", "child.before_choice"])
      expect((await site.start(["resume", id], { BELAY_CRASH_AT: point }).ended).code).not.toBe(0);
    const { code, json } = await site.belay("resume", id, "--json");
    expect([code, json.candidates]).toMatchObject([
      0,
      [
        { verdict: "failed", rank: 2 },
        { verdict: "verified", rank: 1 },
      ],
    ]);

    await site.belay("bundle", id, "--output", "run.belay");
    const key = site.contract((await site.belay("key")).stdout);
    expect(await site.belay("verify", "run.belay", "--key", key, "--rerun")).toMatchObject({ code: 0 });
    expect(await site.belay("run", contract(wrongFix, wrongFix))).toMatchObject({
      code: 1,
      stdout: expect.stringContaining("## CANDIDATES"),
    });
  });
});
