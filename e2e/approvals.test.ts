import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { startBilling } from "./support/held-billing";
import { useEngine } from "./support/scenarios";
import { call, finish, fix, HAS_SOURCE, shell, together, write, wrongFix } from "./support/scripts";
import { newSite, processesUnder, until } from "./support/site";
import { inTerminal, KEYS } from "./support/terminal";

const belay = useEngine({ BELAY_ALLOW_HOSTS: "127.0.0.1" });
const billing = await startBilling();
afterAll(billing.close);
const { site } = belay;

const GATED = { acceptance: [HAS_SOURCE], approval_required: [{ command: "tee" }, { path: "migrations/**" }] };
const REVIEWER = { kind: "person", id: "usr_reviewer", name: "Reviewer" };
const question = (text) => call("ask_human", { question: text });

const { run } = belay;
const decide = ({ id }, decision, more = {}, actor = REVIEWER) =>
  belay.as(actor).approvals.decide.mutate({ id, decision, ...more });
const detailOf = ({ id }) => belay.api.approvals.get.query({ id });
const pendingOf = async ({ runId }) => (await belay.api.approvals.list.query({ runId })).items;
const diffOf = async ({ runId }) => (await belay.api.runs.diff.query({ runId })).patch;
const refusal = (httpStatus, text) => ({ data: { httpStatus }, message: expect.stringContaining(text) });

