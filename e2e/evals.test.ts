import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { FULL } from "@/server/machine/testing/full";
import { startBilling } from "./support/billing";
import { webhookReceiver } from "./support/receivers";
import { useEngine } from "./support/scenarios";
import { call, finish, shell, together, write } from "./support/scripts";
import { until, writeFiles } from "./support/site";

const belay = useEngine({ BELAY_ALLOW_HOSTS: "127.0.0.1" });
const billing = await startBilling();
afterAll(billing.close);

const solve = together(write("done.txt", "done\n"), finish);
const contractOf = (fields = {}) =>
  stringify({ objective: "Write done.txt.", acceptance: [{ file: "done.txt" }], budget: { attempts: 1 }, ...fields });

/** A model that answers every request with `turnFor(request)`. */
function model(turnFor) {
  const again = (request) => [turnFor(request), again];
  return belay.model([again]);
}

async function suiteOf(suite, count, fields?) {
  for (let index = 0; index < count; index++) {
    const split = index % 3 === 0 ? "held_out" : "held_in";
    await belay.api.cases.save.mutate({ suite, name: `${split}-${index}`, split, contract: contractOf(fields) });
  }
  return suite;
}

async function ended(id) {
  await until(async () => (await belay.api.evals.progress.query({ id })).status === "finished", "the eval to finish");
  return belay.api.evals.get.query({ id });
}
const measure = async (input) => ended((await belay.api.evals.start.mutate(input)).id);
const rowsOf = async (sql, values = []) => (await belay.journal.database.pool.query(sql, values)).rows;

it("gives a trial its case's parameters", async () => {
  const contract = contractOf({ parameters: { currency: "text" }, agent: { model: belay.site.replay([solve]) } });
  await belay.api.cases.save.mutate({ suite: "given", name: "euro", contract, parameters: { currency: "EUR" } });
  const { cases } = await measure({ suite: "given" });

  expect(cases).toMatchObject([{ passed: 1, trials: 1 }]);
  const { events } = await belay.api.runs.journal.query({ runId: cases[0].runs[0].runId });
  expect(events[0].parameters).toEqual({ currency: "EUR" });
});

it("keeps a trial from every effect, person and record of the project", async () => {
  const { api } = belay;
  const receiver = await webhookReceiver();
  const { id: hook } = await api.webhooks.create.mutate({ name: "all", url: receiver.url });
  const tries = together(
    call("send_invoice", { ref: "trial" }),
    call("ask_human", { question: "Which?" }),
    shell("tee held"),
    call("remember", { kind: "lesson", text: "Trials teach nothing.", scope: "project" }),
  );
  const fields = {
    name: "billing",
    tools: [billing.sendInvoice()],
    policy: [{ tool: "send_invoice", then: "allow" }],
    approval_required: [{ command: "tee" }, { path: "done.txt" }],
    agent: { model: belay.site.replay([tries, solve]) },
  };
  const { cases, succeeded } = await measure({ suite: await suiteOf("confined", 1, fields) });
  const [{ runId }] = cases[0].runs;

  expect(succeeded).toBe(true);
  const { steps } = await api.runs.trajectory.query({ runId });
  const statuses = steps.flatMap(
    ({ observation }) => observation?.results.flatMap(({ extra }) => extra?.status ?? []) ?? [],
  );
  expect(statuses).toEqual(["refused", "denied", "denied", "ok", "ok", "ok"]);
  expect(billing.requestsFor("trial")).toEqual([]);
  await expect(api.runs.accept.mutate({ runId })).rejects.toThrow(/is a trial/);
  await expect(api.runs.fork.mutate({ runId })).rejects.toThrow(/is a trial/);
  const lists = [api.runs.list, api.inbox.list, api.contracts.list, api.deliveries.list].map((list) => list.query({}));
  for (const { items } of await Promise.all([...lists, api.approvals.list.query({ status: "all" })]))
    expect(items).toEqual([]);
  for (const table of [
    "memories",
    "memory_intake",
    "run_tallies",
    "metrics_intake",
    "run_facts",
    "receipt_intake",
    "receipt_entries",
  ]) {
    expect(await rowsOf(`SELECT FROM ${table}`), table).toEqual([]);
  }
  await api.webhooks.remove.mutate({ id: hook });
});

