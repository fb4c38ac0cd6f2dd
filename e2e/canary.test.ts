import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { lotOf } from "@/server/journal/canary-draw";
import { FULL } from "@/server/machine/testing/full";
import { openShop } from "./support/deliveries";
import { IDEAS, proposer, reportCases, reporter } from "./support/improving";
import { useEngine } from "./support/scenarios";
import { call, finish, together, write } from "./support/scripts";
import { newSite, until } from "./support/site";

const belay = useEngine({ BELAY_ALLOW_HOSTS: "127.0.0.1" });

const solve = together(write("done.txt", "done\n"), finish);
const termsOf = (model) => ({
  objective: "Write done.txt.",
  acceptance: [{ file: "done.txt" }],
  budget: { attempts: 1 },
  agent: { model },
});
const contractOf = (...turns) => stringify(termsOf(belay.model(turns)));
const OUTAGE = { status: 401, body: "The key is wrong." };

let keys = 0;
/** An idempotency key that falls on this side. */
function keyFor({ id, share }, side) {
  while (lotOf(id, `key-${++keys}`) < share !== (side === "canary"));
  return `key-${keys}`;
}

async function finished(runId) {
  await until(async () => (await belay.api.runs.get.query({ runId })).status === "finished", "the run to finish");
  return belay.api.runs.get.query({ runId });
}

/** A project of its own, with two drafts, and the first of them on trial. */
async function onTrial(project, terms) {
  const { api } = belay;
  await api.projects.create.mutate({ name: project });
  for (const text of ["Use tabs.", "Use spaces."]) {
    const files = [{ path: "system-prompt.md", text }];
    await api.harness.save.mutate({ project, basedOn: 0, files, message: text, draft: true });
  }
  const canary = await api.canaries.start.mutate({ project, version: 1, ...terms });
  const { id } = canary;
  const read = async () => {
    const due = "SELECT FROM canary_runs WHERE canary_id = $1 AND due_at IS NOT NULL";
    await until(async () => (await belay.journal.database.pool.query(due, [id])).rowCount === 0, "the count");
    return api.canaries.get.query({ id });
  };
  return {
    id,
    read,
    current: async () => (await api.harness.versions.query({ project })).current,
    inbox: async () => (await api.inbox.list.query({ project, kind: "canary" })).items,
    async run(side, contract, more = {}) {
      const idempotencyKey = keyFor(canary, side);
      return finished((await api.runs.start.mutate({ project, contract, idempotencyKey, ...more })).runId);
    },
  };
}

const audited = async (target) =>
  (await belay.api.audit.list.query({})).items.filter((entry) => entry.target === target).toReversed();

it("rolls back for failures and a rejection, and not for an outage", async () => {
  const { api } = belay;
  const { id, run, read, inbox, current } = await onTrial("worse", { share: 1 });
  const [beside, failed, faulty, rejected] = await Promise.all([
    run("current", contractOf(solve)),
    run("canary", contractOf(finish)),
    run("canary", contractOf(OUTAGE)),
    run("canary", contractOf(solve)),
    run("canary", contractOf(finish)),
  ]);
  await api.runs.reject.mutate({ runId: faulty.runId, reason: "It did nothing." });
  expect(beside.receipt.canary).toEqual({ id, side: "current", version: 0 });
  expect(failed.receipt).toMatchObject({ canary: { id, side: "canary", version: 1 }, harnessVersion: { number: 1 } });
  expect(await read()).toMatchObject({ status: "running", tally: { canary: { passed: 1, failed: 2, fault: 1 } } });

  await api.runs.reject.mutate({ runId: rejected.runId, reason: "Tabs everywhere." });
  expect(await read()).toMatchObject({ status: "rolled_back", tally: { canary: { passed: 0, rejected: 1 } } });
  expect(await inbox()).toMatchObject([{ id, gist: expect.stringContaining("0 of 3 runs passed on it, and 1 of 1") }]);
  expect(await audited(id)).toMatchObject([
    { action: "canaries.start" },
    { action: "canaries.rollBack", actor: { name: "the canary" } },
  ]);
  const after = await run("canary", contractOf(finish));
  expect([after.receipt.canary, after.receipt.harnessVersion, await current()]).toEqual([undefined, undefined, 0]);
  await expect(api.canaries.promote.mutate({ id })).rejects.toThrow(/has ended. Version 1 did worse/);
  await api.canaries.dismiss.mutate({ id });
  expect(await inbox()).toEqual([]);
});

it("becomes current once it has held, if it was started so", async () => {
  const { id, run, read, current } = await onTrial("held", { share: 50, runs: 1, onceHeld: "activate" });
  await Promise.all([run("canary", contractOf(solve)), run("current", contractOf(solve))]);
  expect(await read()).toMatchObject({ status: "promoted", endedBy: "the canary" });
  expect(await current()).toBe(1);
  expect((await audited(id)).at(-1).action).toBe("canaries.promote");
});

