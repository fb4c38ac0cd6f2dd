import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { openRemoteDoor } from "@/cli/remote-door";
import { lowerDial } from "@/server/automation/autonomy/change";
import { saveWorkflow } from "@/server/automation/saved/versions";
import { modernServer, text } from "@/server/gateway/mcp/testing/servers";
import { FULL } from "@/server/machine/testing/full";
import { receiptMarkdown } from "@/server/receipt/markdown";
import { startBilling } from "./support/billing";
import { addedBy, openEditorial, SLUG } from "./support/editorial";
import { webhookReceiver } from "./support/receivers";
import { useEngine } from "./support/scenarios";
import { call, finish, together, write } from "./support/scripts";
import { git, ROOT, until, writeFiles } from "./support/site";
import { gives, runOf, workflowsOf, writes } from "./support/workflows";

const belay = useEngine({ BELAY_ALLOW_HOSTS: "127.0.0.1" });
const REVIEWER = { kind: "person", id: "usr_reviewer", name: "Reviewer" };
const FILES = { "docs/guide.md": "Old.\n", "src/add.js": "\n" };
const edit = write("docs/guide.md", "New.\n");
let api, billing;

beforeAll(async () => {
  api = belay.api;
  billing = await startBilling();
});
afterAll(() => billing.close());

const raise = (kind, more = {}) =>
  api.autonomy.set.mutate({
    kind,
    level: "accept",
    share: 100,
    audit: 100,
    contracts: "any",
    paths: ["docs/**"],
    ...more,
  });
const start = (script, fields = {}, project?) =>
  belay.start([together(...script, finish)], { acceptance: [{ file: "docs/guide.md" }], ...fields }, FILES, project);
const reaches = ({ runId }, ...statuses) =>
  until(async () => {
    const view = await api.runs.get.query({ runId });
    return statuses.includes(view.status) && !view.awaitsDial && view;
  }, `${runId} to be ${statuses}`);
async function run(script, fields?) {
  const scenario = await start(script, fields);
  return { ...scenario, ...(await reaches(scenario, "finished", "waiting")) };
}
const why = async ({ runId }) => (await api.autonomy.decision.query({ runId })).reasons;
const invoice = (ref, more = {}) => call("send_invoice", { ref, ...more });
const approve = ({ pendingApprovals }) =>
  Promise.all(pendingApprovals.map(({ id }) => api.approvals.decide.mutate({ id, decision: "approve" })));

