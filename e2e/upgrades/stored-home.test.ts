import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openDatabase, withUnmigrated } from "@/server/database/connect";
import { appliedMigrations, beginMigrating, knownMigrations } from "@/server/database/migrate";
import { readSettings } from "@/server/machine/settings";
import { FULL } from "@/server/machine/testing/full";
import { newSite, until } from "../support/site";
import { visitorAt } from "../support/visitor";
import { OWNER, PRINTED, SECRET, storedReleases } from "./releases";

describe.for(storedReleases())("a home that $version made", (release) => {
  const { token, finished, waiting, answers } = release.json("home.json");
  const site = newSite();
  const settings = readSettings(site.env);
  let server, api, others;

  beforeAll(async () => {
    await site.withReadyDatabase();
    cpSync(release.path("test-keys"), join(site.home, "keys"), { recursive: true });
    await withUnmigrated(settings, async (client) => {
      await client.query(
        `DROP SCHEMA public CASCADE; CREATE SCHEMA public; ${release.text("database.sql")}; RESET ALL`,
      );
      const isOld = (await appliedMigrations(client)).length < knownMigrations().length;
      // Held until each process has found migrations due, so that they really do race.
      await beginMigrating(client);
      const starts = [site.up(), ...Array.from({ length: FULL ? 4 : 1 }, () => site.belay("approvals", "--json"))];
      const atLock = "SELECT FROM pg_locks WHERE locktype = 'advisory' AND NOT granted";
      if (isOld) await until(async () => (await client.query(atLock)).rowCount === starts.length, "the race");
      await client.query("COMMIT");
      [server, ...others] = await Promise.all(starts);
    });
    api = visitorAt(server.url, token);
  });
  afterAll(site.remove);

  test("is migrated once when a server and other commands open it together", async () => {
    for (const { code, json } of others) expect([code, json]).toMatchObject([0, [{ runId: waiting }]]);
    expect((await withUnmigrated(settings, appliedMigrations)).toSorted()).toEqual(knownMigrations());
  });

  test.for(FULL ? Object.keys(finished) : ["verified"])("prints the %s run byte for byte", async (run) => {
    for (const [file, verb] of Object.entries(PRINTED)) {
      expect((await site.belay(...verb, finished[run])).stdout, file).toBe(release.text(`${run}/${file}`));
    }
  });

  test("has envelopes that verify with its key", async () => {
    for (const [run, runId] of Object.entries(finished)) {
      expect(await api.call("receipts.envelope", { runId })).toEqual(release.json(`${run}/envelope.json`));
    }
    writeFileSync(join(site.folder, "key.pem"), (await api.call("keys.current")).pem);
    expect((await site.belay("verify", release.path("verified/envelope.json"), "--key", "key.pem")).code).toBe(0);
  });

  test.for(answers)("gives its token all that $procedure gave", async ({ procedure, input, result }) => {
    expect(await api.call(procedure, input)).toMatchObject(result);
  });

  test("lets its owner sign in", async () => {
    const owner = visitorAt(server.url);
    await owner.post("/api/auth/sign-in/email", { email: OWNER.email, password: OWNER.password });
    expect(await owner.call("me")).toMatchObject({ role: "owner" });
  });

  test("takes its waiting run to a verified end, and still knows its secret", async () => {
    const runId = waiting;
    const [{ id }] = (await api.call("runs.get", { runId })).pendingApprovals;
    await api.call("approvals.decide", { id, decision: "approve" });
    const { receipt } = await until(async () => {
      const view = await api.call("runs.get", { runId });
      return view.status === "finished" && view;
    });
    expect(receipt).toMatchObject({ verdict: "verified", changed: [{ path: "CHANGELOG.md" }, { path: "total.txt" }] });
    const journal = JSON.stringify(await api.call("runs.journal", { runId }));
    expect(journal).toMatch(/\[secret/);
    expect(journal).not.toContain(SECRET.value);
  });

  test.runIf(FULL)("is refused, and left as it is, once a newer Belay has migrated it", async () => {
    const { pool, close } = await openDatabase(settings);
    try {
      await pool.query(
        "INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at) VALUES ('a', '', '9999_later', now())",
      );
      const stderr = expect.stringMatching(/9999_later.*Update Belay/);
      expect(await site.belay("worker")).toMatchObject({ code: 4, stderr });
      expect(await pool.query("SELECT FROM workers")).toMatchObject({ rowCount: 1 });
      await until(async () => (await api.send("/api/ready")).status === 503, "the running server to say so");
    } finally {
      await close();
    }
  });
});
