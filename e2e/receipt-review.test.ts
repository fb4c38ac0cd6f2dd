import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, it } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { useEngine } from "./support/scenarios";
import { CALCULATOR, call, finish, fix, HAS_SOURCE, shell, together, write } from "./support/scripts";
import { ROOT, until } from "./support/site";

const belay = useEngine();
const QUICK = { acceptance: [HAS_SOURCE] };
const person = (id) => belay.as({ kind: "person", id, name: `${id}@example.test` }, { role: "reviewer" });
const found = async (search) => (await belay.api.receipts.search.query(search)).items.map(({ runId }) => runId);
const finished = (runId) => until(async () => (await belay.api.runs.get.query({ runId })).receipt);
let sums, notes;

beforeAll(async () => {
  await belay.api.projects.create.mutate({ name: "Docs" });
  const decide = call("remember", { kind: "decision", text: "Keep the arrow functions." });
  sums = await belay.run([together(fix, decide), finish, write("why.md", "Sums.\n"), finish], QUICK);
  const fields = { objective: "Write the release notes.", acceptance: ["They read well."] };
  notes = await belay.start([write("docs/notes.md", "Hello\n"), finish], fields, CALCULATOR, "Docs");
  Object.assign(notes, await notes.settled());
});

describe("the search", () => {
  it("finds a receipt by each filter as soon as its run has finished", async () => {
    const { finishedAt } = notes.receipt;
    for (const search of [
      { text: "released note" },
      { text: notes.runId },
      { project: "docs" },
      { verdict: "unverified" },
      { agent: notes.model },
      { path: "docs" },
      { from: finishedAt, to: finishedAt.slice(0, 10) },
    ]) {
      expect(await found(search), JSON.stringify(search)).toEqual([notes.runId]);
    }
    expect(await found({ text: "arrow", path: "*.js", agent: "built-in", review: "none" })).toEqual([sums.runId]);
    expect(await found({ text: "arrow", verdict: "unverified" })).toEqual([]);
    expect((await belay.api.receipts.agents.query()).agents).toEqual([sums.model, notes.model, "built-in"]);
  });

  it("shows another organisation nothing, and a token of one project only its own", async () => {
    const actor = { kind: "token", id: "tok", name: "token" };
    expect((await belay.as(actor, { organisationId: "other" }).receipts.search.query()).items).toEqual([]);
    const held = belay.as(actor, { projectId: "prj_default" }).receipts.search;
    expect(await held.query({ limit: 1 })).toMatchObject({ items: [{ runId: sums.runId }], nextCursor: null });
    await expect(held.query({ project: "Docs" })).rejects.toThrow(/no project/);
  });

  it("pages, and says what is wrong with a filter", async () => {
    const first = await belay.api.receipts.search.query({ limit: 1 });
    expect(first).toMatchObject({ items: [{ runId: notes.runId, changed: 1, notVerified: 1 }], indexing: false });
    const second = await belay.api.receipts.search.query({ limit: 1, cursor: first.nextCursor });
    expect(second).toMatchObject({ items: [{ runId: sums.runId }], nextCursor: null });
    expect(await found({ cursor: "999999999999999", from: "0001-01-01", to: "9999-12-31" })).toHaveLength(2);
    await expect(found({ from: "2026-02-30" })).rejects.toThrow(/from: must be a day/);
    await expect(found({ from: "2026-02-02", to: "2026-02-01" })).rejects.toThrow(/to: must not be before from/);
    await expect(found({ path: "src/*/a" })).rejects.toThrow(/path: must be a file, a folder/);
    await expect(found({ text: "a\0" })).rejects.toThrow(/text: must be valid Unicode/);
    await expect(found({ project: "nowhere" })).rejects.toThrow(/no project "nowhere"/);
  });

  it("takes in the runs that finished before it existed, past a damaged journal", async () => {
    const damaged = await belay.run([finish], QUICK);
    await belay.journal.database.pool.query("UPDATE runs SET head_seq = 999 WHERE id = $1", [damaged.runId]);
    const migration = readFileSync(join(ROOT, "prisma/migrations/0015_review/migration.sql"), "utf8");
    const tables = [...migration.matchAll(/CREATE TABLE ("\w+")/g)].map(([, name]) => name);
    await belay.journal.database.pool.query(
      `DROP TABLE ${tables.join()}; DROP FUNCTION queue_receipt_intake CASCADE; ${migration}`,
    );
    await until(async () => !(await belay.api.receipts.search.query()).indexing);
    expect(await found({})).toEqual([notes.runId, sums.runId]);
  });
});

