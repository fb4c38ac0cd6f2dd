import { parse } from "csv-parse/sync";
import { beforeAll, describe, expect, it } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { metricsBackFill } from "@/server/metrics/testing/back-fill";
import { useEngine } from "./support/scenarios";
import { CALCULATOR, call, finish, fix, HAS_SOURCE, shell, together, write, wrongFix } from "./support/scripts";
import { until } from "./support/site";

// A scripted reply uses 100 tokens in and 20 out. At $3 and $15 a million that is $0.0006, and at Haiku's $1 and $5, $0.0002.
const [SONNET, HAIKU] = [0.0006, 0.0002];
const FORMULA = '=HYPERLINK("x");@SUM(1)';
const ADDS = { name: "adds", run: "grep -q 'a + b' src/add.js" };
const ROUNDING = { name: "rounding", scope: ["src/**"], acceptance: [ADDS] };
const ASKS = { approval_required: [{ command: "echo" }] };
const missing = call("read_file", { path: "nowhere.txt" });

const belay = useEngine();
const runs = {};
const report = (input = {}) => belay.api.metrics.report.query(input);
const valuesOf = ({ metrics }) =>
  Object.fromEntries(Object.entries(metrics).map(([id, { value, sample }]) => [id, [value, sample]]));
const near = (value) => expect.closeTo(value, 8);
const finished = (runId) =>
  until(async () => (await belay.api.runs.get.query({ runId })).status === "finished", "the run to finish");
const eventsOf = async (runId) => (await belay.api.runs.journal.query({ runId })).events;
const sum = (values) => values.reduce((total, value) => total + value, 0);

async function approved(script, fields) {
  const run = await belay.run(script, fields);
  await belay.api.approvals.decide.mutate({ id: run.pendingApprovals[0].id, decision: "approve" });
  await finished(run.runId);
  return run;
}

/*
 * run       replies        failed calls   claims         verdict   a person                review
 * clean     2              -              1              verified  -                       accepted, 2 min
 * stumbled  6              2, the same    2, 1 refuted   verified  -                       rejected, 1 min
 * gated     2              -              1              verified  1 approval              sent back, 3 min
 * followUp  1              -              1              verified  -                       accepted, not timed
 * hopeless  5              1              2, both alike  failed    -                       -
 * parent    2, 2 subagent  -              1              verified  -                       -
 * unpriced  2, no price    -              1              verified  -                       accepted, 30 s
 */
beforeAll(async () => {
  const { api } = belay;
  await api.projects.create.mutate({ name: "Side" });
  const unpriced = { name: FORMULA, acceptance: [HAS_SOURCE], agent: { model: belay.model([fix, finish], "unheard") } };
  const started = {
    clean: belay.run([fix, finish], ROUNDING),
    stumbled: belay.run([missing, missing, wrongFix, finish, fix, finish], ROUNDING),
    gated: approved([together(shell("echo"), fix), finish, finish], { ...ROUNDING, ...ASKS, name: "gated" }),
    hopeless: belay.run([missing, wrongFix, finish, write("src/add.js", "// No.\n"), finish], {
      ...ROUNDING,
      budget: { attempts: 2 },
    }),
    parent: belay.run([call("delegate", { task: "Fix add." }), fix, finish, finish], ROUNDING),
    unpriced: belay.start([], unpriced, CALCULATOR, "Side"),
  };
  for (const [name, run] of Object.entries(started)) runs[name] = await run;
  await finished(runs.unpriced.runId);
  // Read once before the reviews, so that each review has to replace what was counted.
  await report();

  await api.runs.accept.mutate({ runId: runs.clean.runId, activeMs: 120_000 });
  await api.runs.reject.mutate({ runId: runs.stumbled.runId, reason: "No.", activeMs: 60_000 });
  await api.runs.accept.mutate({ runId: runs.unpriced.runId, activeMs: 30_000 });
  const comments = [{ text: "Look again." }];
  const { followUp } = await api.runs.requestChanges.mutate({ runId: runs.gated.runId, comments, activeMs: 180_000 });
  runs.followUp = { runId: followUp };
  await finished(followUp);
  await api.runs.accept.mutate({ runId: followUp });
}, 300_000);

