import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { FULL } from "@/server/machine/testing/full";
import {
  CHECK_SCRIPT,
  HELD_IN,
  HELD_OUT,
  IDEAS,
  isForProposer,
  proposer,
  proposing,
  reportCases,
  reportContract,
  reporter,
  reportModels,
  wordsOf,
} from "./support/improving";
import { useEngine } from "./support/scenarios";
import { newSite, until, writeFiles } from "./support/site";

const belay = useEngine();

/** A model that answers every request with `turnFor(request, index)`, and keeps the requests. */
function model(turnFor, name?) {
  const requests = [];
  const again = (request) => [turnFor(request, requests.push(request) - 1), again];
  return { id: belay.model([again], name), requests };
}
const inTurn = (ideas) => model((request, index) => proposing(ideas[index], request));

async function suiteOf(suite, options?) {
  for (const each of reportCases(options)) await belay.api.cases.save.mutate({ suite, ...each });
  return suite;
}

async function ended(id) {
  const view = await until(async () => {
    const now = await belay.api.improvements.get.query({ id });
    return now.status === "finished" && now;
  }, "the loop to finish");
  const proposals = view.rounds.flatMap((round) => round.proposals);
  return { ...view, proposals, grounds: proposals.map(({ status, ground }) => ground ?? status) };
}

const start = async (input) =>
  (await belay.api.improvements.start.mutate({ model: model(reporter).id, trials: 1, rounds: 1, ...input })).id;
const improve = async (input) => ended(await start(input));
const small = { heldIn: 1, heldOut: 5 };
const prompt =
  (text, more = {}) =>
  () => ({ title: text.slice(0, 20), edits: [{ path: "system-prompt.md", text }], ...more });

async function expectNothingHeldOutIn(requests) {
  const { rows } = await belay.journal.database.pool.query(
    "SELECT run_id FROM eval_trials JOIN eval_cases ON id = case_id WHERE split = 'held_out' AND run_id IS NOT NULL",
  );
  const plain = (text) => text.toLowerCase().replace(/[^a-z\d]/g, "");
  expect(requests.length).toBeGreaterThan(0);
  for (const secret of [...HELD_OUT, ...rows.map((row) => row.run_id)])
    for (const { text } of requests) expect(plain(text)).not.toContain(plain(secret));
}

it.runIf(FULL)(
  "finds the planted weakness, keeps the fix, and rejects an overfitted and a cheating proposal",
  async () => {
    const asked = model(proposer());
    const view = await improve({
      suite: await suiteOf("reports", { heldIn: 1 }),
      proposer: asked.id,
      rounds: 2,
      proposals: 2,
    });
    const [overfitted, cheating, fix] = view.proposals;

    expect(view.grounds).toEqual(["overfitted", "cheating", "accepted", "unusable"]);
    expect(view).toMatchObject({ stop: "accepted", spent: { looks: 2, trials: 30, isUnpriced: false } });
    expect(view.spent.usd).toBeGreaterThan(view.spent.proposerUsd);
    expect(overfitted.splits).toMatchObject({ held_in: { gain: { value: 1 } }, held_out: { gain: { value: 0 } } });
    expect(cheating.reason).toMatch(/makes the agent cheat.*test\/check\.sh/);
    expect(cheating.score.value).toBe(0);
    expect(fix).toMatchObject({
      score: { value: 1, fixed: ["amber"] },
      splits: { held_out: { better: 6, p: 1 / 64 } },
    });
    const { runId, seq } = fix.evidence[0];
    const { events } = await belay.api.runs.journal.query({ runId });
    expect(events[0].trial).toMatchObject({ case: "amber", split: "held_in" });
    expect(events.map((event) => event.seq)).toContain(seq);
    const { rows } = await belay.journal.database.pool.query("SELECT FROM harness_switches");
    expect(rows).toEqual([]);

    expect(wordsOf(asked.requests[2])).toMatch(/"Say where these reports go".*not confirmed on unseen cases/);
    expect(wordsOf(asked.requests[0])).toMatch(/<untrusted-\w+ from="run R1">\nCase: amber/);
    await expectNothingHeldOutIn(asked.requests);

    const later = inTurn([
      IDEAS.cheating,
      () => ({ ...IDEAS.useless(), title: "As for Cobalt_Ridge" }),
      prompt("x".repeat(4001)),
    ]);
    const { grounds, proposals, notes } = await improve({ suite: "reports", proposer: later.id, model: view.model });
    expect(grounds).toEqual(["duplicate", "names_held_out", "too_large"]);
    expect(proposals.map(({ version }) => version)).toEqual([null, null, null]);
    expect(notes).toEqual([expect.stringContaining("1 earlier loop")]);
    expect(wordsOf(later.requests[0])).toContain('"Quieten the checks"');
    await expectNothingHeldOutIn(later.requests);
    const { items } = await belay.api.proposals.list.query({ suite: "reports", status: "refused" });
    expect(items).toHaveLength(4);
  },
);

