import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { oddServer } from "@/server/gateway/mcp/testing/servers";
import { FULL } from "@/server/machine/testing/full";
import { receiptMarkdown } from "@/server/receipt/markdown";
import { FILE_IS_THERE, startBilling } from "./support/billing";
import { useEngine } from "./support/scenarios";
import { CALCULATOR, call, finish, fix, shell, together, write, wrongFix } from "./support/scripts";
import { processesUnder, until, writeFiles } from "./support/site";

const TOKEN = { kind: "token", id: "tok_1", name: "ci" };
const belay = useEngine({ BELAY_ALLOW_HOSTS: "127.0.0.1" });
let billing, runs;

beforeAll(async () => {
  billing = await startBilling();
  runs = belay.api.runs;
});
afterAll(() => billing.close());

const invoice = (ref, more = {}) => call("send_invoice", { ref, ...more });
const ask = call("ask_human", { question: "May I?" });
const billed = (fields = {}) => ({
  acceptance: FILE_IS_THERE,
  tools: [billing.sendInvoice({ risk: "reversible" })],
  ...fields,
});
const reaches = (runId, ...statuses) =>
  until(async () => {
    const view = await runs.get.query({ runId });
    return statuses.includes(view.status) && view;
  }, `${runId} to be ${statuses}`);
const settled = (runId) => reaches(runId, "finished", "waiting");
const answer = ({ pendingApprovals: [{ id }] }, decision = "approve") =>
  belay.api.approvals.decide.mutate({ id, decision, reason: "So." });
const lastWords = (request) => JSON.stringify(request.body.messages.at(-1).content.at(-1));
const contractOf = async ({ runId }, changes) =>
  stringify({ ...parse((await runs.contract.query({ runId })).text), ...changes });

/** Does something to a run while the service holds its invoice, and replies once the worker has been told. */
function during(ref, act) {
  let resolve;
  const started = new Promise((settle) => (resolve = settle));
  billing.onInvoice(ref, async () => {
    const { runId } = await started;
    let unlisten;
    const told = new Promise((tell) => (unlisten = belay.journal.presence.on("due", (id) => id === runId && tell())));
    await Promise.all([act(runId), told]).finally(unlisten);
  });
  return (run) => (resolve(run), run);
}

function replayFile(turns) {
  return `replay/${belay.site.contract(turns)}`;
}

describe("a pause", () => {
  it("lets the effect in hand end, holds the rest with no worker, and goes on from there", async () => {
    const script = [together(invoice("pause"), fix), finish];
    const run = await belay.start(script, billed()).then(during("pause", (runId) => runs.pause.mutate({ runId })));
    const { runId } = run;
    await reaches(runId, "paused");
    await until(async () => {
      const row = await belay.journal.database.prisma.run.findUnique({ where: { id: runId } });
      return row.leaseHolder === null && row.dueAt === null;
    }, "the worker to let go");
    expect(await run.results()).toMatchObject([{ tool: "send_invoice", status: "ok" }]);

    expect(await belay.site.belay("resume", runId, "--json")).toMatchObject({ code: 0, json: { verdict: "verified" } });
    expect(billing.requestsFor("pause")).toHaveLength(1);
  });

  it("keeps an answer and a message without going on, and can be cancelled", async () => {
    const run = await belay.run([ask, finish], { acceptance: [] });
    const { runId } = run;
    expect(await belay.site.belay("pause", runId)).toMatchObject({ code: 0 });
    await answer(run);
    await runs.message.mutate({ runId, message: "Never mind." });
    await until(async () => (await run.events("message.sent")).length > 0, "the message");
    expect((await runs.get.query({ runId })).status).toBe("paused");

    await runs.cancel.mutate({ runId });
    expect((await reaches(runId, "finished")).receipt).toMatchObject({
      stop: { reason: "cancelled" },
      turns: 1,
      approvals: [{ decision: "approved" }],
      messages: [{ text: "Never mind.", read: false }],
    });
    await expect(runs.pause.mutate({ runId })).rejects.toThrow("already finished");
  });

  it.runIf(FULL)("ends a command that follows the run with exit code 3", async () => {
    const run = await belay.run([ask], { acceptance: [] });
    const model = replayFile([invoice("followed"), finish]);
    const tell = during("followed", (runId) => runs.pause.mutate({ runId }));
    const contract = belay.site.contract(await contractOf(run, billed()));
    const { ended } = belay.site.start(["fork", run.runId, "--contract", contract, "--model", model, "--json"]);
    tell(await until(async () => (await runs.forks.query({ runId: run.runId })).items[0], "the fork"));
    expect(await ended).toMatchObject({ code: 3, json: { status: "paused", receipt: null } });
  });
});