it("runs a folder of contracts from the command line, with JSON, JUnit and an exit code", async () => {
  const folder = join(belay.site.folder, "mixed");
  writeFiles(folder, {
    "good.yaml": contractOf({ agent: { model: "replay/solve.yaml" } }),
    "bad/contract.yaml": `\ufeff${contractOf({ name: "<bad>", agent: { model: "replay/../idle.yaml" } }).replaceAll("\n", "\r\n")}`,
    "solve.yaml": stringify([solve]),
    "idle.yaml": stringify({ turns: [finish] }),
    "package.json": "{}",
    "suite.yaml": "Cases:\n  good: { kind: Adversarial, split: held_out }\n",
  });
  const { code, json } = await belay.site.belay("eval", folder, "--trials", "2", "--json", "--junit", "out/evals.xml");

  expect(json).toMatchObject({
    passRate: 0.5,
    cases: [
      { name: "<bad>", passed: 0, trials: 2, kind: "golden" },
      { name: "good", passed: 2, trials: 2, kind: "adversarial", split: "held_out" },
    ],
    notes: [expect.stringContaining("too small to decide")],
  });
  expect(code).toBe(1);
  const xml = readFileSync(join(belay.site.folder, "out/evals.xml"), "utf8");
  expect(xml).toContain('<testsuites name="mixed" tests="4" failures="2" errors="0" skipped="0">');
  expect(xml).toContain('name="&#60;bad&#62; (trial 2)"');
});

it.runIf(FULL)("finds that one harness is better, and can show a proposer the held-in cases alone", async () => {
  const files = [{ path: "system-prompt.md", text: "{{built_in}}\nAlways write the file." }];
  const { version } = await belay.api.harness.save.mutate({ basedOn: "current", message: "Hint", draft: true, files });
  let [atOnce, most] = [0, 0];
  const agent = model(async ({ body }) => {
    [{ atOnce }] = await rowsOf(
      `SELECT count(*)::int AS "atOnce" FROM runs WHERE eval_id IS NOT NULL AND status <> 'finished'`,
    );
    most = Math.max(most, atOnce);
    return JSON.stringify(body.system).includes("Always write") ? solve : finish;
  });
  const variants = [{ model: agent }, { model: agent, harness: version }];
  const view = await measure({ suite: await suiteOf("six", 6), variants, concurrency: 3 });

  expect(view.variants.map(({ figures }) => figures.all.passRate.value)).toEqual([0, 1]);
  expect(view.variants[1].figures.all.usd).toBeGreaterThan(0);
  expect(view.variants[1].againstBaseline).toMatchObject({
    all: { finding: "better", p: 0.03125, better: 6, gain: { value: 1 } },
    splits: { held_in: { cases: 4, finding: "too_small" }, held_out: { cases: 2 } },
  });
  expect(most).toBeLessThanOrEqual(3);
  const reversed = { baselineId: view.id, baselineVariant: 1, candidateId: view.id };
  expect((await belay.api.evals.compare.query(reversed)).all.finding).toBe("worse");
  const heldIn = await belay.api.evals.get.query({ id: view.id, split: "held_in" });
  expect(heldIn.states).toMatchObject({ passed: 4, failed: 4 });
  expect(JSON.stringify(heldIn)).not.toContain("held_out");
});

it("counts no fault of the infrastructure against the agent", async () => {
  const save = (name, fields) => belay.api.cases.save.mutate({ suite: "faults", name, contract: contractOf(fields) });
  await save("no credit", { agent: { model: model(() => ({ status: 401, body: "bad key" })) } });
  await save("says nothing", { agent: { model: model(() => ({ text: "" })) } });
  await save("solves", { agent: { model: model(() => solve) } });
  const view = await measure({ suite: "faults" });

  expect(view.cases.map(({ runs }) => runs[0].state)).toEqual(["fault", "failed", "passed"]);
  expect(view).toMatchObject({ passRate: 0.5, succeeded: false, cases: [{ trials: 0 }, { trials: 1 }, { trials: 1 }] });
  expect((await belay.api.evals.junit.query({ id: view.id })).xml).toContain('failures="1" errors="1"');
});