it("allows one at a time, and ends when another version is made current", async () => {
  const { api } = belay;
  const project = "overtaken";
  const { id, read, inbox } = await onTrial(project, {});
  const start = (input) => api.canaries.start.mutate({ project, ...input });
  await expect(start({ version: 2 })).rejects.toThrow(/one change at a time.*belay canary stop/);
  await expect(start({ version: 2, share: 51 })).rejects.toThrow(/from 1 to 50/);
  await expect(start({ version: 9 })).rejects.toThrow(/no harness version "9"/);
  await expect(api.canaries.dismiss.mutate({ id })).rejects.toThrow(/still open/);
  const { canaries } = belay.as({ kind: "token", id: "tok_other", name: "other" }, { organisationId: "org_other" });
  for (const verb of ["get", "runs"]) await expect(canaries[verb].query({ id })).rejects.toThrow(/no canary/);
  for (const verb of ["promote", "stop", "dismiss"])
    await expect(canaries[verb].mutate({ id })).rejects.toThrow(/no canary/);

  await api.harness.activate.mutate({ project, version: 2 });
  expect(await read()).toMatchObject({ status: "overtaken", isUnseen: true });
  expect(await inbox()).toMatchObject([{ id }]);
  await expect(start({ version: 2 })).rejects.toThrow(/is the current one/);
  await expect(start({ version: 1, from: 0 })).rejects.toThrow(/has made version 2 current/);
  const both = await Promise.allSettled([start({ version: 1 }), start({ version: "built-in" })]);
  expect(both.map(({ status }) => status).toSorted()).toEqual(["fulfilled", "rejected"]);
});

it("gives about its share of keys to the canary", () => {
  const lots = Array.from({ length: 5000 }, (_, key) => lotOf("can_0123456789abcd", `${key}`));
  expect(lots.filter((lot) => lot < 20).length / lots.length).toBeCloseTo(0.2, 1);
});