describe("a claim", () => {
  const sourcesOf = async ({ runId }) =>
    Object.fromEntries(
      (await belay.api.receipts.sources.query({ runId })).items.map((item) => [item.claim, item.sources]),
    );

  it("leads to its check, its sentence or its event", async () => {
    const [{ seq }] = await sums.events("memory.recorded");
    expect(await sourcesOf(sums)).toMatchObject({
      "file src/add.js": [{ kind: "check", name: "file src/add.js" }],
      "Keep the arrow functions.": [{ kind: "event", seq }],
    });
    expect((await sourcesOf(notes))["They read well."]).toMatchObject([{ kind: "sentence" }, { name: "contract" }]);
  });

  it.runIf(FULL)("of a broken clause leads to the very file, and of an unrun check to the verification", async () => {
    const fields = { ...QUICK, scope: ["src/**"], budget: { attempts: 1 } };
    const broken = await belay.run([shell("echo x | tee a.md src/a.md"), finish], fields);
    const [{ seq }] = await broken.events("verification.finished");
    expect(await sourcesOf(broken)).toMatchObject({
      scope: [{ kind: "file", name: "a.md" }],
      "file src/add.js": [{ kind: "event", seq }],
    });
  });
});

describe("a read-only link", () => {
  it("is stored as a hash, listed without its token, and revoked through its own run only", async () => {
    const { runId } = notes;
    const { id, token, path, expiresAt } = await belay.api.receipts.share.mutate({ runId, expiresInSeconds: 3600 });
    expect(path).toBe(`/shared#${token}`);
    const { rows } = await belay.journal.database.pool.query("SELECT * FROM receipt_links");
    const { items } = await belay.api.receipts.links.query({ runId });
    expect(items).toMatchObject([{ id, state: "live", expiresAt }]);
    expect(JSON.stringify([rows, items])).not.toContain(token.slice(-20));
    await expect(belay.api.receipts.revokeLink.mutate({ runId: sums.runId, id })).rejects.toThrow(/has no link/);
    expect(await belay.api.receipts.revokeLink.mutate({ runId, id })).toMatchObject({ state: "revoked" });
    await expect(belay.api.receipts.share.mutate({ runId, expires: 60 })).rejects.toThrow(/expires/);
  });

  it.runIf(FULL)("is one of 20 at most", async () => {
    const tries = Array.from({ length: 22 }, () => belay.api.receipts.share.mutate({ runId: sums.runId }));
    const refused = (await Promise.allSettled(tries)).filter(({ status }) => status === "rejected");
    expect(refused.map(({ reason }) => reason.message)).toEqual(Array(2).fill(expect.stringMatching(/20 live links/)));
  });
});