describe("approvals", () => {
  it("ask once for each gated call of a reply, run each once, and tell the agent why one was denied", async () => {
    const reply = together(
      shell("echo free >> log"),
      shell("echo approved | tee -a log"),
      shell("echo denied | tee -a log"),
    );
    const result = await run([reply, fix, finish], GATED);
    expect(result).toMatchObject({ status: "waiting", verdict: null, receipt: null });
    const [first, second] = result.pendingApprovals;
    expect(first).toMatchObject({ tool: "run_command", args: { command: "echo approved | tee -a log" } });

    await decide(second, "deny", { reason: "Not on a Friday." });
    await decide(first, "approve");
    const { receipt } = await result.settled();
    expect(receipt.approvals.map(({ decision, by }) => [decision, by])).toEqual([
      ["approved", "Reviewer"],
      ["denied", "Reviewer"],
    ]);
    expect(await diffOf(result)).toContain("@@ -0,0 +1,2 @@\n+free\n+approved\n");
    expect(result.requests()[1].toolResults[2]).toContain("Not on a Friday.");
  });

  it("ask again for a second call with equal arguments", async () => {
    const result = await run([shell("tee x"), shell("tee x")], GATED);
    await decide(result.pendingApprovals[0], "approve");
    const { pendingApprovals } = await result.settled();
    expect(pendingApprovals).toHaveLength(1);
    expect(pendingApprovals[0].id).not.toBe(result.pendingApprovals[0].id);
  });

  it("ask again when the approved path has come to mean another file", async () => {
    const reply = together(
      shell("tee x; mkdir migrations; ln -s 2.sql migrations/1.sql"),
      write("migrations/1.sql", "DROP"),
    );
    const result = await run([reply], GATED);
    for (const approval of result.pendingApprovals) await decide(approval, "approve");
    expect((await result.settled()).pendingApprovals).toMatchObject([{ args: { path: "migrations/2.sql" } }]);
  });

  it("put what a command did to a gated path to a person before any verification", async () => {
    const sneak = shell("mkdir migrations; echo DROP > migrations/1.sql");
    const result = await run([fix, sneak, { text: "Done." }, shell("rm -r migrations"), finish], GATED);
    expect(result.pendingApprovals).toMatchObject([{ tool: "finish", preview: expect.stringContaining("+DROP") }]);
    expect(await result.events("verification.started")).toEqual([]);
    await expect(decide(result.pendingApprovals[0], "approve", { args: { summary: "" } })).rejects.toThrow(
      "is a result",
    );

    await decide(result.pendingApprovals[0], "deny", { reason: "No schema changes." });
    expect((await result.settled()).receipt).toMatchObject({ verdict: "verified", changed: [{ path: "src/add.js" }] });
    expect(result.requests()[3].text).toContain("No schema changes.");
  });

  it("do not cover what a background job wrote to the same file", async () => {
    const job = shell("until [ -e go ]; do sleep 0.05; done; echo DROP >> migrations/1.sql", { background: true });
    const edit = call("edit_file", { path: "migrations/1.sql", old: "table a", new: "table b" });
    const files = { "migrations/1.sql": "create table a;\n" };
    // File tools checkpoint only their own file, so the job's write is still unseen when the edit comes.
    const waitForJob = (request) =>
      request.toolResults.at(-1).includes("DROP")
        ? [edit]
        : [call("read_file", { path: "migrations/1.sql" }), waitForJob];
    const result = await run([job, write("go", ""), waitForJob, finish], GATED, files);
    await decide(result.pendingApprovals[0], "approve");
    expect((await result.settled()).pendingApprovals).toMatchObject([
      { tool: "finish", preview: expect.stringContaining("+DROP") },
    ]);
  });

  it("are not got around by accepting a run that stopped with a denied change", async () => {
    const result = await run([shell("mkdir migrations; touch migrations/1.sql"), finish], {
      ...GATED,
      budget: { turns: 2 },
    });
    await decide(result.pendingApprovals[0], "deny", { reason: "No." });
    expect((await result.settled()).verdict).toBe("stopped");
    await expect(belay.api.runs.accept.mutate({ runId: result.runId })).rejects.toThrow(
      "migrations/1.sql without the approval",
    );
  });

  it("hold no worker: more runs wait than the worker has places, and another still finishes", async () => {
    const waiting = await Promise.all(Array.from({ length: 9 }, () => run([shell("tee x")], GATED)));
    expect(waiting.map(({ status }) => status)).toEqual(Array(9).fill("waiting"));
    expect((await run([fix, finish], GATED)).verdict).toBe("verified");
    const leased = { where: { id: { in: waiting.map(({ runId }) => runId) }, leaseHolder: { not: null } } };
    await until(async () => (await belay.journal.database.prisma.run.count(leased)) === 0, "the leases to end");
  });

  it.runIf(FULL)("do not repeat set-up after the wait", async () => {
    const result = await run([shell("tee x"), fix, finish], { ...GATED, workspace: { setup: "true" } });
    await decide(result.pendingApprovals[0], "approve");
    await result.settled();
    expect(await result.events("workspace.prepared")).toHaveLength(1);
  });
});