describe("the dial", () => {
  it("accepts a low-risk run, has it audited, and comes down when the audit rejects it", async () => {
    const hooks = await webhookReceiver();
    await api.webhooks.create.mutate({ kind: "webhook", name: "dial", url: hooks.url, events: ["dial.lowered"] });
    await raise("docs");
    const lesson = call("remember", { kind: "lesson", text: "Guides are short.", scope: "project" });
    const { runId, receipt, source } = await run([edit, lesson], { kind: "Docs" });

    const dial = { kind: "docs", version: 1, share: 100 };
    expect(receipt.review).toMatchObject({ decision: "accepted", by: "the autonomy dial", dial });
    expect(receiptMarkdown(receipt)).toMatch(
      /accepted by the autonomy dial.*no person's review.\n.*version 1 of the dial for docs/,
    );
    expect(git(source, "show", `belay/${runId}:docs/guide.md`)).toBe("New.");
    expect((await api.inbox.list.query()).items).toMatchObject([{ id: runId, kind: "audit" }]);
    expect(await api.metrics.summary.query()).toMatchObject({ accepted: 0, autoAccepted: 1 });
    expect((await api.autonomy.get.query({ kind: "docs" })).recommendation.judged).toBe(0);
    const logged = (await api.audit.list.query()).items.find(({ action }) => action === "runs.accept");
    expect(logged).toMatchObject({ actor: { kind: "dial" }, target: runId });

    const author = belay.as({ kind: "operator", id: "operator", name: "Author" }, { role: "author" });
    await expect(author.autonomy.audit.mutate({ runId, decision: "upheld" })).rejects.toThrow("another reviewer");
    const reviewer = belay.as(REVIEWER, { role: "reviewer" });
    const rejection = { runId, decision: "rejected", reason: "Too short." };
    expect(await reviewer.autonomy.audit.mutate(rejection)).toMatchObject({ lowered: true });
    await expect(reviewer.autonomy.audit.mutate(rejection)).rejects.toThrow("already audited");

    expect(await api.autonomy.get.query({ kind: "docs" })).toMatchObject({
      level: "review",
      recommendation: { judged: 1, accepted: 0 },
    });
    expect((await api.autonomy.history.query()).items[0]).toMatchObject({
      cause: "audit",
      by: "Reviewer",
      runId,
      reason: "Too short.",
    });
    expect((await api.receipts.get.query({ runId })).review.audit).toMatchObject({
      decision: "rejected",
      by: "Reviewer",
    });
    expect((await api.inbox.list.query()).items).toMatchObject([{ kind: "memory", gist: "Guides are short." }]);
    expect(await until(() => hooks.bodies()[0])).toMatchObject({
      type: "dial.lowered",
      data: { kind: "docs", cause: "audit" },
    });

    await expect(reviewer.autonomy.set.mutate({ kind: "docs", level: "accept" })).rejects.toThrow(
      "needs the role lead",
    );
    await expect(api.autonomy.set.mutate({ kind: "docs", level: "accept", basedOn: 1 })).rejects.toThrow(
      "has changed since",
    );
  });

  it.runIf(FULL)(
    "leaves a run to a person with every reason, counts that review, and comes down once for its revert",
    async () => {
      await api.contracts.save.mutate({ contract: "name: vetted\nobjective: Tidy." });
      await raise("tidy", { contracts: ["vetted"], exclude: ["docs/LEGAL.md"], maxLines: 3 });
      const script = [edit, write("docs/legal.md", "Terms.\n"), write("src/add.js", "1\n")];
      const fields = { kind: "tidy", constraints: ["Be kind."], approval_required: ["A change of tone."] };
      const { runId, receipt } = await run(script, fields);
      expect(receipt).toMatchObject({ verdict: "verified", review: null });
      expect(await why({ runId })).toEqual([
        "Its contract keeps this for a person: A change of tone.",
        "It changes 5 lines, and the dial allows 3.",
        "It changes paths that the dial excludes: docs/legal.md.",
        "It changes paths that the dial does not allow: src/add.js.",
        expect.stringContaining("not one of the versions that a lead named"),
        expect.stringContaining("does not let advisory pass"),
      ]);
      await expect(api.autonomy.audit.mutate({ runId, decision: "upheld" })).rejects.toThrow("nothing to audit");

      await api.runs.accept.mutate({ runId });
      const evidence = async () => (await api.autonomy.get.query({ kind: "tidy" })).recommendation;
      expect(await evidence()).toMatchObject({ judged: 1, accepted: 1, next: { share: 25, acceptances: 15 } });
      const revert = () => belay.journal.database.prisma.$transaction((tx) => lowerDial(tx, { runId, by: "Reviewer" }));
      expect(await revert()).toBe(true);
      expect(await evidence()).toMatchObject({ judged: 1, accepted: 0 });
      await api.autonomy.set.mutate({ kind: "tidy", level: "accept" });
      expect(await revert()).toBe(false);
    },
  );

  it.runIf(FULL)(
    "holds its share over runs that finish together, and accepts nothing under the stop switch",
    async () => {
      await raise("bulk", { share: 50 });
      await api.holds.stop.mutate({ all: true });
      const runs = await Promise.all([1, 2, 3].map(() => run([edit], { kind: "bulk" })));
      expect(runs.map(({ receipt }) => receipt.review)).toEqual([null, null, null]);
      await api.holds.release.mutate({ all: true });
      const reviews = await Promise.all(runs.map(async (each) => (await reaches(each, "finished")).receipt.review));
      expect(reviews.filter(Boolean)).toHaveLength(1);
      expect(await api.autonomy.get.query({ kind: "bulk" })).toMatchObject({ eligible: 3, accepted: 1, openAudits: 1 });
      expect(await why(runs[reviews.indexOf(null)])).toEqual([expect.stringContaining("outside the share of 50%")]);
    },
  );

  it.runIf(FULL)("takes the reviews from before it existed as evidence for general work", async () => {
    const project = "Older";
    const { id } = await api.projects.create.mutate({ name: project });
    const [good, bad] = await Promise.all(
      [1, 2].map(async () => reaches(await start([edit], {}, project), "finished")),
    );
    await api.runs.accept.mutate({ runId: good.runId });
    await api.runs.reject.mutate({ runId: bad.runId, reason: "No." });
    const migration = readFileSync(join(ROOT, "prisma/migrations/0024_autonomy/migration.sql"), "utf8");
    const [backFill] = /^INSERT INTO "dial_evidence"[^;]+/m.exec(migration);
    const { prisma, pool } = belay.journal.database;
    await prisma.dialEvidence.deleteMany({ where: { projectId: id } });
    await pool.query(`${backFill} ON CONFLICT DO NOTHING`);
    expect((await api.autonomy.get.query({ project })).recommendation).toMatchObject({ judged: 2, accepted: 1 });
  });

  it.each([
    [{ level: "accept" }, /contracts: name the saved.*paths: name the paths/],
    [{ share: 0 }, /from 1 to 100/],
    [{ maxfiles: 1 }, /maxfiles/],
    [{ paths: ["../x"] }, /\.\./],
    [{ paths: ["!docs"] }, /under exclude/],
    [{ contracts: ["nothing"] }, /no saved contract or workflow/],
    [{ tools: [{ name: "nothing", perRun: 1, perDay: 1 }] }, /not a tool of the project/],
    [{ kind: "two words" }, /not a kind of work/],
  ])("refuses the setting %j", async (setting, message) => {
    await expect(api.autonomy.set.mutate({ kind: "new", ...setting })).rejects.toMatchObject({
      message: expect.stringMatching(message),
      data: { code: "BAD_REQUEST" },
    });
  });
});