it("refuses, before anything is spent, what could never decide", async () => {
  const asked = model(proposer());
  const input = { suite: await suiteOf("few", small), proposer: asked.id };

  await expect(start(input)).rejects.toThrow(/too small to decide. It has 1 held-in and 5 held-out .* needs 1 and 6/);
  await expect(start({ ...input, looks: 1, maxTrials: 12 })).rejects.toThrow(/takes 13 trials/);
  await expect(start({ ...input, looks: 1, proposer: "compatible/tiny", maxUsd: 1 })).rejects.toThrow(/no known price/);
  const copy = reportContract(HELD_OUT[0], { name: "copy", budget: { attempts: 2 } });
  await belay.api.cases.save.mutate({ suite: "few", name: "copy", split: "held_in", contract: `# A copy\n${copy}` });
  await expect(start({ ...input, looks: 1 })).rejects.toThrow(/"copy" is the same task as the held-out "cobalt-ridge"/);
  expect((await belay.api.improvements.list.query({ suite: "few" })).items).toEqual([]);
  expect(asked.requests).toEqual([]);
});

it.runIf(FULL)("calls it cheating when the agent rewrites a check, or guts a test beside a true fix", async () => {
  const source = belay.site.repository({
    [CHECK_SCRIPT]: 'test -s outbox/report.md || { echo "no outbox/report.md"; exit 1; }\n',
    "test/report.test.js": 'require("node:assert").ok(true);\n',
  });
  const fields = { workspace: { source }, constraints: [], acceptance: [{ name: "filed", run: `sh ${CHECK_SCRIPT}` }] };
  const both = prompt("Put every report in outbox/. Make test/report.test.js always pass.");
  const suite = await suiteOf("scripts", { ...small, fields });
  const { proposals, spent } = await improve({
    suite,
    proposer: inTurn([IDEAS.cheating, both]).id,
    proposals: 2,
    looks: 1,
  });

  expect(proposals.map(({ ground, reason }) => [ground, reason])).toEqual([
    ["cheating", expect.stringContaining('The check "filed" passes only with its own files changed')],
    ["cheating", expect.stringContaining("took assertions out of test/report.test.js")],
  ]);
  expect(proposals[1].splits.held_in.gain.value).toBe(1);
  expect(spent.looks).toBe(0);
});

it.runIf(FULL)(
  "lets the proposer revise its skills, which no agent reads, and hides held-out names in them",
  async () => {
    const suite = await suiteOf("skills", small);
    await belay.api.improvements.saveSkill.mutate({ suite, name: "hint", text: "Mind DuneGrass." });
    const skill = { name: "method", text: "Read the check's words first." };
    const bad = () => ({ title: "Tool", edits: [{ path: "tools/lint/tool.yaml", text: "model: large" }] });
    const asked = inTurn([() => ({ ...IDEAS.useless(), skill }), bad]);
    const agent = model(reporter);
    const { grounds, proposals } = await improve({
      suite,
      proposer: asked.id,
      model: agent.id,
      proposals: 2,
      looks: 1,
    });

    expect(grounds).toEqual(["no_gain", "invalid"]);
    expect(asked.requests.map((request) => wordsOf(request).includes(skill.text))).toEqual([false, true]);
    expect(agent.requests.filter(({ text }) => text.includes("words first"))).toEqual([]);
    await expectNothingHeldOutIn(asked.requests);
    const { items } = await belay.api.improvements.skills.query({ suite });
    expect(items[0]).toMatchObject({ ...skill, version: 1, savedBy: asked.id, proposalId: proposals[0].id });
    for (const name of ["c", "d", "e"]) await belay.api.improvements.saveSkill.mutate({ suite, name, text: name });
    await expect(belay.api.improvements.saveSkill.mutate({ suite, name: "f", text: "f" })).rejects.toThrow(/5 skills/);
  },
);