describe("an answer", () => {
  it("counts once when two people give one at the same moment, and the other is told who was first", async () => {
    const result = await run([shell("echo once | tee -a log"), finish], GATED);
    const [approval] = result.pendingApprovals;
    const second = { kind: "person", id: "usr_second", name: "Second" };
    const answers = await Promise.allSettled([decide(approval, "approve"), decide(approval, "approve", {}, second)]);
    const { answer } = await detailOf(approval);
    expect(answers.filter(({ reason }) => reason).map(({ reason }) => reason)).toMatchObject([
      refusal(409, `already approved by ${answer.by.name}`),
    ]);
    await result.settled();
    expect(await diffOf(result)).toContain("@@ -0,0 +1 @@\n+once\n");
  });

  it("does not count after a cancel, and the receipt says withdrawn", async () => {
    const result = await run([shell("tee x")], GATED);
    await belay.api.runs.cancel.mutate({ runId: result.runId });
    await expect(decide(result.pendingApprovals[0], "approve")).rejects.toMatchObject(refusal(409, "cancelled"));
    expect(await result.settled()).toMatchObject({
      stopReason: "cancelled",
      receipt: { changed: [], approvals: [{ decision: "withdrawn" }] },
    });
  });

  it("does not count after the expiry, when the run goes on without the call", async () => {
    const policy = [{ command: "tee", then: "ask", expires: "1s" }];
    const result = await belay.start([shell("tee x"), fix, finish], { acceptance: [HAS_SOURCE], policy });
    const { receipt } = await until(async () => {
      const view = await belay.api.runs.get.query({ runId: result.runId });
      return view.receipt && view;
    });
    expect(receipt).toMatchObject({ changed: [{ path: "src/add.js" }], approvals: [{ decision: "expired" }] });
    expect(result.requests()[1].toolResults[0]).toContain("Nobody approved this in time");
    await expect(decide(receipt.approvals[0], "approve")).rejects.toMatchObject(refusal(409, "expired at"));
  });

  it("is not asked for once it is overdue, although no worker has looked", async () => {
    const result = await run([shell("tee x")], GATED);
    const [{ id }] = result.pendingApprovals;
    const before = await belay.api.metrics.summary.query();
    // The run is not due for two weeks, so only the readers can notice.
    await belay.journal.database.prisma.approval.update({ where: { id }, data: { expiresAt: new Date(0) } });
    const answered = await belay.api.approvals.list.query({ runId: result.runId, status: "answered" });
    expect([await pendingOf(result), answered.items]).toMatchObject([[], [{ id, status: "expired" }]]);
    expect(await belay.api.runs.get.query({ runId: result.runId })).toMatchObject({
      status: "queued",
      pendingApprovals: [],
    });
    expect((await belay.api.metrics.summary.query()).pendingApprovals).toBe(before.pendingApprovals - 1);
    expect(await detailOf({ id })).toMatchObject({ mayApprove: false, whyNot: expect.stringContaining("expired") });
  });

  it("may edit the arguments, and leaves the approval pending when policy refuses the edit", async () => {
    const result = await run([write("migrations/1.sql", "DROP\n"), fix, finish], {
      ...GATED,
      constraints: [{ protect: ["test/**"] }],
    });
    const [approval] = result.pendingApprovals;
    const edit = (path, decision = "approve") => decide(approval, decision, { args: { path, content: "ALTER\n" } });
    expect(approval.preview).toContain("+DROP");
    await expect(edit(1)).rejects.toMatchObject(refusal(400, "Invalid arguments"));
    for (const path of ["test/add.test.js", "/workspace/src/../test/add.test.js"])
      await expect(edit(path)).rejects.toMatchObject(refusal(400, "protect test/**"));
    await expect(edit("../out")).rejects.toMatchObject(refusal(400, "outside the workspace"));
    await expect(edit("migrations/1.sql", "deny")).rejects.toMatchObject(refusal(400, "args go with approve"));
    await expect(decide(approval, "approve", { digest: "0".repeat(64) })).rejects.toMatchObject(refusal(409, "digest"));
    expect(await pendingOf(result)).toHaveLength(1);

    await edit("/workspace/migrations/1.sql");
    expect((await result.settled()).verdict).toBe("verified");
    expect(await diffOf(result)).toContain("+ALTER");
    expect(result.requests()[1].toolResults[0]).toContain("Reviewer approved this with other arguments");
  });

  it("to several calls is taken whole or not at all", async () => {
    const calls = together(...["a", "b", "c"].map((name) => shell(`echo ${name} | tee -a log`)));
    const [result, other] = await Promise.all([run([calls, fix, finish], GATED), run([shell("tee x")], GATED)]);
    const [a, b, c, foreign] = [...result.pendingApprovals, ...other.pendingApprovals].map(({ id, digest }) => ({
      id,
      digest,
      decision: "approve",
    }));
    const many = (...answers) => belay.api.approvals.decideMany.mutate({ answers });
    await decide(c, "deny");
    await expect(many(a, b, c)).rejects.toMatchObject(refusal(409, "already denied by Reviewer"));
    await expect(many(a, { ...b, digest: a.digest })).rejects.toMatchObject(refusal(409, "digest"));
    await expect(many(a, { ...b, digest: undefined })).rejects.toMatchObject(refusal(400, "digest"));
    await expect(many(a, foreign)).rejects.toMatchObject(refusal(400, "another run"));
    await expect(many(a, a)).rejects.toMatchObject(refusal(400, "twice"));
    await expect(many()).rejects.toMatchObject(refusal(400, "at least one"));
    expect(await pendingOf(result)).toHaveLength(2);

    await many(a, b);
    await result.settled();
    expect(await diffOf(result)).toContain("@@ -0,0 +1,2 @@\n+a\n+b\n");
  });

  it("to a question reaches the agent, and so does a refusal to give one", async () => {
    const result = await run([together(question("Which currency?"), question("Why?")), fix, finish], GATED);
    const [first, second] = result.pendingApprovals;
    await expect(decide(first, "approve", { args: { question: "?" } })).rejects.toMatchObject(
      refusal(400, "is a question"),
    );
    await decide(first, "approve", { reason: "Euros." });
    await decide(second, "deny", { reason: "Read the brief." });
    await result.settled();
    expect(result.requests()[1].toolResults).toEqual([
      "Reviewer answered: Euros.",
      "Reviewer declined to answer. Reason: Read the brief.",
    ]);
  });
});

