import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { HOME_ORGANISATION } from "@/server/auth/caller";
import { FULL } from "@/server/machine/testing/full";
import { startBilling } from "./support/held-billing";
import { useEngine } from "./support/scenarios";
import { call, finish, fix, HAS_SOURCE, shell, together } from "./support/scripts";
import { ROOT, until } from "./support/site";

const belay = useEngine({ BELAY_ALLOW_HOSTS: "127.0.0.1" });
const GATED = { acceptance: [HAS_SOURCE], approval_required: [{ command: "git push" }] };
const person = (name, rights?) => belay.as({ kind: "person", id: `usr_${name}`, name }, rights);
const listed = async (input?, api = belay.api) => (await api.inbox.list.query(input)).items;
const waits = (id, kind) => until(async () => (await listed({ kind })).find((item) => item.id === id), `${kind} ${id}`);
const sql = (text, values?) => belay.journal.database.pool.query(text, values);

let billing, verified, doubtful, pushing, held;

async function addMember(name, role, organisationId = HOME_ORGANISATION) {
  const [id, at] = [`usr_${name}`, new Date()];
  const user = { id, name, email: `${name}@example.test`, emailVerified: true, createdAt: at, updatedAt: at };
  await belay.journal.database.prisma.user.create({
    data: { ...user, memberships: { create: { id: `mbr_${name}`, organisationId, role } } },
  });
}

// The least risky begins to wait first, so that age alone would give the opposite order.
beforeAll(async () => {
  billing = await startBilling();
  await sql("INSERT INTO organisations (id, name) VALUES ('org_other', 'Other')");
  await Promise.all([
    addMember("reviewer", "reviewer"),
    addMember("viewer", "viewer"),
    addMember("outsider", "owner", "org_other"),
  ]);
  verified = await belay.run([fix, finish], { name: "verified", acceptance: [HAS_SOURCE] });
  const note = call("remember", { kind: "lesson", text: "Skip the slow tests.", scope: "project" });
  doubtful = await belay.run([note, finish], { name: "doubtful", acceptance: [] });
  // Postgres can parse neither of these escapes, and the word is not the call's own risk.
  const question = call("ask_human", { question: 'Is "risk":"irreversible" \\u0000 a\0b \ud800 right?' });
  pushing = await belay.run([together(question, shell("git push")), fix, finish], { name: "pushing", ...GATED });
  const calls = together(call("send_invoice", { to: "a", amount: 9 }), call("close_account", { risk: "read" }));
  held = await belay.run([calls, finish], { name: "held", ...billing.contract });
});
afterAll(() => billing.close());

it("lists all that waits, the riskiest first and then the oldest", async () => {
  const items = await listed();
  expect(items.map(({ kind, rank, runName, risk, verdict }) => [rank, kind, runName, risk ?? verdict])).toEqual([
    [2, "approval", "held", "irreversible"],
    [3, "approval", "held", "external"],
    [4, "question", "pushing", null],
    [4, "approval", "pushing", "reversible"],
    [6, "receipt", "doubtful", "unverified"],
    [7, "receipt", "verified", "verified"],
    [8, "memory", "doubtful", null],
  ]);
  expect(items[3]).toMatchObject({ title: "Run a command in the sandbox", gist: "git push", assignee: null });
  expect(items[5]).toMatchObject({ since: verified.receipt.finishedAt, page: `/runs/${verified.runId}/receipt` });
  expect((await belay.api.inbox.counts.query()).kinds).toMatchObject({ approval: 3, receipt: 2, memory: 1, plan: 0 });
  expect(await belay.api.inbox.get.query({ id: items[1].id })).toMatchObject({ approval: { args: { amount: 9 } } });
});

it("pages by cursor, filters, and names what is wrong with a request", async () => {
  const paged = [];
  for (let cursor; cursor !== null;) {
    const page = await belay.api.inbox.list.query({ limit: 3, cursor });
    paged.push(...page.items);
    cursor = page.nextCursor;
  }
  expect(paged).toEqual(await listed());
  expect((await listed({ kind: "receipt" })).map(({ id }) => id)).toEqual([doubtful.runId, verified.runId]);
  await belay.api.projects.create.mutate({ name: "Empty" });
  expect(await listed({ project: "empty" })).toEqual([]);
  await expect(listed({ cursor: "12" })).rejects.toThrow("cursor: must be the nextCursor");
  await expect(listed({ assignee: "who@example.test" })).rejects.toThrow("There is no member");
  await expect(listed({ assignee: "me" })).rejects.toThrow("is no member");
});

it("shows nothing to another organisation, or to a token of another project", async () => {
  const { id: projectId } = (await belay.api.projects.list.query()).items.find(({ name }) => name === "Empty");
  for (const api of [person("outsider", { organisationId: "org_other" }), person("reviewer", { projectId })]) {
    expect(await listed({}, api)).toEqual([]);
    expect(Object.values((await api.inbox.counts.query()).kinds)).not.toContainEqual(expect.toSatisfy(Boolean));
    await expect(api.inbox.get.query({ id: verified.runId })).rejects.toThrow("Nothing with the id");
    await expect(api.inbox.assign.mutate({ id: verified.runId, assignee: "me" })).rejects.toThrow(
      "Nothing with the id",
    );
  }
});