describe("on a fixed set of runs", () => {
  it("gives every metric the value that follows from the table above", async () => {
    const journals = await Promise.all(Object.values(runs).map(({ runId }) => eventsOf(runId)));
    const [child] = (await belay.api.runs.children.query({ runId: runs.parent.runId })).items;
    const events = [...journals.flat(), ...(await eventsOf(child.id))];
    const msOf = (type, of = (event) => event.durationMs) =>
      sum(events.filter((event) => event.type === type && event.tool !== "delegate").map((event) => of(event) ?? 0));
    const toVerified = journals.flatMap((journal) => {
      const end = journal.find(({ type, verdict }) => type === "run.finished" && verdict === "verified");
      return end ? Date.parse(end.at) - Date.parse(journal[0].at) : [];
    });
    const [answered] = (await belay.api.approvals.list.query({ status: "answered" })).items;
    const [model, tools] = [msOf("model.replied"), msOf("call.finished")];
    const checks = msOf("check.finished", ({ result }) => result.outcome?.durationMs);

    const { total, notes, backlog } = await report();
    expect(valuesOf(total)).toEqual({
      // clean, stumbled, gated, followUp and hopeless: 16 replies, and four reviews at the mean of 2, 1 and 3 minutes.
      accepted_per_dollar: [near(2 / (16 * SONNET + 4 * 2)), 5],
      accepted_per_review_minute: [near(2 / 6.5), 4],
      first_pass_acceptance: [2 / 4, 4],
      tool_recovery: [1 / 2, 2],
      repeated_failures: [near(2 / 6), 6],
      interventions: [near(2 / 6), 6],
      unsupported_claims: [near(3 / 9), 9],
      time_to_verified: [near(sum(toVerified) / 6), 6],
      approval_wait: [Date.parse(answered.answeredAt) - Date.parse(answered.requestedAt), 1],
      cost_by_component: [near((20 * SONNET) / 6), 6],
      time_by_component: [near((model + tools + checks) / 7), 7],
    });
    expect(total.metrics.cost_by_component.parts).toEqual({
      agent: near((18 * SONNET) / 6),
      subagents: near((2 * SONNET) / 6),
      summariser: 0,
      judge: 0,
      candidates: 0,
    });
    expect(total.metrics.time_by_component.parts).toMatchObject({ model: near(model / 7), tools: near(tools / 7) });
    expect(notes).toEqual({
      accepted_per_dollar: "1 of 4 reviews had no measured time.",
      accepted_per_review_minute: "1 of 5 reviews had no measured time.",
      cost_by_component: "1 of 7 runs had no known price.",
    });
    expect(backlog).toEqual({ waiting: 0, unreadable: 0 });
    expect(sum(total.series.map((point) => point.runs))).toBe(7);
  });

  it("keeps the summary's counts through finishes and reviews", async () => {
    expect(await belay.api.metrics.summary.query()).toEqual({
      runs: 7,
      unfinished: 0,
      verdicts: { verified: 6, unverified: 0, failed: 1, stopped: 0 },
      verifiedFirstAttempt: 5,
      unsupportedClaims: 3,
      accepted: 3,
      rejected: 1,
      changesRequested: 1,
      awaitingReview: 2,
      pendingApprovals: 0,
      unknownEffects: 0,
      rollbacks: 0,
      cost: { usd: near(20 * SONNET), unpricedRuns: 1 },
    });
  });

  it("splits by each dimension, and filters by any of them together", async () => {
    const sizes = async (input) => (await report(input)).groups.map(({ label, runs: count }) => `${label} ${count}`);
    expect(await sizes({ split: "project" })).toEqual(["Default 6", "Side 1"]);
    expect(await sizes({ split: "contract" })).toEqual(["rounding 4", "gated 2", `${FORMULA} 1`]);
    expect(await sizes({ split: "contract", project: "side" })).toEqual([`${FORMULA} 1`]);
    expect(await sizes({ split: "agent" })).toEqual(["built-in 7"]);
    expect(await sizes({ split: "harness" })).toEqual([expect.stringMatching(/^built-in-[\da-f]{12} 7$/)]);
    expect(await sizes({ split: "model", contract: "gated" })).toEqual([`${runs.gated.model} 2`]);

    const { groups, others } = await report({ split: "contract", groups: 1 });
    expect(valuesOf(groups[0])).toMatchObject({
      accepted_per_dollar: [near(1 / (13 * SONNET + 3)), 3],
      unsupported_claims: [3 / 6, 6],
      approval_wait: [null, 0],
    });
    expect(valuesOf(others)).toMatchObject({ interventions: [2 / 2, 2], first_pass_acceptance: [1 / 2, 2] });
    // From the daily sums, and from the runs' own rows.
    const byModel = await report({ model: runs.stumbled.model });
    expect(valuesOf(byModel.total).repeated_failures).toEqual([near(1 / 3), 3]);
    expect((await report({ model: runs.stumbled.model, contract: "rounding" })).total).toEqual(byModel.total);
    expect((await report({ from: "2020-01-01", to: "2020-01-31" })).total).toMatchObject({ runs: 0, series: [] });
  });

  it("shows a token that is held to one project only that project", async () => {
    const { id: projectId } = await belay.api.projects.get.query({ project: "Side" });
    const { metrics } = belay.as({ kind: "token", id: "side", name: "side" }, { projectId });
    expect((await metrics.report.query({ split: "project" })).groups).toMatchObject([{ label: "Side", runs: 1 }]);
    expect((await metrics.runs.query({ metric: "interventions" })).items).toHaveLength(1);
  });

  it("lists the runs behind a metric, a page at a time", async () => {
    const first = await belay.api.metrics.runs.query({ metric: "tool_recovery", limit: 1 });
    const second = await belay.api.metrics.runs.query({ metric: "tool_recovery", limit: 1, cursor: first.nextCursor });
    expect(Object.fromEntries([...first.items, ...second.items].map(({ id, reading }) => [id, reading.value]))).toEqual(
      {
        [runs.stumbled.runId]: 1,
        [runs.hopeless.runId]: 0,
      },
    );
    expect(second.nextCursor).toBeNull();
  });

  it("applies a new price of a minute to past reviews", async () => {
    await belay.api.metrics.setReviewPrice.mutate({ usd: 2.5 });
    expect((await report()).total.metrics.accepted_per_dollar.value).toEqual(near(2 / (16 * SONNET + 8 * 2.5)));
    await belay.api.metrics.setReviewPrice.mutate({ usd: 1 });
  });

  it("exports CSV in which a name is never a formula", async () => {
    const { csv } = await belay.api.metrics.csv.query({ split: "contract" });
    const rows = parse(csv, { columns: true }).filter(({ period }) => period === "range");
    expect(rows.map(({ group }) => group)).toEqual(["", "rounding", "gated", `'=HYPERLINK("x");'@SUM(1)`]);
    expect(rows[0]).toMatchObject({ runs: "7", first_pass_acceptance: "0.5", first_pass_acceptance_sample: "4" });
    expect(rows[3]).toMatchObject({ cost_by_component: "", cost_by_component_sample: "0" });
  });

  it.each([
    [{ from: "2026-02-30" }, /from: must be a day, as YYYY-MM-DD$/],
    [{ from: "0000-01-01" }, /years 2000 to 2199/],
    [{ from: "2026-03-02", to: "2026-03-01" }, /Give the earlier day first/],
    [{ from: "2020-01-01", bucket: "day" }, /over 120 days.*longer bucket/],
    [{ project: "elsewhere" }, /There is no project "elsewhere"/],
    [{ model: "a\0b" }, /no NUL/],
  ])("refuses %j", (input, message) => expect(report(input)).rejects.toThrow(message));

  it("gives each harness the level that it has earned, and the next step", async () => {
    const sheet = (input) => belay.api.harness.sheet.query(input);
    const rounding = await sheet({ contract: "rounding" });
    expect(rounding.maturity).toMatchObject({
      level: 2,
      next: { level: 3, steps: [expect.stringContaining("approval_required"), expect.stringContaining("answer it")] },
    });
    const rows = rounding.sections.flatMap((section) => section.rows);
    expect(rows).toContainEqual({ label: "Scope", configured: "src/**", used: null });
    expect(rows).toContainEqual({ label: "Traces", configured: "By the worker's settings", used: null });
    await belay.journal.database.prisma.traceCursor.create({
      data: { runId: runs.clean.runId, seq: 1, followed: false },
    });
    expect((await sheet({ contract: "rounding" })).sections.at(-1).rows).toContainEqual(
      expect.objectContaining({ label: "Traces", used: "On in 1 of 4 runs" }),
    );
    expect(rows).toContainEqual({ label: "Claims", configured: "Always", used: "3 of 6 refuted" });
    expect(rows).toContainEqual(expect.objectContaining({ used: "write_file (6), read_file (3), delegate (1)" }));
    expect((await sheet({ contract: "gated" })).maturity).toMatchObject({ level: 3, name: "Approved execution" });
    expect((await sheet({ project: "Side" })).maturity).toMatchObject({
      level: 1,
      next: { steps: [expect.stringContaining("scope")] },
    });

    // One of the project's two contracts has a gate, until the project's policy gives both one.
    expect((await sheet({})).maturity.level).toBe(2);
    const text = "rules:\n  - { command: git push, then: ask }\n";
    await belay.api.policies.save.mutate({ level: "project", text, basedOn: 0 });
    expect((await sheet({})).maturity.level).toBe(3);

    await belay.api.projects.create.mutate({ name: "Empty" });
    expect((await sheet({ project: "Empty" })).maturity).toMatchObject({ level: 0, name: "Chat-assisted" });
    await expect(sheet({ contract: "unknown" })).rejects.toThrow(/no contract named "unknown"/);
  });
});