describe("an irreversible call", () => {
  it("is approved only by someone other than the author or the author's tokens, who may still deny it", async () => {
    const script = [together(call("close_account", { account: "a" }), call("close_account", { account: "b" })), finish];
    const result = await run(script, { acceptance: [], ...billing.contract });
    const [first, second] = result.pendingApprovals;
    const { actor: author } = await belay.api.me.query();
    for (const actor of [author, { kind: "token", id: "tok_own", name: "own", owner: author.id }]) {
      await expect(decide(first, "approve", {}, actor)).rejects.toMatchObject(refusal(403, "the owner, signed in"));
    }
    expect(await detailOf(first)).toMatchObject({ mayApprove: false, undoing: { possible: false } });
    expect(await site.belay("approve", first.id)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("belay token create"),
    });

    await decide(second, "deny", {}, author);
    await decide(first, "approve");
    await result.settled();
    expect(billing.bodiesAt("/close")).toEqual([{ account: "a" }]);
  });
});

describe("the reviewer", () => {
  it("sees the call, its dry run, its undo and the evidence so far", async () => {
    const invoice = (amount) => call("send_invoice", { to: "a@example.com", amount });
    const script = [
      wrongFix,
      finish,
      invoice(1),
      write("notes.md", "x"),
      call("read_notes", {}),
      { text: "The notes ask for more.", ...invoice(900) },
    ];
    const result = await run(script, { acceptance: [{ file: "invoices.md" }], ...billing.contract });
    await decide(result.pendingApprovals[0], "approve");
    const [approval] = (await result.settled()).pendingApprovals;
    expect(await detailOf(approval)).toMatchObject({
      willHappen: expect.stringMatching(/^Call send_invoice: POST http.*\/invoices$/),
      args: { amount: 900 },
      risk: "external",
      dryRun: { ok: true, output: expect.stringContaining("Would bill 900") },
      undoing: { possible: true, text: expect.stringContaining("void_invoice") },
      definition: { description: "Send one invoice.", input: { required: ["to", "amount"] } },
      mayApprove: true,
      evidence: {
        agentSaid: "The notes ask for more.",
        changed: { items: [{ path: "notes.md", change: "added" }, { path: "src/add.js" }], total: 2 },
        verification: { attempt: 1, verdict: "failed", current: false, checks: [{ status: "failed" }] },
        effects: { items: [{ tool: "send_invoice", args: { amount: 1 }, state: "verified" }] },
        untrusted: {
          items: expect.arrayContaining([
            expect.objectContaining({ tool: "read_notes", from: expect.stringMatching(/^GET http.*notes$/) }),
          ]),
        },
      },
    });
    expect((await detailOf(result.pendingApprovals[0])).evidence).toMatchObject({
      effects: { total: 0 },
      changed: { total: 1 },
    });
    expect((await site.belay("approvals", approval.id)).stdout).toMatch(
      /Call send_invoice.*"amount": 900.*Risk +external.*void_invoice.*Would bill 900.*notes ask for more.*added notes.md.*read_notes.*belay approve/s,
    );
  });

  it.runIf(FULL)("answers several calls, edits one and answers a question from the command line", async () => {
    const calls = together(...["a", "b", "c"].map((name) => shell(`echo ${name} | tee -a log`)), question("Which?"));
    const result = await run([calls, fix, finish], GATED);
    const [a, b, c, asked] = result.pendingApprovals;
    const [notQuestion, notJson] = await Promise.all([
      site.belay("answer", a.id, "no"),
      site.belay("approve", a.id, "--args", "{"),
    ]);
    expect(notQuestion).toMatchObject({ code: 2, stderr: expect.stringContaining("not a question") });
    expect(notJson).toMatchObject({ code: 2, stderr: expect.stringContaining("--args is not JSON") });

    const [many, edited] = await Promise.all([
      site.belay("approve", a.id, b.id),
      site.belay("approve", c.id, "--args", '{"command": "echo edited >> log"}', "--digest", c.digest, "--json"),
      site.belay("answer", asked.id, "That one."),
    ]);
    expect([many.stdout, edited.json]).toEqual([
      expect.stringContaining("Approved all 2."),
      { id: c.id, runId: result.runId, decision: "approve" },
    ]);
    await result.settled();
    expect(await diffOf(result)).toContain("+a\n+b\n+edited\n");
    expect(result.requests()[1].toolResults[3]).toContain("That one.");
  });

  it.runIf(FULL)(
    "answers a question in the terminal, and is not offered to approve their own irreversible call",
    async () => {
      const result = await run([question("Which account?"), call("close_account", { account: "c" })], billing.contract);
      const terminal = inTerminal(site, "resume", result.runId);
      await terminal.answer(/Which account\?.*Decide later/s, KEYS.down + KEYS.enter);
      await terminal.answer(/Your answer/, `Account c.${KEYS.enter}`);
      const shown = await terminal.answer(
        /Risk +irreversible.*cannot undo.*someone else must approve.*Decide later/s,
        KEYS.enter,
      );
      expect(shown).not.toMatch(/Approve\b/);
      expect(await terminal.ended).toBe(3);
      expect(result.requests()[1].toolResults[0]).toContain("Account c.");
    },
  );
});