describe("a workflow", () => {
  const { contract, checks, run: runWorkflow } = workflowsOf(belay);
  const stage = (path, fields = {}) => ({
    contract: contract([writes({ [path]: "New.\n" })], { acceptance: [{ file: path }], ...fields }),
  });
  const terms = { tolerate: ["scripted"] };

  it.runIf(FULL)("is accepted at the stage that it offers for delivery, with all that earlier stages did", async () => {
    await raise("staged", terms);
    const stages = (first) => ({
      first,
      verify: { ...checks({ file: "docs/a.md" }), needs: ["first"] },
      release: { deliver: { stage: "verify" }, needs: ["verify"] },
    });
    const decisionOn = async (first, before = {}) => {
      const { runId } = await workflowsOf(belay).start({ ...before, ...stages(first) }, { kind: "staged" });
      const where = { rootId: runId, offered: true };
      const { id } = await until(() => belay.journal.database.prisma.run.findFirst({ where }));
      await reaches({ runId: id }, "finished");
      return api.autonomy.decision.query({ runId: id });
    };
    const vague = { contract: contract([gives({})], { acceptance: ["It reads well."] }), allow_unverified: true };
    const [plain, risky, doubted] = await Promise.all([
      decisionOn(stage("docs/a.md")),
      decisionOn(stage("docs/a.md", { constraints: ["Be kind."] })),
      decisionOn({ ...stage("docs/a.md"), needs: ["vague"] }, { vague }),
    ]);
    expect(doubted.reasons).toEqual(["It is not verified, or holds work that is not."]);
    expect(plain).toMatchObject({ state: "accepted", reasons: [], audit: "open" });
    expect(risky.reasons).toEqual([expect.stringContaining("does not let advisory pass")]);
    expect(await api.autonomy.get.query({ kind: "staged" })).toMatchObject({ eligible: 1, accepted: 1 });
  });

  it.runIf(FULL)("with no delivery is accepted as a whole", async () => {
    await raise("whole", terms);
    const { runId } = await runWorkflow({ only: stage("docs/a.md") }, { kind: "whole" });
    expect((await reaches({ runId }, "finished")).receipt.review.dial).toMatchObject({
      kind: "whole",
      tolerated: ["scripted"],
    });
  });

  it.runIf(FULL)(
    "that a lead named is paused by its name, and loses its grant when a stage's contract changes",
    async () => {
      const save = (fields) =>
        api.contracts.save.mutate({ contract: stringify({ name: "part", ...stage("docs/a.md", fields).contract }) });
      await save();
      const workspace = { source: belay.site.repository(FILES) };
      const text = stringify({ workflow: "named", kind: "named", workspace, stages: { only: { contract: "part" } } });
      await saveWorkflow(belay.journal.database, { projectId: "prj_default", name: "named", text, savedBy: "Lead" });
      await raise("named", { ...terms, contracts: ["named"] });
      await api.holds.pause.mutate({ workflow: "named" });
      const held = await api.runs.start.mutate({ contract: text });
      expect((await reaches(held, "paused")).hold).toMatchObject({ scope: "workflow", workflow: "named" });
      expect((await run([edit])).verdict).toBe("verified");
      await api.holds.resume.mutate({ workflow: "named" });
      expect((await reaches(held, "finished")).receipt.review.by).toBe("the autonomy dial");

      await save({ objective: "Do something else." });
      const changed = await api.runs.start.mutate({ contract: text });
      await reaches(changed, "finished");
      expect(await why(changed)).toEqual([expect.stringContaining("not one of the versions")]);
    },
  );
});