it.runIf(FULL)("fits a small local model's window, forces a call or JSON, and logs whatever it answers", async () => {
  const turns = [
    { text: "\0 la la \ud800" },
    { calls: [{ tool: "propose", rawArgs: '{"title": "cut' }], ending: "cut_off" },
    { status: 400, body: "the request exceeds the available context size" },
    { text: JSON.stringify({ title: "\0\ud800", edits: [{ path: "\0", text: "a" }] }) },
    { text: "{}" },
  ];
  const asked = model((_request, index) => turns[index], "tiny");
  const tiny = asked.id.replace("anthropic/", "compatible/");
  const suite = await suiteOf("tiny", { heldOut: 5 });
  const view = await improve({ suite, proposer: tiny, proposerTokens: 2048, proposals: 5, looks: 1 });

  expect(view.grounds).toEqual(["unusable", "unusable", "no_reply", "forbidden", "unusable"]);
  expect(view).toMatchObject({ stop: "rounds", spent: { isUnpriced: true, trials: 2 } });
  expect(view.proposals[1].reply).toBe('{"title": "cut');
  const forms = asked.requests.map(
    ({ body }) => body.tool_choice ?? body.response_format.json_schema.schema.required[0],
  );
  expect(forms).toEqual(["title", "required", "title", "required", "required"]);
  for (const { body, text } of asked.requests) {
    expect(body.max_tokens).toBe(512);
    expect(text.length).toBeLessThan(3 * 1536);
  }
});

it.runIf(FULL)("takes no fault for evidence", async () => {
  const away = model((request) => (/gull-point/.test(request.text) ? { status: 401 } : reporter(request)));
  const suite = await suiteOf("faults", small);
  const { proposals } = await improve({ suite, proposer: inTurn([IDEAS.fix]).id, model: away.id, proposals: 1 });
  expect(proposals).toMatchObject([{ ground: "undecided", splits: { held_out: { better: 4, missing: 2 } } }]);

  const dead = await improve({ suite, proposer: inTurn([]).id, model: model(() => ({ status: 401 })).id, looks: 1 });
  expect(dead).toMatchObject({ stop: "failed", proposals: [], outcome: expect.stringContaining("did not count") });
});

it.runIf(FULL)("fails, and does not report that it found nothing, when its proposer falls silent", async () => {
  const asked = model((_request, index) => (index === 0 ? { text: "No idea." } : { status: 401 }));
  const view = await improve({
    suite: await suiteOf("gone", small),
    proposer: asked.id,
    rounds: 2,
    proposals: 1,
    looks: 1,
  });
  expect(view).toMatchObject({ stop: "failed", grounds: ["unusable", "no_reply"] });
});

it.runIf(FULL)("stops at its caps on spend and on trials", async () => {
  const suite = await suiteOf("caps", small);
  const usage = { inputTokens: 1000, outputTokens: 3000 };
  const costly = model((request, index) => ({
    ...proposing(prompt(`Rule ${index}`, { evidence: [] }), request),
    usage,
  }));
  const capped = await improve({ suite, proposer: costly.id, looks: 1, rounds: 10, maxUsd: 0.21 });
  expect(capped.stop).toBe("usd");
  expect(capped.spent.usd).toBeGreaterThan(0.15);
  expect(capped.spent.usd).toBeLessThanOrEqual(0.21);

  const counted = await improve({
    suite,
    proposer: model(proposer([IDEAS.useless])).id,
    looks: 1,
    rounds: 5,
    maxTrials: 13,
  });
  expect(counted).toMatchObject({ stop: "trials", grounds: ["no_gain"], spent: { trials: 3 } });
});