describe("a cancel", () => {
  it.runIf(FULL)("takes a run that waited across a restart to its finish, with no server and no key", async () => {
    const alone = newSite();
    onTestFinished(alone.remove);
    await alone.model([question("Go on?")]);
    const contract = alone.contract({ objective: "Ask.", agent: { model: "anthropic/claude-sonnet-4-5" } });
    const { code, json } = await alone.belay("run", contract, "--json");
    const cancelled = await alone.start(["cancel", json.runId, "--json"], {
      ANTHROPIC_API_KEY: "",
      ANTHROPIC_BASE_URL: "",
    }).ended;
    expect([code, cancelled.code]).toEqual([3, 0]);
    expect(cancelled.json).toMatchObject({
      stopReason: "cancelled",
      receipt: { approvals: [{ decision: "withdrawn" }] },
    });
  });

  it("ends a running command, and the run gets a receipt", async () => {
    const marker = `cancelled-${process.pid}`;
    const result = await belay.start([shell(`exec node -e 'setInterval(() => {}, 1000)' ${marker}`)]);
    await until(() => processesUnder(marker).length > 0, "the command to start");
    expect(await site.belay("cancel", result.runId, "--reason", "Wrong branch.", "--json")).toMatchObject({
      code: 0,
      json: {
        status: "finished",
        verdict: "stopped",
        receipt: { stop: { reason: "cancelled", detail: expect.stringContaining("Wrong branch.") } },
      },
    });
    await until(() => processesUnder(marker).length === 0, "the command to end");
    await expect(belay.api.runs.cancel.mutate({ runId: result.runId })).rejects.toMatchObject(
      refusal(409, "already finished"),
    );
  });
});