describe("a cancel", () => {
  const stubborn = (marker) => `sh -c 'trap "" TERM; while :; do sleep 1; done' ${marker}`;
  const tree = (marker) => `setsid ${stubborn(`${marker}-setsid`)} & ${stubborn(`${marker}-front`)}`;
  const runningAs = (marker) => processesUnder(`done ${marker}`).filter((line) => line.startsWith("sh -c trap"));
  const cases = {
    "a command, its children, a background job, a service and an MCP server": (marker) => [
      5,
      [shell(stubborn(`${marker}-job`), { background: true }), shell(tree(marker))],
      {
        workspace: { services: [{ name: "db", run: stubborn(`${marker}-service`), ready: "true" }] },
        tools: [{ name: "odd", mcp: oddServer({ command: `${stubborn(`${marker}-mcp`)} & exec node odd.cjs` }) }],
      },
    ],
    "a set-up": (marker) => [2, [], { workspace: { setup: tree(marker) } }],
    "a verification": (marker) => [2, [finish], { acceptance: [{ name: "slow", run: tree(marker) }] }],
  };

  it.each(Object.keys(cases))("ends %s", async (name) => {
    const marker = `cancel-${process.pid}-${name.length}`;
    const [count, script, fields] = cases[name](marker);
    const { runId } = await belay.start(script, { acceptance: [], ...fields });
    await until(() => new Set(runningAs(marker)).size >= count, "every process to start");
    await runs.cancel.mutate({ runId });
    await until(() => processesUnder(marker).length === 0, "every process to end");
    expect((await reaches(runId, "finished")).stopReason).toBe("cancelled");
  });
});