describe("a review", () => {
  it("keeps everyone's comments, and lets only the writer change one", async () => {
    const [first, second, { runId }] = [person("first"), person("second"), sums];
    const { id } = await first.reviews.comment.mutate({ runId, path: "./src/add.js", line: 1, text: "Say whyy." });
    await first.reviews.editComment.mutate({ runId, id, text: "Say why." });
    await second.reviews.comment.mutate({ runId, path: "src/add.js", line: 1, side: "old", text: "Who used this?" });
    const slip = await second.reviews.comment.mutate({ runId, text: "Never mind." });
    await second.reviews.deleteComment.mutate({ runId, id: slip.id });
    const rude = await second.reviews.comment.mutate({ runId, text: "Rude." });
    await expect(first.reviews.deleteComment.mutate({ runId, id: rude.id })).rejects.toThrow(/is by second@/);
    await belay.api.reviews.deleteComment.mutate({ runId, id: rude.id });

    expect((await second.reviews.comments.query({ runId })).items).toMatchObject([
      { id, path: "src/add.js", line: 1, text: "Say why.", by: "first@example.test", mine: false },
      { side: "old", mine: true },
    ]);
    await expect(second.reviews.editComment.mutate({ runId, id, text: "x" })).rejects.toThrow(/is by first@/);
    await expect(first.reviews.deleteComment.mutate({ runId: notes.runId, id })).rejects.toThrow(/has no comment/);
    await expect(first.reviews.comment.mutate({ runId, line: 1, text: "x" })).rejects.toThrow(/needs a path/);
    await expect(first.reviews.comment.mutate({ runId, text: "\0" })).rejects.toThrow(/valid Unicode/);
  });

  it("hands them to the follow-up, with the time of every visit counted once", async () => {
    const [first, second, { runId }] = [person("first"), person("second"), sums];
    for (const activeMs of [4000, 9000, 9000, 5000])
      await first.reviews.reportTime.mutate({ runId, visit: "a", activeMs });
    await first.reviews.reportTime.mutate({ runId, visit: "b", activeMs: 700 });
    await second.reviews.reportTime.mutate({ runId, visit: "a", activeMs: 30 });

    const { followUp } = await second.runs.requestChanges.mutate({ runId, activeMs: 1 });
    expect((await finished(followUp)).followUpOf.comments).toEqual([
      { path: "src/add.js", line: 1, text: "Say why.", by: "first@example.test" },
      { path: "src/add.js", text: "(On removed line 1 of the base) Who used this?", by: "second@example.test" },
    ]);
    expect(JSON.stringify(sums.requests()[2])).toContain("- src/add.js:1: Say why.");
    expect(await sums.events("review.recorded")).toMatchObject([{ activeMs: 9731 }]);
    expect(await found({ review: "changes_requested", text: "who used" })).toEqual([runId]);

    await expect(first.reviews.comment.mutate({ runId, text: "Late." })).rejects.toThrow(/already sent back/);
    expect(await first.reviews.reportTime.mutate({ runId, visit: "c", activeMs: 5 })).toEqual({ activeMs: 9730 });
    await belay.api.runs.accept.mutate({ runId: followUp });
    expect((await finished(followUp)).review).not.toHaveProperty("activeMs");
  });

  it("refuses more than a follow-up can take, and keeps no secret", async () => {
    const { runId } = notes;
    await belay.api.secrets.set.mutate({ name: "BILLING", value: "sk-billing-1234567890" });
    const told = await belay.api.reviews.comment.mutate({ runId, text: "It prints sk-billing-1234567890." });
    expect(told.text).not.toContain("1234567890");
    const long = () => belay.api.reviews.comment.mutate({ runId, text: "x".repeat(4000) });
    await Promise.all([long(), long(), long(), long()]);
    await expect(long()).rejects.toThrow(/20000 characters in all/);
    const comments = [{ text: "y".repeat(4000) }];
    await expect(belay.api.runs.requestChanges.mutate({ runId, comments })).rejects.toThrow(/20000 characters/);
    expect((await belay.api.reviews.comments.query({ runId })).items).toHaveLength(5);
  });

  it.runIf(FULL)("works from the command line", async () => {
    const { runId } = await belay.run([write("cli.txt", "x\n"), finish, fix, finish], QUICK);
    const cli = belay.site.belay;
    expect((await cli("receipts", "--path", "cli.txt", "--from", "2020-01-01", "--json")).json).toMatchObject([
      { runId },
    ]);
    expect(await cli("receipts", "--to", "2026-02-30")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("must be a day"),
    });
    const { id } = (await cli("share", "create", runId, "--expires", "2d", "--json")).json;
    expect((await cli("share", "create", runId, "--expires", "soon")).code).toBe(2);
    await cli("share", "revoke", runId, id);
    expect((await cli("share", "list", runId)).stdout).toMatch(new RegExp(`${id} +revoked`));
    expect((await cli("request-changes", runId)).code).toBe(2);
    await cli("comment", "add", runId, "cli.txt:1: Red \u001b[31mtext");
    expect((await cli("comment", "list", runId)).stdout).toMatch(/cli\.txt:1 +Red \\x1b\[31mtext/);
    const { receipt } = (await cli("request-changes", runId, "--json")).json;
    expect(receipt.followUpOf.comments).toMatchObject([{ path: "cli.txt", line: 1 }]);
  });
});