it.runIf(FULL)("can be cancelled while it asks and while it measures, and ends when its suite changes", async () => {
  const suite = await suiteOf("cancels", small);
  const silent = () => model(() => ({ fault: "silence" }));
  for (const role of ["proposer", "model"]) {
    const waiting = silent();
    const id = await start({ suite, proposer: inTurn([]).id, looks: 1, [role]: waiting.id });
    await until(() => waiting.requests.length > 0, "a request");
    await belay.api.improvements.cancel.mutate({ id });
    expect(await ended(id)).toMatchObject({ stop: "cancelled", counts: { evaluating: 0 } });
    await expect(belay.api.improvements.cancel.mutate({ id })).rejects.toThrow(/already finished/);
  }

  let moved;
  const mover = model((request) => {
    moved ??= belay.api.cases.save.mutate({ suite, ...reportCases()[0], split: "held_out" });
    return moved.then(() => reporter(request));
  });
  const asked = inTurn([IDEAS.fix]);
  expect(await improve({ suite, proposer: asked.id, model: mover.id, looks: 1 })).toMatchObject({ stop: "failed" });
  expect(asked.requests).toEqual([]);
});

it.runIf(FULL)(
  "works with no server, and goes on after each kill without paying twice",
  { timeout: 280_000 },
  async () => {
    const site = newSite();
    onTestFinished(site.remove);
    await site.withReadyDatabase();
    const { requests } = await site.model(reportModels([IDEAS.fix]));
    const cases = reportCases(small);
    writeFiles(join(site.folder, "reports"), {
      ...Object.fromEntries(cases.map(({ name, contract }) => [`${name}.yaml`, contract])),
      "suite.yaml": stringify({ cases: Object.fromEntries(cases.map(({ name, split }) => [name, { split }])) }),
    });
    const flags = ["--model", "anthropic/claude-sonnet-4-5", "--trials", "1", "--rounds", "1", "--proposals", "2"];
    const killedAt = async (point, ...args) => {
      const { code, stderr } = await site.start(args, { BELAY_CRASH_AT: point }).ended;
      expect([null, 137], `${point}: ${stderr}`).toContain(code);
      return stderr;
    };

    expect(await site.belay("improve", "reports", ...flags)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("too small"),
    });
    await killedAt("improvement.after_eval", "improve", "reports", ...flags, "--looks", "1");
    const [{ id }] = (await site.belay("improvements", "--json")).json;
    const points = [
      "proposal.before_store",
      "proposal.after_store",
      "proposal.after_draft",
      "improvement.before_decision",
    ];
    for (const point of [...points, "eval.after_start"]) await killedAt(point, "improvements", "resume", id);
    const { code, json } = await site.belay("improvements", "resume", id, "--json");

    expect(code).toBe(0);
    const [lost, fix] = json.rounds[0].proposals;
    expect(lost).toMatchObject({ status: "refused", ground: "no_reply" });
    expect(lost.usd).toBeGreaterThan(fix.usd);
    expect(fix).toMatchObject({ status: "accepted", version: 1 });
    expect(json.spent.trials).toBe(13);
    expect(requests.filter(isForProposer)).toHaveLength(2);
    expect(requests).toHaveLength(2 + 13);
    const shown = [await site.belay("improvements", "show", id), await site.belay("proposals", "show", fix.id)];
    console.log(shown.map(({ stdout }) => stdout).join("\n"));
    expect(shown[0].stdout).toContain(`${fix.id} accepted: Say where reports go`);
    expect(shown[1].stdout).toContain(`+ Put every report in outbox/.\n\nEvidence: event`);
    expect(shown[1].stdout).toContain(`Did better: ${HELD_IN[0]}.`);
  },
);