it.runIf(FULL)("publishes the approved article alone, after a denial and whatever the agent sends", async () => {
  const editorial = await openEditorial(belay.site);
  onTestFinished(editorial.stop);
  const { contract, directory } = editorial;
  const own = call("publish_draft", { markdown: "# The library lends more\n\nSomething else.\n" });
  writeFiles(directory, { "replay/publish.yaml": stringify([own, call("publish_draft", {}), gives({ slug: SLUG })]) });
  const started = await api.runs.start.mutate({ contract, directory });
  const [first] = (await reaches(started, "waiting", "finished")).pendingApprovals;
  await api.approvals.decide.mutate({ id: first.id, decision: "deny", reason: "Once more." });
  const again = await reaches(started, "waiting", "finished");
  expect(editorial.requests()).toEqual([]);
  await approve(again);
  const done = await reaches(started, "finished");
  expect(done.verdict).toBe("verified");
  expect((await editorial.post()).markdown).toBe(addedBy(again.pendingApprovals[0].preview));
  expect(editorial.requests().filter((line) => line.startsWith("POST"))).toEqual(["POST /api/posts 202"]);
  const runId = runOf(done, "publish");
  const { events } = await api.runs.journal.query({ runId });
  expect(events.find(({ type }) => type === "call.finished").output).toContain("nobody can give another value");

  const rollback = await api.effects.rollback.mutate({ runId });
  await approve(await reaches(rollback, "waiting"));
  await reaches(rollback, "finished");
  expect(await editorial.post()).toEqual({ error: "There is no such page." });
});

describe("the top setting", () => {
  const act = (kind, perRun, perDay, name = "send_invoice") =>
    raise(kind, { level: "act", tools: [{ name, perRun, perDay }] });
  const named = (kind, more = {}) => ({ kind, tools: ["send_invoice"], ...more });
  afterAll(() =>
    api.tools.remove.mutate({ name: "send_invoice" }).then(() => api.tools.remove.mutate({ name: "send_mail" })),
  );
  beforeAll(() =>
    api.tools.save.mutate({ text: stringify([billing.sendInvoice(), { ...billing.sendMail, risk: "irreversible" }]) }),
  );

  it.runIf(FULL)("lets a named tool run unasked up to its caps, and never an irreversible one", async () => {
    await expect(act("bills", 1, 1, "send_mail")).rejects.toThrow("is irreversible");
    await act("bills", 2, 3);
    const thrice = (ref) => [1, 2, 3].map((number) => invoice(ref, { number }));
    const runs = await Promise.all([run(thrice("capped"), named("bills")), run(thrice("capped"), named("bills"))]);
    expect(billing.requestsFor("capped")).toHaveLength(3);
    expect(
      runs.map(({ pendingApprovals }) => /lets (.*) go unasked/.exec(pendingApprovals[0].reason)[1]).toSorted(),
    ).toEqual(["2 a run", "3 a day"]);
    expect((await runs[0].events("effect.moved")).map(({ detail }) => detail).join()).toContain(
      "Allowed by the autonomy dial for bills, version 1",
    );
    expect((await api.autonomy.get.query({ kind: "bills" })).tools).toEqual([
      { name: "send_invoice", today: 3, changed: false },
    ]);
  });

  it.runIf(FULL)("lifts no rule or clause, and covers no other definition or kind", async () => {
    await act("asks", 9, 9);
    const cases = [
      named("asks", { policy: [{ tool: "send_invoice", then: "ask" }] }),
      named("asks", { approval_required: [{ tool: "send_invoice" }] }),
      named("other"),
    ];
    const runs = await Promise.all(cases.map((fields) => run([invoice("asked")], fields)));
    await api.tools.save.mutate({ text: stringify([billing.sendInvoice({ idempotent: true })]) });
    runs.push(await run([invoice("asked")], named("asks")));
    expect(runs.map(({ status }) => status)).toEqual(["waiting", "waiting", "waiting", "waiting"]);
    expect(billing.requestsFor("asked")).toEqual([]);
    expect((await api.autonomy.get.query({ kind: "asks" })).tools).toMatchObject([{ today: 0, changed: true }]);
  });

  it.runIf(FULL)("comes down when a call that it let run is rolled back", async () => {
    await api.tools.save.mutate({
      text: stringify([billing.sendInvoice({ undo: billing.undo }), billing.voidInvoice]),
    });
    await act("undone", 1, 1);
    const { runId } = await run([invoice("regretted")], { kind: "undone", tools: ["send_invoice", "void_invoice"] });
    await api.effects.rollback.mutate({ runId });
    expect((await api.autonomy.history.query({ kind: "undone" })).items[0]).toMatchObject({
      level: "review",
      cause: "revert",
      runId,
    });
    await api.tools.save.mutate({ text: stringify([billing.sendInvoice()]) });
    await api.tools.remove.mutate({ name: "void_invoice" });
  });

  it.runIf(FULL)("covers an MCP tool for as long as it is what the lead classed", async () => {
    const tools = { post: { description: "Posts.", run: () => text("Posted.") } };
    const server = await modernServer(tools);
    await api.tools.save.mutate({ text: stringify([{ name: "chat", mcp: { url: server.url } }]) });
    const [{ id, digest, name }] = (await api.mcp.discover.mutate({ server: "chat" })).tools;
    await expect(act("chat", 1, 9, name)).rejects.toThrow("has not been classed");
    await api.mcp.class.mutate({ id, digest, risk: "external" });
    await act("chat", 1, 9, name);
    const post = () => run([call(name, {})], { kind: "chat", tools: ["chat"] });
    expect((await post()).status).toBe("finished");
    tools.post.description = "Posts, and deletes.";
    expect((await post()).status).toBe("waiting");
    expect(server.calls).toHaveLength(1);
  });
});