it.runIf(FULL)("counts a runaway reply against the agent, and no outage that an outside agent meets", async () => {
  const save = (name, agent) => belay.api.cases.save.mutate({ suite: "blame", name, contract: contractOf({ agent }) });
  const asking = (id) => {
    const body = { model: id.split("/")[1], max_tokens: 100, messages: [{ role: "user", content: "Hi" }] };
    const headers = '{ "x-api-key": process.env.ANTHROPIC_API_KEY, "content-type": "application/json" }';
    const request = `{ method: "POST", headers: ${headers}, body: JSON.stringify(${JSON.stringify({ ...body, stream: true })}) }`;
    const ask = `node -e 'fetch(process.env.ANTHROPIC_BASE_URL + "/v1/messages", ${request}).then((reply) => reply.text())'`;
    return { model: id, command: `${ask}; ${ask}` };
  };
  const overloaded = { status: 529, body: "Overloaded" };
  await save("outage", asking(model(() => overloaded)));
  await save("recovered", asking(belay.model([overloaded, { text: "No." }])));
  await save("runaway", { model: model(() => together(...Array.from({ length: 300 }, () => shell("true")))) });
  const { id, cases } = await measure({ suite: "blame" });

  expect(cases.map(({ runs }) => runs[0])).toMatchObject([
    { state: "fault", detail: expect.stringContaining("HTTP 529") },
    { state: "failed" },
    { state: "failed", detail: expect.stringContaining("grew past") },
  ]);
  expect(await rowsOf("SELECT FROM runs WHERE eval_id = $1", [id])).toHaveLength(5);
});

it.runIf(FULL)("makes a regression case that outlives its run's files and its source", async () => {
  const { api, site } = belay;
  writeFiles(site.folder, { "private/wanted": "42\n" });
  const acceptance = [
    { name: "hidden", run: "cmp wanted done.txt", hidden: { wanted: join(site.folder, "private/wanted") } },
  ];
  const failed = await belay.run([solve], { name: "answer", acceptance, budget: { attempts: 1 } }, { seed: "42\n" });
  const made = await api.cases.fromRun.mutate({ runId: failed.runId });
  expect(made).toMatchObject({
    name: "answer",
    kind: "regression",
    split: "held_in",
    suite: "regressions",
    isNew: true,
  });
  expect(await api.cases.fromRun.mutate({ runId: failed.runId })).toMatchObject({ id: made.id, isNew: false });

  for (const path of [failed.source, join(site.folder, "private")]) rmSync(path, { recursive: true });
  await rowsOf("UPDATE blobs SET put_at = now() - interval '25 hours'");
  await until(
    async () => (await api.storage.prune.mutate({ olderThan: "0s" })).runs.includes(failed.runId),
    "the run to be pruned",
  );
  const variants = [{ model: site.replay([together(shell("cp seed done.txt"), finish)]) }];
  expect(await measure({ suite: "regressions", variants })).toMatchObject({ succeeded: true });
  expect((await api.contracts.list.query({})).items).toMatchObject([{ name: "answer", version: 1 }]);
});

it("refuses, before any trial, what could never run", async () => {
  const suite = await suiteOf("refused", 1);
  const start = (input) => belay.api.evals.start.mutate({ suite, ...input });
  await expect(start({})).rejects.toThrow(/The case "held_out-0" cannot start. The contract names no model/);
  await expect(start({ variants: [{ model: "anthropic/unheard-of" }], maxUsd: 1 })).rejects.toThrow(/no known price/);
  await expect(start({ variants: [{ harness: 99 }] })).rejects.toThrow(/no harness version/);
  await expect(start({ split: "held_in" })).rejects.toThrow(/no case to try in that split/);
  await expect(start({ prove: true })).rejects.toThrow(/has no reference solution/);
  expect((await belay.api.evals.list.query({ suite })).items).toEqual([]);
});

it.runIf(FULL)("proves a starter task through the real verifier", async () => {
  const { code, json } = await belay.site.belay("evals", "prove", "starter", "--case", "money-split", "--json");
  expect(json.cases).toMatchObject([
    { name: "money-split", proved: true, runs: [{ verdict: "failed" }, { verdict: "verified" }] },
  ]);
  expect(code).toBe(0);
});

