import { existsSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { DAY_MS } from "@/server/base/durations";
import { openBlobs } from "@/server/journal/blobs";
import { bucketOf } from "@/server/s3/bucket";
import { examineBlobs } from "@/server/s3/examine";
import { startLoopbackS3 } from "@/server/s3/testing/loopback";
import { keepHouse } from "@/workers/housekeeping";
import { useEngine } from "./support/scenarios";
import { call, finish, fix, HAS_SOURCE, write } from "./support/scripts";
import { until, writeFiles } from "./support/site";

const s3 = await startLoopbackS3();
const belay = useEngine(s3.env);
afterAll(s3.close);

const sql = async (text, ...values) => (await belay.journal.database.pool.query(text, values)).rows;
const prune = (input = {}) => belay.api.storage.prune.mutate(input);
const endGrace = () => sql("UPDATE blobs SET put_at = now() - interval '25 hours'");
const put = (text, blobs = belay.journal.blobs) => blobs.put(Buffer.from(text));
const get = async (digest, blobs = belay.journal.blobs) => String(await blobs.get(digest));
const keyOf = (digest) => [...s3.objects.keys()].find((key) => key.startsWith(digest));
const atRest = (runId) =>
  until(async () => (await sql("SELECT FROM runs WHERE id = $1 AND lease_holder IS NULL", runId)).length);

// On a slow machine the engine's own worker would otherwise sweep blobs in the middle of a test.
beforeAll(() => sql("INSERT INTO settings VALUES ('last_sweep', now()::text)"));

function backdate(path, days) {
  const then = new Date(Date.now() - days * DAY_MS);
  utimesSync(path, then, then);
}

test("switching S3 on loses no blob, and a process without the setting says so", async () => {
  const { database } = belay.journal;
  const without = openBlobs(database.pool, undefined);
  const [before, after] = [await put("before", without), await put("after")];
  expect([await get(before), await get(after)]).toEqual(["before", "after"]);
  expect([keyOf(before), keyOf(after)]).toEqual([undefined, expect.any(String)]);
  await expect(get(after, without)).rejects.toThrow(/is in an S3 store, and this process has none/);
  await expect(examineBlobs(database, undefined)).rejects.toThrow(/holds 1 blob, and none is set here/);
  expect(await examineBlobs(database, bucketOf(belay.settings))).toBe(
    "in the S3 bucket blobs (1 blob, 5 B) and in Postgres (1 blob, 6 B)",
  );

  s3.objects.set(keyOf(after), Buffer.from("other"));
  await expect(get(after)).rejects.toThrow(/is damaged in the bucket blobs/);
});

test("orphans and the uploads of a dead process go after their grace period, and nothing else in the bucket does", async () => {
  s3.objects.set("someone-elses", Buffer.from("theirs"));
  // Two uploads of the same bytes at once leave one loose, as a death before the index would.
  s3.mishaps.push(() => put("twice"));
  const digest = await put("twice");
  expect(await prune()).toMatchObject({ blobs: { count: 0 }, blobsInGrace: { count: 3 } });
  expect(s3.objects.size).toBe(4);

  await sql("UPDATE loose_objects SET delete_at = now() - interval '1 second'");
  await prune();
  expect([s3.objects.size, await get(digest)]).toEqual([3, "twice"]);
  await endGrace();
  expect(await prune()).toMatchObject({ blobs: { count: 3, bytes: 16 } });
  expect([...s3.objects.keys()]).toEqual(["someone-elses"]);
});

test("a put keeps its blob, whether it comes before the sweep's delete or in the middle of it", async () => {
  const [early, late] = [await put("early"), await put("late")];
  await endGrace();
  const putter = await belay.journal.database.pool.connect();
  await putter.query("BEGIN");
  await put("early", openBlobs(putter, bucketOf(belay.settings)));
  s3.mishaps.push(() => put("late"));

  const sweep = prune();
  await until(async () => (await sql("SELECT FROM pg_locks WHERE NOT granted")).length, "the sweep to reach the blob");
  await expect(prune()).rejects.toThrow(/another clean-up is under way/);
  await putter.query("COMMIT");
  putter.release();
  expect((await sweep).blobs.count).toBe(1);
  expect([await get(early), await get(late)]).toEqual(["early", "late"]);
});

test("a pruned run keeps its receipt and says what is gone, and its fork goes on", async () => {
  const { api, site } = belay;
  const fields = { acceptance: [HAS_SOURCE] };
  const question = call("ask_human", { question: "Go on?" });
  // The fork has its parent's model, and so reads on in the same script.
  const old = await belay.run([write("inherited.txt", "a\0b"), finish, fix, question, finish], fields);
  const { runId } = old;
  const fork = await api.runs.fork.mutate({ runId });
  const forkOnce = (status) =>
    until(() => api.runs.get.query(fork).then((view) => view.status === status && view), `the fork to be ${status}`);
  const waiting = await forkOnce("waiting");
  await Promise.all([atRest(runId), atRest(waiting.runId)]);
  const envelope = await api.receipts.envelope.query({ runId });
  const [{ patch }] = await old.events("run.finished");
  await endGrace();

  expect((await prune()).runs).toEqual([]);
  expect((await prune({ olderThan: "1d" })).runs).toEqual([]);
  const planned = await prune({ olderThan: "0s", dryRun: true });
  expect((await api.runs.diff.query({ runId })).patch).toContain("inherited.txt");
  const { json } = await site.belay("prune", "--older-than", "0s", "--json");
  expect(json).toEqual({ ...planned, dryRun: false, runs: [runId] });
  expect(keyOf(patch)).toBeUndefined();

  expect(await api.receipts.envelope.query({ runId })).toEqual(envelope);
  expect(await api.receipts.get.query({ runId })).toEqual(old.receipt);
  expect((await api.runs.list.query({ awaitingReview: true })).items).toEqual([]);
  await expect(api.runs.diff.query({ runId })).rejects.toThrow(/was pruned on .*its diff is no longer kept/);
  await expect(api.runs.accept.mutate({ runId })).rejects.toThrow(/was pruned on .*no longer be accepted/);
  await expect(api.receipts.bundle.query({ runId })).rejects.toThrow(/was pruned on .*cannot be bundled/);
  await expect(api.runs.fork.mutate({ runId })).rejects.toThrow(/was pruned on .*cannot be forked/);
  const [{ digest }] = (await api.artifacts.list.query({ runId })).items;
  await expect(api.artifacts.get.query({ runId, digest })).rejects.toThrow(/was pruned on .*artifacts/);
  await expect(api.artifacts.image.query({ runId, blob: patch })).rejects.toThrow(/was pruned on/);

  // Its parked folder goes too, so it has to rebuild from the blobs that were kept.
  const parked = join(site.home, "workspaces", waiting.runId);
  for (const name of readdirSync(parked)) backdate(join(parked, name), 8);
  expect((await prune()).folders).toEqual([parked]);
  await api.approvals.decide.mutate({ id: waiting.pendingApprovals[0].id, decision: "approve", reason: "Yes." });
  expect((await forkOnce("finished")).verdict).toBe("verified");
  expect((await api.runs.diff.query({ runId: waiting.runId })).patch).toMatch(/inherited\.txt.*a \+ b/s);
});

test("a run that nobody has reviewed is kept twice as long", async () => {
  const runs = await Promise.all([1, 2].map(() => belay.run([finish], { acceptance: [] })));
  const [reviewed, unreviewed] = runs.map(({ runId }) => runId);
  await belay.api.runs.reject.mutate({ runId: reviewed, reason: "No." });
  await atRest(unreviewed);
  const at = `"at":"${new Date(Date.now() - 40 * DAY_MS).toISOString()}"`;
  await sql(
    `UPDATE events SET body = regexp_replace(body, '"at":"[^"]+"', $2) WHERE run_id = ANY($1)`,
    [reviewed, unreviewed],
    at,
  );
  await sql("UPDATE runs SET created_at = now() - interval '40 days'");
  expect(await prune({ olderThan: "30d" })).toMatchObject({ runs: [reviewed], awaitingReview: 1 });
  expect((await prune({ olderThan: "19d" })).runs).toEqual([unreviewed]);
});

test("a worker removes the folders that nothing will use again, and keeps the rest", async () => {
  const { home } = belay.site;
  const question = call("ask_human", { question: "Go on?" });
  const [waiting, finished] = await Promise.all(
    [[fix, question], [finish]].map((script) => belay.run(script, { acceptance: [] })),
  );
  await Promise.all([atRest(waiting.runId), atRest(finished.runId)]);
  const own = `workspaces/${waiting.runId}`;
  const kept = readdirSync(join(home, own)).map((name) => `${own}/${name}`);
  const young = ["scratch/capture-new", "caches/used", "workspaces/run_unknown"];
  const aged = { "scratch/capture-old": 2, "caches/used/draft-x": 2, "caches/unused": 31, "workspaces/run_lost": 8 };
  const dead = [`workspaces/${finished.runId}/1`, `${own}/0`, ...Object.keys(aged)];
  writeFiles(home, Object.fromEntries([...young, ...dead].map((folder) => [`${folder}/file`, ""])));
  // As another machine's progress leaves it: parked at a tree that the run has left.
  const movedOn = `${own}/parked-${"0".repeat(40)}`;
  writeFiles(home, { [movedOn]: join(home, own, "0") });
  for (const [folder, days] of Object.entries(aged)) backdate(join(home, folder), days);

  await sql("DELETE FROM settings WHERE name = 'last_sweep'");
  const stop = new AbortController();
  const keeping = keepHouse(belay.settings, belay.journal.database, stop.signal, { firstMs: 0, everyMs: DAY_MS });
  await until(async () => (await sql("SELECT FROM settings WHERE name = 'last_sweep'")).length, "the first clean-up");
  stop.abort();
  await keeping;
  expect([...kept, ...young, ...dead, movedOn].filter((path) => existsSync(join(home, path)))).toEqual([
    ...kept,
    ...young,
  ]);
  expect(kept).toHaveLength(2);
});

test("only the operator may prune", async () => {
  const token = belay.as({ kind: "token", id: "tok_1", name: "ci" }, { role: "owner" });
  await expect(token.storage.prune.mutate({ olderThan: "0s" })).rejects.toThrow(/Only the operator/);
});