describe.runIf(FULL)("beyond that set", () => {
  const totalOf = async (contract) => (await report({ contract })).total;

  it("prints the same on the command line", async () => {
    const { belay: run } = belay.site;
    expect((await run("metrics")).stdout).toMatch(/First-pass acceptance +50% +4 tasks/);
    expect((await run("metrics", "--split", "project", "--json")).json.groups).toHaveLength(2);
    expect((await run("metrics", "--csv")).stdout).toBe((await belay.api.metrics.csv.query()).csv);
    expect((await run("metrics", "runs", "approval_wait", "--json")).json).toMatchObject([{ id: runs.gated.runId }]);
    expect((await run("metrics", "price")).stdout).toContain("$1.00");
    expect((await run("harness", "gated")).stdout).toMatch(/level 3 of 4.*To reach level 4.*budget\.usd/s);
    for (const args of [
      ["price", "free"],
      ["price", " "],
      ["runs", "luck"],
      ["--split", "colour"],
      ["--groups", "x"],
    ]) {
      expect(await run("metrics", ...args)).toMatchObject({ code: 2, stderr: expect.stringMatching(/must be|one of/) });
    }
  });

  it("books the judge and the losing candidates apart, and the winner's failures alone", async () => {
    const best_of = [
      { name: "winner", model: belay.model([fix, finish], "claude-haiku-4-5") },
      { name: "loser", model: belay.model([missing, wrongFix, finish]) },
    ];
    await belay.run([], { ...ROUNDING, name: "contest", agent: undefined, best_of, budget: { attempts: 1 } });
    const { metrics } = await totalOf("contest");
    expect(metrics.cost_by_component.parts).toMatchObject({ agent: near(2 * HAIKU), candidates: near(3 * SONNET) });
    expect(metrics.tool_recovery.sample).toBe(0);

    const judge = { model: belay.model(Array(9).fill({ text: "Hm." }), "claude-haiku-4-5") };
    const timed = { name: "timed", run: "test -f src/add.js" };
    const fields = { name: "judged", acceptance: [timed, "It reads well."], judge, workspace: { setup: "true" } };
    const judged = await belay.run([fix, finish], fields);
    const replies = await judged.events("judge.replied");
    const [{ result }] = await judged.events("check.finished");
    const setups = (await judged.events()).flatMap(({ setup }) => setup?.durationMs ?? []);
    const own = (await totalOf("judged")).metrics;
    expect(replies.length).toBeGreaterThan(0);
    expect(own.cost_by_component.parts).toMatchObject({ agent: near(2 * SONNET), judge: near(replies.length * HAIKU) });
    expect(own.time_by_component.parts).toMatchObject({
      setup: near(sum(setups)),
      checks: near(result.outcome.durationMs + sum(replies.map(({ durationMs }) => durationMs))),
    });
  });

  it("books the summariser apart", async () => {
    const summariser = belay.model(Array(20).fill({ text: "So far, it printed numbers." }), "claude-haiku-4-5");
    const pages = Array.from({ length: 10 }, (_, page) => [`p${page}`, `Page ${page} says ${"so ".repeat(1500)}\n`]);
    // The context is compacted by what the provider counts.
    const counted = (turn) => (request) => [{ ...turn, usage: { inputTokens: Math.ceil(request.text.length / 3) } }];
    const turns = [...pages.map(([path]) => call("read_file", { path })), fix, finish].map(counted);
    const fields = { ...ROUNDING, name: "summarised", agent: { context_tokens: 16_000, summariser } };
    const run = await belay.run(turns, fields, { ...CALCULATOR, ...Object.fromEntries(pages) });
    const summaries = (await run.events("context.compacted")).filter(({ usage }) => usage).length;
    expect(summaries).toBeGreaterThan(0);
    const { value, parts } = (await totalOf("summarised")).metrics.cost_by_component;
    expect([parts.summariser, value]).toEqual([near(summaries * HAIKU), near(run.receipt.cost.usd)]);
  });

  it("takes a reopened run out, and counts it once when it finishes again", async () => {
    const fields = { ...ROUNDING, name: "reopened", budget: { turns: 1 }, ...ASKS };
    const run = await belay.run([write("README.md", "Out of scope."), shell("echo"), fix, finish], fields);
    expect((await totalOf("reopened")).runs).toBe(1);
    await belay.api.runs.raise.mutate({ runId: run.runId, turns: 9 });
    const { id } = await until(async () => (await belay.api.approvals.list.query({ runId: run.runId })).items[0]);
    expect((await totalOf("reopened")).runs).toBe(0);
    expect(await belay.api.metrics.summary.query()).toMatchObject({ unfinished: 1, verdicts: { stopped: 0 } });

    await belay.api.runs.message.mutate({ runId: run.runId, message: "Go on." });
    await belay.api.approvals.decide.mutate({ id, decision: "deny", reason: "No." });
    await finished(run.runId);
    // The raise, the message and the answer. Neither the refusal nor the denial is a failure.
    expect(valuesOf(await totalOf("reopened"))).toMatchObject({ interventions: [3, 1], tool_recovery: [null, 0] });
  });

  it("reaches level 4 with a limit on spend and ten tasks that were accepted at once", async () => {
    const fields = { ...ROUNDING, name: "proven", budget: { usd: 5 }, ...ASKS };
    const level = async () => (await belay.api.harness.sheet.query({ contract: "proven" })).maturity;
    const first = await approved([shell("echo"), fix, finish], fields);
    const rest = await Promise.all(Array.from({ length: 9 }, () => belay.run([fix, finish], fields)));
    for (const { runId } of rest) await belay.api.runs.accept.mutate({ runId });
    expect(await level()).toMatchObject({ level: 3, next: { steps: ["Review 1 more task."] } });
    await belay.api.runs.accept.mutate({ runId: first.runId });
    expect(await level()).toMatchObject({ level: 4, next: null });
    // No review was timed, which is not the same as no time.
    expect((await totalOf("proven")).metrics.accepted_per_dollar).toEqual({ value: null, sample: 10 });
  });

  it("counts earlier runs after an upgrade, once with readers side by side, and says which it cannot read", async () => {
    const { pool } = belay.journal.database;
    const [before, summary] = [await report({ split: "contract" }), await belay.api.metrics.summary.query()];
    await pool.query(`TRUNCATE run_facts, metric_days, run_tallies, metrics_intake; ${metricsBackFill()}`);
    await Promise.all([report(), report(), report()]);
    const after = await until(async () => {
      const made = await report({ split: "contract" });
      return made.backlog.waiting === 0 && made;
    });
    expect(after).toEqual(before);
    expect(await belay.api.metrics.summary.query()).toEqual({
      ...summary,
      cost: { ...summary.cost, usd: near(summary.cost.usd) },
    });

    const [damaged, sound] = await Promise.all(
      [1, 2].map(() => belay.run([fix, finish], { ...ROUNDING, name: "damaged" })),
    );
    await belay.api.runs.accept.mutate({ runId: sound.runId });
    await pool.query(
      `WITH altered AS (UPDATE events SET hash = 'altered' WHERE run_id = $1 AND seq = 2) UPDATE runs SET status = status WHERE id = $1`,
      [damaged.runId],
    );
    const made = await report({ contract: "damaged" });
    expect(made.backlog).toEqual({ waiting: 0, unreadable: 1 });
    expect(made.total.metrics.first_pass_acceptance).toEqual({ value: 1, sample: 1 });
  });
});