describe.runIf(FULL)("at length", () => {
  it("waits for a person once it has held, and goes on being watched", async () => {
    const { id, run, read, inbox, current } = await onTrial("waits", { share: 50, runs: 1 });
    const [tried] = await Promise.all([run("canary", contractOf(solve)), run("current", contractOf(solve))]);
    expect(await read()).toMatchObject({ status: "waiting", question: "held" });
    await belay.api.runs.reject.mutate({ runId: tried.runId, reason: "No." });
    expect(await read()).toMatchObject({ status: "waiting", question: "doubtful" });
    expect(await inbox()).toMatchObject([{ title: "Make version 1 current?", revision: "doubtful" }]);
    expect((await belay.api.canaries.promote.mutate({ id })).status).toBe("promoted");
    expect([await current(), await inbox()]).toEqual([1, []]);
  });

  it("counts a merged result against its side once it is reverted", async () => {
    const { api } = belay;
    const { forge, project, run, atRest, tell } = await openShop(belay);
    const files = [{ path: "system-prompt.md", text: "Use tabs." }];
    await api.harness.save.mutate({ project, basedOn: 0, files, message: "Tabs", draft: true });
    const { id } = await api.canaries.start.mutate({ project, version: 1 });
    const outcome = async () => (await api.canaries.runs.query({ id })).items[0].outcome;
    const runId = await run([write("orders/second.txt", "tea\n")]);
    await api.runs.accept.mutate({ runId });
    const { commit } = await atRest(runId, ({ state }) => state === "merged");
    await until(async () => (await outcome()) === "passed", "the run to count");

    const message = `This reverts commit ${commit}.`;
    forge.git("update-ref", "refs/heads/main", forge.git("commit-tree", "main~^{tree}", "-p", "main", "-m", message));
    await tell({ branch: "main" });
    await until(async () => (await outcome()) === "rejected", "the revert to count");
  });

  it("promotes only an accepted proposal, once, and only onto its baseline", { timeout: 280_000 }, async () => {
    const { api } = belay;
    const project = "proposed";
    const answering = (turnFor) => {
      const again = (request) => [turnFor(request), again];
      return belay.model([again]);
    };
    const remembering = (title, path, text) => () => ({ title, edits: [{ path, text }] });
    const ideas = [
      IDEAS.useless,
      IDEAS.fix,
      remembering(
        "Keep the folder in mind",
        "memory/folders.md",
        "The mail room collects from one place only. Put every report in outbox/.",
      ),
      remembering(
        "Note the house rule",
        "memory/rules.md",
        "Put every report in outbox/. Anything left elsewhere is swept away overnight by the cleaners.",
      ),
    ];
    await api.projects.create.mutate({ name: project });
    for (const each of reportCases({ heldIn: 1 })) await api.cases.save.mutate({ project, suite: "reports", ...each });
    const models = { model: answering(reporter), proposer: answering(proposer(ideas)) };
    const loop = await api.improvements.start.mutate({
      project,
      suite: "reports",
      ...models,
      rounds: 1,
      proposals: 4,
      trials: 1,
    });
    const isOver = async () => (await api.improvements.get.query(loop)).status === "finished";
    await expect.poll(isOver, { timeout: 240_000, interval: 1000 }).toBe(true);
    const [useless, first, second, third] = (await api.improvements.get.query(loop)).rounds[0].proposals;
    const waiting = async () => (await api.inbox.list.query({ project, kind: "proposal" })).items.map(({ id }) => id);
    const promote = ({ id }, more = {}) => api.proposals.promote.mutate({ id, ...more });
    expect((await waiting()).toSorted()).toEqual([first.id, second.id, third.id].toSorted());
    await expect(promote(useless)).rejects.toThrow(/this one was rejected/);

    const tried = await belay.site.belay("proposals", "promote", first.id, "--share", "10", "--json");
    expect(tried.json).toMatchObject({ state: "canary", current: 0, canary: { share: 10, proposalId: first.id } });
    await expect(promote(second)).rejects.toThrow(/on trial as a canary.*belay canary stop/);
    await api.canaries.stop.mutate({ id: tried.json.canary.id });
    await expect(promote(first)).rejects.toThrow(/gave it a canary.*was stopped/);

    await api.harness.activate.mutate({ project, version: second.version });
    expect(await api.proposals.standing.query({ id: second.id })).toMatchObject({ state: "promoted" });
    await expect(promote(third, { canary: {} })).rejects.toMatchObject({
      data: { httpStatus: 409 },
      message: expect.stringMatching(/measured against version 0.*belay harnesses activate 0/),
    });
    expect(await waiting()).toEqual([third.id]);

    await api.harness.rollback.mutate({ project });
    const both = await Promise.allSettled([promote(third), api.proposals.dismiss.mutate({ id: third.id })]);
    expect(both.map(({ status }) => status).toSorted()).toEqual(["fulfilled", "rejected"]);
    expect([await waiting(), await audited(third.id)]).toEqual([[], [expect.anything()]]);
    expect((await belay.site.belay("proposals", "dismiss", third.id)).code).toBe(2);
  });

  it("draws no run that names its version, no trial, no child and no fork", async () => {
    const { api } = belay;
    const project = "family";
    const { id, run, read } = await onTrial(project, { share: 50 });
    const named = await run("canary", contractOf(solve), { harness: "current" });
    const parent = await run("canary", contractOf(call("delegate", { task: "Look." }), finish, solve, solve));
    const fork = await finished((await api.runs.fork.mutate({ runId: parent.runId })).runId);
    const stages = { only: { contract: termsOf(belay.model([OUTAGE])) } };
    const workflow = await run("canary", stringify({ workflow: "one", stages }));
    await api.cases.save.mutate({ project, suite: "s", name: "c", contract: contractOf(solve, solve, solve, solve) });
    const measured = await api.evals.start.mutate({ project, suite: "s", trials: 4 });
    await until(async () => (await api.evals.progress.query(measured)).status === "finished");

    const { rows } = await belay.journal.database.pool.query(
      `SELECT body, parent_id, eval_id FROM runs JOIN events ON run_id = runs.id AND seq = 1
       WHERE project_id = $1 AND num_nonnulls(parent_id, eval_id) > 0`,
      [(await read()).projectId],
    );
    const pins = rows.map(({ body, eval_id }) => [eval_id !== null, JSON.parse(body).harnessVersion?.number ?? 0]);
    expect(pins.toSorted()).toEqual([[false, 1], [false, 1], ...Array.from({ length: 4 }, () => [true, 0])]);
    expect([named.receipt.harnessVersion, fork.receipt.harnessVersion.number]).toEqual([undefined, 1]);
    expect((await api.canaries.runs.query({ id })).items).toMatchObject([
      { runId: workflow.runId, outcome: "fault" },
      { runId: parent.runId, outcome: "passed" },
    ]);
  });

  it(
    "is seen through by commands with no server, also after a kill",
    { timeout: 280_000 },
    async ({ onTestFinished }) => {
      const site = newSite();
      onTestFinished(site.remove);
      await site.withReadyDatabase();
      const json = async (...args) => (await site.belay(...args, "--json")).json;
      const folder = site.repository({ "system-prompt.md": "Use tabs." });
      await site.belay("harnesses", "import", folder, "--draft", "-m", "Tabs");
      const { id } = await json("canary", "start", "1", "--share", "50%", "--runs", "1");
      const contract = site.contract(termsOf(site.replay([solve])));

      const killed = await site.start(["run", contract], { BELAY_CRASH_AT: "canary.in_transaction" }).ended;
      expect(killed.code).not.toBe(0);
      const counts = async () => Object.values((await json("canary")).tally).map(({ passed }) => passed);
      await until(async () => (await counts()).includes(1), "the claim to run out");
      while ((await counts()).includes(0)) await site.belay("run", contract);
      expect((await site.belay("canary", "show", id)).stdout).toContain("Version 1 has held for its runs");
      expect((await site.belay("receipt", (await json("runs"))[0].id)).stdout).toMatch(/Drawn to .*, by the canary/);
      expect((await site.belay("canary", "stop", "--reason", "Enough.")).stdout).toContain("was stopped by");
      expect((await site.belay("canary", "promote")).code).toBe(2);
      expect((await site.belay("canary", "list")).stdout).toMatch(/stopped +1 /);
    },
  );
});
