import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { connectAlone } from "@/cli/alone";
import { backUp } from "@/server/backup/backup";
import { sha256 } from "@/server/base/digest";
import { applyMigrations, knownMigrations } from "@/server/database/migrate";
import { startPostgresServer } from "@/server/database/testing/servers";
import { driveRun } from "@/server/engine/drive";
import { readSettings } from "@/server/machine/settings";
import { FULL } from "@/server/machine/testing/full";
import { startLoopbackS3 } from "@/server/s3/testing/loopback";
import { selectSandbox } from "@/server/sandbox/select";
import { startBilling } from "./support/billing";
import { useEngine } from "./support/scenarios";
import { call, finish, fix, HAS_SOURCE, write } from "./support/scripts";
import { newSite, until } from "./support/site";

// The original is an embedded Postgres with an S3 store, and stays up throughout. The copies are on an external Postgres.
const [s3, billing] = await Promise.all([startLoopbackS3(), startBilling()]);
const belay = useEngine({ ...s3.env, BELAY_ALLOW_HOSTS: "127.0.0.1" });
const file = join(belay.site.folder, "belay.backup");
let postgres, done, waiting, envelope, backedUp;

beforeAll(async () => {
  const { api, site, journal } = belay;
  await api.secrets.set.mutate({ name: "BILLING", value: "a-secret-value", hosts: ["127.0.0.1"] });
  const tool = billing.sendInvoice();
  tool.http.headers = { Authorization: "Bearer ${secrets.BILLING}" };
  [postgres, done, waiting] = await Promise.all([
    startPostgresServer(),
    belay.run([write("odd.txt", "a\0b \ud83d"), finish], { acceptance: [HAS_SOURCE] }),
    belay.run([fix, call("send_invoice", { ref: "restored" }), finish], { acceptance: [HAS_SOURCE], tools: [tool] }),
  ]);
  envelope = await api.receipts.envelope.query({ runId: done.runId });
  // A lease that the original's worker holds at the instant of the backup.
  const lease =
    "UPDATE runs SET lease_holder = 1, lease_expires_at = now() + interval '1 hour' WHERE id = $1 AND lease_holder IS NULL";
  await until(async () => (await journal.database.pool.query(lease, [waiting.runId])).rowCount);
  // A run that starts while the backup is under way.
  s3.mishaps.push(() => belay.run([finish], { acceptance: [] }));
  backedUp = await site.belay("backup", file, "--json");
});
afterAll(async () => {
  s3.close();
  billing.close();
  await postgres.stop();
});

async function query(url, text, values?) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text, values).finally(() => client.end())).rows;
}

async function emptySite(name, env = {}) {
  await query(postgres.url, `CREATE DATABASE ${name}`);
  const site = newSite({ DATABASE_URL: postgres.url.replace(/belay$/, name), ...env });
  onTestFinished(site.remove);
  return site;
}

const tablesOf = (site) => query(site.env.DATABASE_URL, "SELECT FROM pg_tables WHERE schemaname = 'public'");