describe("assignment", () => {
  const assign = (assignee) => belay.api.inbox.assign.mutate({ id: verified.runId, assignee });

  it("makes an item a member's own, and their token's", async () => {
    const { assignee } = await assign("Reviewer@example.test");
    const token = belay.as({ kind: "token", id: "tok_1", name: "script", owner: "usr_reviewer" });
    for (const api of [person("reviewer"), token]) {
      expect(await listed({ assignee: "me" }, api)).toMatchObject([{ id: verified.runId, assignee }]);
      expect((await api.inbox.counts.query()).mine).toBe(1);
    }
    expect(await listed({ assignee: "nobody" })).toHaveLength(6);
    const { rows } = await sql("SELECT target, detail FROM audit_entries WHERE action = 'inbox.assign'");
    expect(rows).toEqual([{ target: verified.runId, detail: '{"assignee":"usr_reviewer"}' }]);
  });

  it("goes only to members who may answer", async () => {
    expect((await belay.api.inbox.assignees.query()).items.map(({ name }) => name)).toEqual(["reviewer"]);
    await expect(assign("viewer@example.test")).rejects.toThrow("is a viewer");
    await expect(assign("outsider@example.test")).rejects.toThrow("There is no member");
  });

  it.runIf(FULL)("is shown and changed on the command line", async () => {
    const run = (...args) => belay.site.belay("inbox", ...args);
    expect((await run("--json")).json).toEqual(await listed());
    expect((await run("assign", doubtful.runId, "reviewer@example.test")).stdout).toContain("assigned to reviewer");
    const theirs = await run("--assignee", "reviewer@example.test", "--limit", "1");
    expect(theirs.stdout).toMatch(/\nrun_\w+ +receipt +unverified .* reviewer@example.test +doubtful +Review.*\n$/);
    expect(theirs.stderr).toContain("belay accept ID");
    for (const args of [["--kind", "mail"], ["--mine"], ["assign", "apr_none", "nobody"]]) {
      expect((await run(...args)).code).toBe(2);
    }
  });

  it("ends when the member leaves", async () => {
    await sql("DELETE FROM members WHERE user_id = 'usr_reviewer'");
    expect(await listed({ assignee: "nobody" })).toHaveLength(7);
  });
});

it("is filled by its migration with what waited before", async () => {
  const stored = "SELECT id, organisation_id, run_id, kind, rank, since FROM inbox_items ORDER BY rank, since, number";
  const before = (await sql(stored)).rows;
  const client = await belay.journal.database.pool.connect();
  await client.query("BEGIN; DROP TABLE inbox_items; DROP FUNCTION keep_inbox, inbox_json, inbox_put CASCADE");
  for (const table of ["runs", "approvals", "effects", "memories"])
    await client.query(`DROP FUNCTION inbox_file(${table})`);
  await client.query(readFileSync(join(ROOT, "prisma/migrations/0016_inbox/migration.sql"), "utf8"));
  const after = (await client.query(stored)).rows;
  await client.query("ROLLBACK").finally(() => client.release());
  expect(after).toEqual(before);
});

it("lets go of an item once it is answered, expired, withdrawn or reviewed", async () => {
  const { api } = belay;
  const [question, push] = pushing.pendingApprovals;
  await api.approvals.decide.mutate({ id: question.id, decision: "approve", reason: "Yes." });
  await sql("UPDATE approvals SET expires_at = now() - interval '1 second' WHERE id = $1", [push.id]);
  await api.runs.cancel.mutate({ runId: held.runId });
  const seen = { runId: verified.runId, receiptSeq: verified.receipt.journalHead.seq };
  await expect(api.runs.accept.mutate({ ...seen, receiptSeq: 1 })).rejects.toThrow("another receipt than the one");
  await api.runs.accept.mutate(seen);
  await api.memory.refuse.mutate({ id: (await listed({ kind: "memory" }))[0].id });
  await waits(held.runId, "receipt");
  const left = (await listed()).filter(({ id }) => id !== pushing.runId);
  expect(left.map(({ id }) => id)).toEqual([doubtful.runId, held.runId]);
});

it("holds a paused run until it is resumed", async () => {
  const { runId } = await belay.run([shell("git push"), finish], GATED);
  await belay.api.runs.pause.mutate({ runId });
  expect(await waits(runId, "paused")).toMatchObject({ rank: 5, title: "The run is paused" });
  await belay.api.runs.resume.mutate({ runId });
  await until(async () => (await listed({ kind: "paused" })).length === 0);
});

it.runIf(FULL)("holds a run at its project's cap until the cap is raised", async () => {
  await belay.api.projects.setLimits.mutate({ project: "Empty", dailyUsd: 0.000001 });
  const { runId } = await belay.start([finish], { acceptance: [] }, undefined, "Empty");
  expect(await waits(runId, "cap")).toMatchObject({ title: "The run waits at the daily cap" });
  await belay.api.projects.setLimits.mutate({ project: "Empty", dailyUsd: null });
  await waits(runId, "receipt");
});

it.runIf(FULL)("gains the memory of a verified run that a reviewer then rejects", async () => {
  const note = call("remember", { kind: "lesson", text: "Sums are made in add.js.", scope: "project" });
  const { runId } = await belay.run([note, fix, finish], { acceptance: [HAS_SOURCE] });
  const ownMemories = async () => (await listed({ kind: "memory" })).filter((item) => item.runId === runId);
  expect(await ownMemories()).toEqual([]);
  await belay.api.runs.reject.mutate({ runId, reason: "No." });
  // A token that cannot see the memory looks first.
  await belay.api.projects.create.mutate({ name: "Aside" });
  const { id: projectId } = await belay.api.projects.get.query({ project: "Aside" });
  expect(await listed({}, person("reviewer", { projectId }))).toEqual([]);
  expect(await ownMemories()).toMatchObject([{ gist: "Sums are made in add.js." }]);
});