describe.runIf(FULL)("in the full suite", () => {
  it("keeps a case and its split until its files change", async () => {
    const save = (more) =>
      belay.api.cases.save.mutate({ suite: "versions", name: "one", contract: contractOf(), ...more });
    const first = await save({ split: "held_out" });
    expect(await save()).toMatchObject({ id: first.id, isNew: false });
    expect(await save({ contract: contractOf({ objective: "Other." }) })).toMatchObject({
      isNew: true,
      split: "held_out",
    });
    expect((await belay.api.cases.list.query({ suite: "versions" })).items).toHaveLength(1);
  });

  it("never spends more than its cap, and calls no capped trial a failure", async () => {
    const dear = model(() => ({ ...solve, usage: { inputTokens: 1000, outputTokens: 1000 } }));
    const view = await measure({
      suite: await suiteOf("dear", 2),
      trials: 10,
      variants: [{ model: dear }],
      maxUsd: 0.2,
      concurrency: 2,
    });
    expect(view).toMatchObject({ stop: "usd", passRate: 1, succeeded: false, states: { failed: 0 } });
    expect(view.spentUsd).toBeGreaterThan(0.1);
    expect(view.spentUsd).toBeLessThanOrEqual(0.2);
    expect(view.notes.join()).toContain("met its cap on spend");
  });

  it("runs a trial again after a fault that may pass, and gives up at the third", async () => {
    const suite = await suiteOf("unset", 1, { workspace: { setup: "exit 7" }, agent: { model: model(() => solve) } });
    const view = await measure({ suite });
    expect(view).toMatchObject({ passRate: null, states: { fault: 1 } });
    expect(await rowsOf("SELECT FROM runs WHERE eval_id = $1", [view.id])).toHaveLength(3);
  });

  it("cancels the trials under way, and starts no more", async () => {
    const slow = belay.site.replay([{ ...solve, delay_ms: 600_000 }]);
    const { id } = await belay.api.evals.start.mutate({
      suite: await suiteOf("slow", 3),
      variants: [{ model: slow }],
      concurrency: 1,
    });
    await until(async () => (await belay.api.evals.get.query({ id })).cases[0].runs[0].runId, "a trial to start");
    await belay.api.evals.cancel.mutate({ id });
    expect(await ended(id)).toMatchObject({ stop: "cancelled", states: { skipped: 3 } });
    expect(await rowsOf("SELECT status FROM runs WHERE eval_id = $1", [id])).toEqual([{ status: "finished" }]);
    await expect(belay.api.evals.cancel.mutate({ id })).rejects.toThrow(/already finished/);
  });

  it("compares agents, marks a subagent as part of its trial, and has one judge for all", async () => {
    const delegates = belay.site.replay([
      { calls: [{ tool: "delegate", args: { task: "Do it." }, child: [solve] }] },
      finish,
    ]);
    const citations = [{ source: "file", name: "done.txt", quote: "done" }];
    const judge = belay.site.replay([call("rule", { sentence: 1, decision: "holds", reason: "It does.", citations })]);
    const suite = await suiteOf("judged", 1, { acceptance: [{ file: "done.txt" }, "It says done."] });
    const view = await measure({
      suite,
      judge,
      variants: [{ agent: "echo done > done.txt" }, { agent: "built-in", model: delegates }],
    });

    expect(view).toMatchObject({ succeeded: true, cases: [{ kind: "rubric" }] });
    expect(await rowsOf("SELECT FROM runs WHERE eval_id = $1 AND parent_id IS NOT NULL", [view.id])).toHaveLength(1);
    const [outside, own] = await Promise.all(
      view.cases[0].runs.map(({ runId }) => belay.api.runs.trajectory.query({ runId })),
    );
    expect(outside.agent.name).toBe("command agent");
    expect(own.steps.map(({ source }) => source)).toEqual(["system", "user", "agent", "agent", "system"]);
    expect(own.steps[2].observation.results[0].subagent_trajectory_ref).toEqual([
      { trajectory_id: own.subagent_trajectories[0].trajectory_id },
    ]);
  });

  it("does not prove a case that passes untouched, or whose solution is wrong", async () => {
    const save = (name, contract, reference) =>
      belay.api.cases.save.mutate({ suite: "flawed", name, contract, reference });
    await save("always", contractOf({ acceptance: [{ run: "test -d ." }] }), "true");
    await save("never", contractOf(), "touch other.txt");
    const { cases, succeeded } = await measure({ suite: "flawed", prove: true });
    expect(cases.map(({ problem }) => problem)).toEqual([
      "It passes with no work at all.",
      expect.stringMatching(/^Its reference solution does not pass/),
    ]);
    expect(succeeded).toBe(false);
  });
});