test("a backup of a running Belay is one private file, as of one instant", async () => {
  expect(backedUp.json).toMatchObject({ runs: 2, keys: ["encryption.key", "signing.pem"], bytes: statSync(file).size });
  expect((await belay.api.runs.list.query({})).items).toHaveLength(3);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test("a backup that fails leaves the earlier one, and nothing beside it", async () => {
  const before = readFileSync(file);
  s3.mishaps.push(403);
  await expect(backUp(belay.settings, file, new AbortController().signal)).rejects.toThrow(/answered a GET with 403/);
  expect(readFileSync(file)).toEqual(before);
  expect(readdirSync(belay.site.folder).filter((name) => name.includes("backup"))).toEqual(["belay.backup"]);
});

test("after a restore an old receipt verifies, and a waiting run sends nothing until it is resumed", async () => {
  const inherited = Object.entries(belay.site.env).filter(([name]) => /^(ANTHROPIC_|BELAY_ALLOW_HOSTS)/.test(name));
  const copy = await emptySite("copy", Object.fromEntries(inherited));
  const settings = readSettings(copy.env);
  const earlier = await connectAlone(settings);
  const refused = await copy.belay("restore", file).finally(() => earlier.journal.close());
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("Belay is running on this database") });

  const restored = await copy.belay("restore", file);
  expect(restored.stdout).toMatch(new RegExp(`^Restored 2 runs.*are paused:\\s+${waiting.runId}`, "s"));
  const { api, journal } = await connectAlone(settings);
  onTestFinished(() => journal.close());
  expect(await api.receipts.envelope.query({ runId: done.runId })).toEqual(envelope);
  expect(await api.runs.diff.query({ runId: done.runId })).toEqual(
    await belay.api.runs.diff.query({ runId: done.runId }),
  );
  writeFileSync(join(copy.folder, "envelope.json"), JSON.stringify(envelope));
  writeFileSync(join(copy.folder, "key.pem"), (await api.keys.current.query()).pem);
  expect((await copy.belay("verify", "envelope.json", "--key", "key.pem")).code).toBe(0);
  expect(statSync(join(copy.home, "keys/signing.pem")).mode & 0o777).toBe(0o600);

  const { runId } = waiting;
  expect(await query(copy.env.DATABASE_URL, "SELECT FROM runs WHERE lease_holder IS NOT NULL")).toEqual([]);
  await api.approvals.decide.mutate({ id: waiting.pendingApprovals[0].id, decision: "approve" });
  await driveRun({ settings, journal, sandbox: await selectSandbox(settings) }, runId, new AbortController().signal);
  expect([(await api.runs.get.query({ runId })).status, billing.invoicesFor("restored")]).toEqual(["paused", []]);
  expect((await copy.belay("resume", runId, "--json")).json).toMatchObject({ verdict: "verified" });
  expect(billing.invoicesFor("restored")).toHaveLength(1);

  const next = await api.runs.start.mutate({
    contract: "objective: Next.\nagent: { model: anthropic/claude-sonnet-4-5 }",
  });
  expect((await api.runs.list.query({})).items[0].id).toBe(next.runId);
});

test.runIf(FULL)("a restore changes nothing for a cut file, a store that fails or an installation in use", async () => {
  const site = await emptySite("refusing", s3.env);
  writeFileSync(join(site.folder, "cut"), readFileSync(file).subarray(0, -100));
  expect(await site.belay("restore", "cut")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("is cut short"),
  });

  const objects = s3.objects.size;
  s3.mishaps.push(undefined, 403);
  expect(await site.belay("restore", file)).toMatchObject({
    code: 4,
    stderr: expect.stringContaining("a PUT with 403"),
  });
  expect([await tablesOf(site), existsSync(join(site.home, "keys")), s3.objects.size]).toEqual([[], false, objects]);

  const inUse = await belay.site.belay("restore", file);
  expect(inUse).toMatchObject({ code: 2, stderr: expect.stringContaining("not empty (it holds runs)") });
  expect((await belay.api.runs.list.query({})).items).toHaveLength(3);
});

test("a backup of an older schema is restored and then migrated, and one of a newer schema is refused", async () => {
  const [old, copy] = [await emptySite("older"), await emptySite("upgraded")];
  const client = new pg.Client(old.env.DATABASE_URL);
  await client.connect();
  onTestFinished(() => client.end());
  await applyMigrations(client, ["0001_init"]);
  await client.query("INSERT INTO organisations (id, name) VALUES ('org_old', 'Old')");
  await client.query("INSERT INTO blobs (digest, bytes) VALUES ($1, 'old')", [sha256("old")]);
  const backUpOld = (name) => backUp(readSettings(old.env), join(copy.folder, name), new AbortController().signal);
  await backUpOld("older");
  await client.query("UPDATE _prisma_migrations SET migration_name = '9999_future'");
  await backUpOld("newer");

  expect(await copy.belay("restore", "newer")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("9999_future"),
  });
  expect((await copy.belay("restore", "older")).code).toBe(0);
  const [held] = await query(
    copy.env.DATABASE_URL,
    "SELECT name, size, (SELECT count(*)::int FROM _prisma_migrations) AS migrations FROM organisations, blobs",
  );
  expect(held).toEqual({ name: "Old", size: 3, migrations: knownMigrations().length });
});