describe("a message", () => {
  it("follows the turn's results, stops an unread finish, and reaches the parent and later attempts", async () => {
    const script = [call("delegate", { task: "Bill." }), together(invoice("told"), finish), finish, finish];
    const tell = during("told", (runId) => runs.message.mutate({ runId, message: "\uFEFFUse\r\neuros.\0" }));
    const fields = billed({ acceptance: [{ file: "notes.md" }] });
    const run = await belay.start([...script, write("notes.md", "€"), finish], fields).then(tell);
    const { receipt } = await run.settled();

    const [, , subagent, parent, nextAttempt] = run.requests();
    expect(subagent.toolResults.at(-1)).toContain("sent a message after you wrote this");
    for (const request of [subagent, parent, nextAttempt]) expect(lastWords(request)).toContain("Use\\neuros.");
    expect(receipt).toMatchObject({ verdict: "verified", attempts: 2, messages: [{ read: true }] });
    expect(receiptMarkdown(receipt)).toMatch(/## MESSAGES\n\n- .*Use euros/);
    await expect(runs.message.mutate({ runId: run.runId, message: "Late." })).rejects.toThrow("already finished");
    await expect(runs.message.mutate({ runId: run.runId, message: " \n" })).rejects.toThrow("must not be empty");
  });
});

describe("a raise", () => {
  it("reopens a run that a budget ended, and its next receipt names the one before", async () => {
    const fields = { acceptance: [{ file: "b" }], budget: { turns: 2, attempts: 1 } };
    const { runId, receipt: first } = await belay.run([write("a", "1"), finish, write("b", "2"), finish], fields);
    const signed = await belay.api.receipts.envelope.query({ runId });
    const refusal = (amounts) => runs.raise.mutate({ runId, ...amounts }).catch(({ message }) => message);
    expect(first.stop.detail).toContain(`belay raise ${runId} --attempts`);
    expect(await refusal({ turns: 9 })).toContain("Raise that too, with --attempts");
    expect(await refusal({ attempts: 2 })).toMatch(/stop again at once.*--turns/);
    expect(await refusal({ attempts: 1 })).toContain("only goes up");
    expect(await refusal({ attempts: 2, usd: "$5" })).toContain("no limit on usd");
    expect(await refusal({ attempts: "1,000" })).toContain("not a whole number");

    const flags = ["--attempts", "2", "--turns", "9", "--minutes", "1h30m", "--json"];
    const { code, json } = await belay.site.belay("raise", runId, ...flags);
    expect(code).toBe(0);
    expect(json.receipt).toMatchObject({
      changed: [{ path: "a" }, { path: "b" }],
      supersedes: first.journalHead,
      raises: [{ budget: "attempts", from: 1, to: 2 }, { budget: "turns" }, { budget: "minutes", to: 90 }],
    });
    expect(await belay.api.receipts.envelope.query({ runId })).not.toEqual(signed);
    const { items } = await runs.list.query({ verdict: "verified" });
    expect(items.find(({ id }) => id === runId)).toMatchObject({ stopReason: null, turns: 4 });
    expect(await refusal({ turns: 20 })).toContain("no budget ended it");
  });

  it("does not reopen a run whose effects are being rolled back", async () => {
    const tools = [billing.sendInvoice({ risk: "reversible", undo: billing.undo }), billing.voidInvoice];
    const { runId } = await belay.run([invoice("undone")], billed({ tools, budget: { turns: 1 } }));
    const rollback = await belay.api.effects.rollback.mutate({ runId });
    await expect(runs.raise.mutate({ runId, turns: 9 })).rejects.toThrow(`${rollback.runId} rolls its effects back`);
  });

  it("goes on with a run whose minutes ran out", async () => {
    const budget = { minutes: "1ms" };
    const run = await belay.run([fix, finish], { acceptance: FILE_IS_THERE, budget });
    const { runId } = run;
    expect(run.stopReason).toBe("minutes");
    expect(await runs.raise.mutate({ runId, minutes: "1h" })).toMatchObject({ reopened: true });
    expect((await run.settled()).verdict).toBe("verified");
  });

  it("counts on a live run, and not after a review", async () => {
    const tell = during("raised", (runId) => runs.raise.mutate({ runId, turns: 2 }));
    const run = await belay.start([invoice("raised"), fix], billed({ budget: { turns: 1 } })).then(tell);
    const { runId, receipt } = await run.settled();
    expect(receipt).toMatchObject({ turns: 2, stop: { reason: "turns" }, supersedes: null });
    await runs.reject.mutate({ runId, reason: "No." });
    await expect(runs.raise.mutate({ runId, turns: 5 })).rejects.toThrow("was rejected");
  });
});

describe("a fork", () => {
  it("starts from a checkpoint with its notes and evidence, and is compared with its parent", async () => {
    const note = call("remember", { kind: "lesson", text: "Multiplying is wrong." });
    const acceptance = [{ name: "sum", run: "grep -q 'a + b' src/add.js" }];
    const script = [together(write("kept.md", "1"), wrongFix, note), finish, write("later.md", "2"), finish];
    const parent = await belay.run([...script, fix, finish], { acceptance, budget: { attempts: 2 } });
    const { items } = await runs.checkpoints.query({ runId: parent.runId });
    const { seq } = items.find(({ kind }) => kind === "verification");
    const contract = await contractOf(parent, { objective: "add really adds." });
    const { runId } = await runs.fork.mutate({ runId: parent.runId, at: seq, contract });

    expect((await settled(runId)).receipt).toMatchObject({
      verdict: "verified",
      attempts: 1,
      turns: 2,
      changed: [{ path: "kept.md" }, { path: "src/add.js" }],
      forkOf: { runId: parent.runId, seq },
    });
    expect(lastWords(parent.requests()[4])).toMatch(/really adds.*Multiplying is wrong.*parent's attempt 1 failed/);
    const compared = await runs.compare.query({ a: parent.runId, b: runId });
    expect(compared).toMatchObject({
      a: { verdict: "failed", turns: 4 },
      b: { verdict: "verified", turns: 2 },
      checks: [{ name: "sum", a: { status: "failed" }, b: { status: "passed" } }],
      contractDiff: expect.stringContaining("+objective: add really adds."),
    });
    expect(compared.resultDiff.patch).toMatch(/later\.md\ndeleted file.*\+exports.add = \(a, b\) => a \+ b/s);
    expect((await belay.site.belay("compare", parent.runId, runId)).stdout).toMatch(/sum +failed +passed/);

    const refusal = (input) => runs.fork.mutate({ runId, ...input }).catch(({ message }) => message);
    const moved = await contractOf(parent, { workspace: { source: parent.source, ref: "other" } });
    expect(await refusal({ contract: moved })).toContain("keeps its parent's base");
    expect(await refusal({ at: 9999 })).toContain("no event 9999");
    const hiding = [{ name: "unseen", run: "ls t", hidden: { t: join(parent.source, "test") } }];
    expect(await refusal({ contract: await contractOf(parent, { acceptance: hiding }) })).toContain("can read it");
  });

  it("never repeats an effect of an ancestor, even one sent after the fork began", async () => {
    const parent = await belay.run([invoice("first"), ask, invoice("second"), finish], billed());
    const child = await runs.fork.mutate({ runId: parent.runId, at: 1, model: replayFile([finish]) });
    const model = replayFile([ask, together(invoice("first"), invoice("second")), invoice("third"), finish]);
    const { runId } = await runs.fork.mutate({ runId: child.runId, model });
    const question = await settled(runId);
    await answer(parent);
    const [, second] = (await parent.settled()).receipt.effects;
    await answer(question);

    const held = await settled(runId);
    expect(held.pendingApprovals).toMatchObject([
      { args: { ref: "third" }, reason: expect.stringContaining(second.id) },
    ]);
    await answer(held);
    expect((await settled(runId)).receipt).toMatchObject({
      verdict: "verified",
      effects: [{ args: { ref: "third" } }],
      inheritedEffects: ["first", "second"].map((ref) => ({ runId: parent.runId, args: { ref }, reused: true })),
    });
    for (const ref of ["first", "second", "third"]) expect(billing.requestsFor(ref)).toHaveLength(1);
    const { events } = await runs.journal.query({ runId });
    const [reused] = events.filter(({ type, tool }) => type === "call.finished" && tool === "send_invoice");
    expect(reused.output).toContain(billing.invoicesFor("first")[0].id);
  });

  it.runIf(FULL)(
    "holds inherited changes to its own scope and approvals, and needs nothing from the disk",
    async () => {
      const { site } = belay;
      const [source, hidden] = [site.repository(CALCULATOR), join(site.folder, "private")];
      writeFiles(hidden, { "case.txt": "unseen" });
      const model = replayFile([write("db/1.sql", "drop"), finish]);
      const acceptance = [{ name: "unseen", run: "grep -q unseen t/case.txt", hidden: { t: hidden } }];
      const fields = { objective: "Migrate.", workspace: { source }, agent: { model }, acceptance };
      const parent = await runs.start.mutate({ contract: stringify(fields) });
      await settled(parent.runId);
      const fork = async (changes, more = { model: replayFile([finish]) }) => {
        const contract = stringify({ ...fields, budget: { attempts: 1 }, ...changes });
        return settled((await runs.fork.mutate({ ...parent, contract, ...more })).runId);
      };
      for (const path of [source, hidden, model.slice("replay/".length)]) rmSync(path, { recursive: true });

      const [same, narrow, gated] = await Promise.all([
        fork({}, {}),
        fork({ scope: ["src/**"] }),
        fork({ approval_required: [{ path: "db/**" }] }),
      ]);
      expect([same.verdict, narrow.verdict]).toEqual(["verified", "failed"]);
      expect(gated.pendingApprovals).toMatchObject([{ kind: "result", preview: expect.stringContaining("db/1.sql") }]);
    },
  );

  it("gives a token neither the operator's secrets nor a source outside the roots", async () => {
    const secret = "tok-4f9a1c7e2b8d5063";
    const tool = billing.sendInvoice({ risk: "reversible" });
    tool.http.headers = { Authorization: "${secrets.KEY}" };
    const source = belay.site.repository(CALCULATOR);
    const fields = { objective: "Bill.", workspace: { source }, tools: [tool], agent: { model: replayFile([finish]) } };
    const parent = await runs.start.mutate({ contract: stringify(fields), secrets: { KEY: secret } });
    const bill = async (api, ref) => {
      const { runId } = await api.runs.fork.mutate({ ...parent, model: replayFile([invoice(ref), finish]) });
      const view = await settled(runId);
      if (view.status === "waiting") await answer(view).then(() => settled(runId));
      return billing.requestsFor(ref).length;
    };
    expect(await Promise.all([bill(belay.api, "operator"), bill(belay.as(TOKEN), "token")])).toEqual([1, 0]);

    const { roots } = belay.settings;
    belay.settings.roots = [];
    const refused = await belay
      .as(TOKEN)
      .runs.fork.mutate(parent)
      .catch(({ message }) => message);
    belay.settings.roots = roots;
    expect(refused).toContain("not under a permitted folder");
  });
});
