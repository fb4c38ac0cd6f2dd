import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { useEngine } from "./support/scenarios";
import { call, finish } from "./support/scripts";
import { until } from "./support/site";

const belay = useEngine();
const note = (text) => call("remember", { kind: "fact", text });
const sql = (text, ...values) => belay.journal.database.pool.query(text, values);
const get = (runId) => belay.api.runs.get.query({ runId });
const finished = (runId) => until(async () => (await get(runId)).receipt, "the run to finish");
const spending = (project) => belay.api.projects.get.query({ project });
const limit = (project, limits) => belay.api.projects.setLimits.mutate({ project, ...limits });
const newProject = async (name) => (await belay.api.projects.create.mutate({ name })).name;
const start = (script, fields = {}, project?) => belay.start(script, { acceptance: [], ...fields }, undefined, project);
/** Output at $15 a million tokens. */
const costing = (usd, turn) => ({ ...turn, usage: { inputTokens: 1, outputTokens: Math.round(usd / 15e-6) } });

describe("usd", () => {
  it("gives seven cents several turns, and is not overshot by replies as dear as they can be", async () => {
    const dearest = (turn) => (request) => {
      const inputTokens = Math.ceil(request.text.length / 3);
      const outputTokens = turn < 2 ? 50 : request.body.max_tokens;
      return [{ ...note(`${turn}`), usage: { inputTokens, cacheWriteTokens: inputTokens, outputTokens } }];
    };
    const run = await start([...[0, 1, 2].map(dearest), finish], { budget: { usd: 0.07 } });
    const { stop, cost } = await finished(run.runId);
    expect(stop.reason).toBe("usd");
    expect(run.requests()).toHaveLength(3);
    expect(cost.usd).toBeGreaterThan(0.065);
    expect(cost.usd).toBeLessThanOrEqual(0.07);

    await belay.api.runs.raise.mutate({ runId: run.runId, usd: 1 });
    await until(async () => (await get(run.runId)).receipt?.stop === null, "the raised run to finish");
  });

  it("charges nothing for a refusal, and shows a broken stream and a cancelled one as possibly spent", async () => {
    const project = await newProject("lost");
    const refusal = { status: 429, headers: { "retry-after": "0" } };
    const run = await start(
      [{ text: "Half", fault: "reset" }, refusal, { text: "Half", fault: "silence" }],
      {},
      project,
    );
    await until(() => run.requests().length === 3);
    await belay.api.runs.cancel.mutate({ runId: run.runId });
    const { cost } = await finished(run.runId);
    const [broken, , cancelled] = await run.events("spend.reserved");
    expect(cost).toMatchObject({ usd: 0, possibleUsd: expect.closeTo(broken.usd + cancelled.usd, 9) });
    expect((await spending(project)).todayUsd).toBeCloseTo(cost.possibleUsd, 9);
  });

  it("says before a run that a price is unknown, and refuses the run under a cap", async () => {
    const contract = stringify({ objective: "Go.", agent: { model: "anthropic/unheard-of" }, budget: { usd: 1 } });
    const { warnings } = await belay.api.contracts.check.mutate({ contract });
    expect(warnings.at(-1)).toMatchObject({ line: 3, message: expect.stringContaining("usd budget is not enforced") });
    for (const verb of ["check", "run"]) {
      const { stderr } = await belay.site.belay(verb, belay.site.contract(contract));
      expect(stderr.match(/(warning: )?The price of anthropic\/unheard-of/g)).toEqual([
        expect.stringMatching(/^warning/),
      ]);
    }

    const project = await newProject("strict");
    await limit(project, { monthlyUsd: 10 });
    expect((await belay.api.contracts.check.mutate({ contract, project })).unpriced[0].message).toContain("cap");
    await expect(belay.api.runs.start.mutate({ contract, project })).rejects.toThrow("under the project's cap");
  });
});