describe("a sentence of approval_required", () => {
  const [SCHEMA, BILLS, API] = ["Any change to the schema.", "Billing a customer.", "Any change to the public API."];
  const statesOf = async ({ runId }) => (await belay.api.receipts.get.query({ runId })).approvalRequired;

  it("needs a person when there is no judge, and accepting approves it without changing what was signed", async () => {
    const result = await run([fix, finish], { acceptance: [HAS_SOURCE], approval_required: [SCHEMA, API] });
    const { runId } = result;
    expect(result.receipt).toMatchObject({
      verdict: "verified",
      approvalRequired: [{ state: "needs_person" }, { state: "needs_person" }],
    });
    const signed = await belay.api.receipts.envelope.query({ runId });
    await expect(belay.api.runs.accept.mutate({ runId, approved: [SCHEMA] })).rejects.toMatchObject(refusal(409, API));

    const terminal = inTerminal(site, "accept", runId);
    await terminal.answer(/Approve: Any change to the schema.*No/s, "y");
    await terminal.answer(/Approve: Any change to the public API.*No/s, KEYS.enter);
    expect(await terminal.ended).toBe(3);

    expect(await site.belay("accept", runId)).toMatchObject({
      code: 0,
      stderr: expect.stringContaining(`you approved: ${API}`),
    });
    const [review] = await result.events("review.recorded");
    expect(review.approved).toEqual([SCHEMA, API]);
    expect(await statesOf(result)).toMatchObject(
      [SCHEMA, API].map((text) => ({ text, state: "approved", by: review.by.name })),
    );
    expect(await belay.api.receipts.envelope.query({ runId })).toEqual(signed);
  });

  it("is ruled on by the judge from the diff and the effects, which never touches the verdict", async () => {
    const rule = (sentence, decision, citation?) =>
      call("rule", { sentence, decision, reason: "As quoted.", citations: citation && [citation] });
    const diff = { source: "diff", name: "src/add.js", quote: "exports.add = (a, b) => a + b" };
    const judge = ({ text }) => {
      const effect = { source: "effect", name: /eff_\w+/.exec(text)[0], quote: "b@example.com" };
      const refused = [rule(1, "rejected", diff), rule(2, "not_triggered")];
      return [together(...refused, rule(1, "not_triggered", diff), rule(2, "triggered", effect), rule(3, "undecided"))];
    };
    const result = await run([fix, call("send_invoice", { to: "b@example.com", amount: 5 }), finish, judge], {
      tools: billing.contract.tools,
      acceptance: [HAS_SOURCE],
      approval_required: [SCHEMA, BILLS, API],
      judge: true,
    });
    await decide(result.pendingApprovals[0], "approve");
    expect((await result.settled()).receipt).toMatchObject({
      verdict: "verified",
      attempts: 1,
      judged: [],
      notVerified: [],
      approvalRequired: [
        { state: "not_triggered", by: expect.stringContaining("the judge anthropic/") },
        { state: "needs_person", ruling: { decision: "triggered", citations: [{ source: "effect" }] } },
        { state: "needs_person", ruling: { decision: "undecided" } },
      ],
    });
    expect((await belay.api.runs.accept.mutate({ runId: result.runId })).approved).toEqual([BILLS, API]);
    expect((await statesOf(result)).map(({ state }) => state)).toEqual(["not_triggered", "approved", "approved"]);
  });
});