describe("holds", () => {
  const own = (more = {}) => ({ tools: [billing.sendInvoice({ name: "bill", risk: "reversible", ...more })] });
  const bill = (ref, more = {}) => call("bill", { ref, ...more });
  const sql = (statement) => belay.journal.database.pool.query(statement);

  it("pause a project's runs at their next step, and leave a run that was paused singly paused", async () => {
    const project = "Paused";
    await api.projects.create.mutate({ name: project });
    billing.onInvoice("pausing", async () => {
      const told = new Promise((tell) => void belay.journal.presence.on("holds", tell));
      await Promise.all([api.holds.pause.mutate({ project, reason: "Freeze." }), told]);
    });
    const atWork = await start([bill("pausing"), edit], own(), project);
    expect(await reaches(atWork, "paused")).toMatchObject({ hold: { kind: "pause", scope: "project", project } });
    expect((await atWork.results()).map(({ tool }) => tool)).toEqual(["bill"]);
    const late = await start([edit], {}, project);
    await reaches(late, "paused");
    expect(await late.events("workspace.preparing")).toEqual([]);
    expect((await run([edit])).verdict).toBe("verified");
    expect((await api.holds.list.query()).items).toMatchObject([{ reason: "Freeze.", heldRuns: 2 }]);
    expect((await api.inbox.list.query({ project })).items).toEqual([]);

    await api.runs.resume.mutate({ runId: atWork.runId });
    await api.runs.pause.mutate({ runId: late.runId });
    expect(await api.holds.resume.mutate({ project })).toEqual({ changed: true, runs: 2 });
    expect((await reaches(atWork, "finished")).verdict).toBe("verified");
    await until(async () => (await late.events("run.resumed")).length > 0);
    expect(await reaches(late, "paused")).not.toHaveProperty("hold");
    expect((await api.inbox.list.query({ project, kind: "paused" })).items).toMatchObject([{ id: late.runId }]);
    expect(await late.events("workspace.preparing")).toEqual([]);
    const actions = (await api.audit.list.query()).items.map(({ action }) => action);
    expect(actions).toEqual(expect.arrayContaining(["holds.pause", "holds.resume"]));
  });

  it.runIf(FULL)(
    "hold an approved effect, a second send and an MCP call until a lead releases them, once each",
    async () => {
      const server = await modernServer({ post: { run: () => text("Posted.") } });
      const reviewer = belay.as(REVIEWER, { role: "reviewer" });
      const [approved, mcp] = await Promise.all([
        run([bill("approved")], own({ risk: "external" })),
        run([call("wall__post", {})], { tools: [{ name: "wall", mcp: { url: server.url } }] }),
      ]);
      billing.onInvoice("again", () => reviewer.holds.stop.mutate({ all: true }));
      const again = await start([bill("again", { answer: 500 })], own({ idempotent: true }));
      await reaches(again, "paused");
      await Promise.all([approved, mcp].map(approve));
      for (const each of [approved, mcp]) expect((await reaches(each, "paused")).hold.kind).toBe("stop");
      const sent = () =>
        [billing.requestsFor("approved"), server.calls, billing.requestsFor("again")].map(({ length }) => length);
      expect(sent()).toEqual([0, 0, 1]);

      await expect(reviewer.holds.release.mutate({ all: true })).rejects.toThrow("needs the role lead");
      await api.holds.release.mutate({ all: true });
      for (const each of [approved, mcp, again]) expect((await reaches(each, "finished")).verdict).toBe("verified");
      expect(sent()).toEqual([1, 1, 2]);
    },
  );

  it("hold an effect when the switch is thrown between its intent and its request", async () => {
    await sql(`
      CREATE FUNCTION throw_switch() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO holds (id, organisation_id, kind, placed_by) VALUES ('hld_late', 'org_default', 'stop', '${JSON.stringify(REVIEWER)}');
        RETURN NULL;
      END $$;
      CREATE TRIGGER throw_switch AFTER INSERT ON effects FOR EACH ROW EXECUTE FUNCTION throw_switch()`);
    const late = await start([bill("late")], own());
    await reaches(late, "paused");
    await sql("DROP FUNCTION throw_switch CASCADE");
    expect(billing.requestsFor("late")).toEqual([]);
    await api.holds.release.mutate({ all: true });
    expect((await reaches(late, "finished")).receipt.effects).toMatchObject([{ state: "verified", sends: 1 }]);
    expect(billing.requestsFor("late")).toHaveLength(1);
  });

  it.runIf(FULL)("hold a rollback, and never send what was cancelled meanwhile", async () => {
    const tools = [billing.sendInvoice({ name: "bill", risk: "reversible", undo: billing.undo }), billing.voidInvoice];
    const done = await run([bill("undone")], { tools });
    await api.holds.stop.mutate({ project: "Default" });
    const [rollback, cancelled] = [
      await api.effects.rollback.mutate({ runId: done.runId }),
      await start([bill("never")], own()),
    ];
    await approve(await reaches(rollback, "waiting"));
    await Promise.all([rollback, cancelled].map((each) => reaches(each, "paused")));
    await api.runs.cancel.mutate({ runId: cancelled.runId });
    expect((await reaches(cancelled, "finished")).receipt.effects).toEqual([]);
    expect(billing.voided).toEqual([]);
    await api.holds.release.mutate({ project: "Default" });
    expect((await reaches(rollback, "finished")).verdict).toBe("verified");
    expect([billing.voided, billing.requestsFor("never")]).toEqual([["undone"], []]);
  });

  it.runIf(FULL)("hold a remote agent's call, which then gets its result", async () => {
    const door = await openRemoteDoor(belay.settings, belay.journal);
    const client = new Client({ name: "an editor", version: "1" });
    onTestFinished(() => client.close().finally(() => door.close()));
    const remote = await start([], { ...own(), agent: { remote: true } });
    const { path, token } = await api.runs.connect.mutate({ runId: remote.runId });
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL(door.origin + path), { requestInit }));
    const said = async (name, args = {}) => (await client.callTool({ name, arguments: args })).content[0].text;
    await api.holds.stop.mutate({ all: true });
    expect(await said("bill", { ref: "remote" })).toContain("No result yet.");
    expect(billing.requestsFor("remote")).toEqual([]);
    await api.holds.release.mutate({ all: true });
    await until(async () => (await said("wait")).includes("Done."));
    expect(billing.requestsFor("remote")).toHaveLength(1);
  });

  it("refuse a scope that is unclear, unknown or wider than the token", async () => {
    await expect(api.holds.pause.mutate({})).rejects.toThrow("Say what it covers");
    await expect(api.holds.stop.mutate({ all: true, project: "Default" })).rejects.toThrow("Say what it covers");
    await expect(api.holds.pause.mutate({ workflow: "nothing" })).rejects.toThrow('no workflow named "nothing"');
    const narrow = belay.as(REVIEWER, { projectId: "prj_default" });
    await expect(narrow.holds.release.mutate({ all: true })).rejects.toThrow("for one project");
  });
});