describe("a cap", () => {
  it("counts what was spent before it was set, holds no worker, and lets go when it is raised", async () => {
    const project = await newProject("noon");
    const run = await start([costing(0.3, call("ask_human", { question: "Go on?" })), finish], {}, project);
    const [question] = (await run.settled()).pendingApprovals;
    await limit(project, { dailyUsd: 0.305 });
    await belay.api.approvals.decide.mutate({ id: question.id, decision: "approve", reason: "Yes." });
    expect(await run.settled()).toMatchObject({ status: "waiting", cap: { period: "daily", usd: 0.305 } });
    await until(async () => (await spending(project)).capped === 1);
    expect(await spending(project)).toMatchObject({ running: 0, queued: 0, todayUsd: expect.closeTo(0.3, 4) });

    const resumed = await belay.site.belay("resume", run.runId);
    expect(resumed).toMatchObject({ code: 3, stderr: expect.stringContaining("belay project limits noon --daily") });
    expect(run.requests()).toHaveLength(1);
    await limit(project, { dailyUsd: 1 });
    expect((await finished(run.runId)).stop).toBeNull();
  });

  it("holds the judge too, and lets go when the period turns", async () => {
    const project = await newProject("judged");
    await limit(project, { dailyUsd: 0.1, monthlyUsd: 0.1 });
    const rule = call("rule", { sentence: 1, decision: "undecided", reason: "Unclear." });
    const run = await start([costing(0.099, finish), rule], { acceptance: ["It reads well."], judge: true }, project);
    const { cap } = await run.settled();
    expect(cap).toMatchObject({ period: "monthly", until: expect.stringMatching(/-01T00:00:00.000Z$/) });
    await until(async () => (await spending(project)).capped === 1);
    expect(await run.events("sentence.ruled")).toEqual([]);

    await sql("UPDATE spend_days SET day = day - 31 WHERE project_id = $1", (await spending(project)).id);
    await sql("UPDATE runs SET due_at = now() WHERE id = $1", run.runId);
    await finished(run.runId);
    expect(await run.events("sentence.ruled")).toMatchObject([{ ruling: { reason: "Unclear." } }]);
    expect((await spending(project)).monthUsd).toBeCloseTo(0.0006, 6);
  });
});

describe("a project", () => {
  it("runs no more at once than its limit, and fills a freed slot", async () => {
    const project = await newProject("narrow");
    await limit(project, { concurrency: 1 });
    const first = await start([{ fault: "silence" }], {}, project);
    await until(() => first.requests().length === 1);
    const second = await start([finish], {}, project);
    await finished((await start([finish])).runId);
    expect(await spending(project)).toMatchObject({ running: 1, queued: 1 });
    await belay.api.runs.cancel.mutate({ runId: first.runId });
    expect((await finished(second.runId)).stop).toBeNull();
  });

  it("keeps its secrets and policy to itself, by name in any case or by id", async () => {
    const { id } = await belay.api.projects.create.mutate({ name: "Own" });
    await belay.api.secrets.set.mutate({ project: "own", name: "KEY", value: "a-long-enough-value" });
    await belay.api.policies.save.mutate({ project: id, text: "rules: []", basedOn: 0 });
    expect((await belay.api.secrets.list.query({ project: id })).items).toHaveLength(1);
    expect((await belay.api.secrets.list.query()).items).toEqual([]);
    expect((await belay.api.policies.get.query({ project: "OWN" })).version).toBe(1);
    expect((await belay.api.policies.get.query()).version).toBe(0);
  });

  it("refuses a taken name, a bad limit and another organisation's project", async () => {
    await sql("INSERT INTO organisations (id, name) VALUES ('org_other', 'Other')");
    await sql("INSERT INTO projects (id, organisation_id, name) VALUES ('prj_other', 'org_other', 'theirs')");
    await expect(newProject("DEFAULT")).rejects.toThrow("already a project");
    await expect(newProject("a'b")).rejects.toThrow("up to 60 letters");
    await expect(limit(undefined, { dailyUsd: 0 })).rejects.toThrow("above 0");
    await expect(limit("prj_other", { concurrency: 1 })).rejects.toThrow("There is no project");
  });

  it("has its limits set and removed on the command line", async () => {
    await limit(await newProject("typed"), { monthlyUsd: 9, concurrency: 2 });
    const { json } = await belay.site.belay(
      "project",
      "limits",
      "typed",
      "--daily",
      "$2,50",
      "--monthly",
      "none",
      "--json",
    );
    expect(json).toMatchObject({ dailyUsd: 2.5, monthlyUsd: null, concurrency: 2 });
  });
});
