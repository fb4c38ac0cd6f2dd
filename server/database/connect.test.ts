import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import fc from "fast-check";
import pg from "pg";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { readSettings } from "@/server/machine/settings";
import { folderWith } from "@/server/machine/testing/folders";
import { closedPort, until } from "@/server/machine/testing/processes";
import { openDatabase } from "./connect";
import { describeDatabaseUrl } from "./database-url";
import { migrate } from "./migrate";
import { startPostgresServer, type TestServer } from "./testing/servers";

let server: TestServer;
let databases = 0;
beforeAll(async () => void (server = await startPostgresServer()));
afterAll(() => server.stop());

const changed = (parts: Partial<URL>) => Object.assign(new URL(server.url), parts).href;

async function connect(url: string) {
  const client = new pg.Client({ connectionString: url });
  await client.connect();
  onTestFinished(() => client.end());
  return client;
}

async function newDatabase(options = "") {
  const name = `test_${++databases}`;
  await (await connect(server.url)).query(`CREATE DATABASE ${name} ${options}`);
  return changed({ pathname: name });
}

async function open(url: string) {
  const database = await openDatabase(readSettings({ DATABASE_URL: url }));
  onTestFinished(() => database.close());
  return database;
}

async function refusal(url: string) {
  const error = await open(url).catch((thrown) => thrown);
  expect(error).toMatchObject({ name: "BelayError", kind: "setup" });
  expect(error.message).not.toMatch(new RegExp(`\n|hunter2|${new URL(server.url).password}`));
  return error.message;
}

test("migrates once when several processes open a new database together", async () => {
  const url = await newDatabase();
  const [database] = await Promise.all([open(url), open(url), open(url), open(url)]);
  const { rows } = await database.pool.query("SELECT * FROM _prisma_migrations WHERE migration_name = '0001_init'");
  expect(rows).toMatchObject([{ checksum: expect.stringMatching(/^[0-9a-f]{64}$/), applied_steps_count: 1 }]);
  expect(database.embedded).toBe(false);
});

test("goes on after the server drops its idle and its held connections", async () => {
  const url = await newDatabase();
  const { pool, prisma } = await open(url);
  const held = await pool.connect();
  await prisma.run.count();
  const admin = await connect(url);
  await admin.query("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = 'belay'");
  await until(() => pool.idleCount === 0);
  await expect(held.query("SELECT 1")).rejects.toThrow(/connection/i);
  held.release(true);
  expect(await prisma.run.count()).toBe(0);
});

test("refuses a database that a newer Belay has migrated", async () => {
  const url = await newDatabase();
  const { pool } = await open(url);
  await pool.query(
    "INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at) VALUES ('a', '', '9999_later', now())",
  );
  expect(await refusal(url)).toMatch(/9999_later.*Update Belay/);
});

test("applies only what is due, and nothing when one migration fails", async () => {
  const client = await connect(await newDatabase());
  const first = { "1/migration.sql": "CREATE TABLE a ()" };
  const second = { ...first, "2/migration.sql": "CREATE TABLE b ()" };
  const tables = async () => (await client.query("SELECT to_regclass('a') AS a, to_regclass('b') AS b")).rows[0];

  await migrate(client, folderWith(first));
  await expect(migrate(client, folderWith({ ...second, "3/migration.sql": "nonsense" }))).rejects.toThrow("unchanged");
  expect(await tables()).toEqual({ a: "a", b: null });
  await migrate(client, folderWith(second));
  expect(await tables()).toEqual({ a: "a", b: "b" });
});

test("refuses a database that is not UTF-8", async () => {
  expect(await refusal(await newDatabase("ENCODING 'SQL_ASCII' TEMPLATE template0"))).toContain("SQL_ASCII");
});

test("names a wrong password, a missing one, a missing database and a closed port", async () => {
  expect(await refusal(changed({ password: "hunter2" }))).toContain("refused the sign-in");
  expect(await refusal(changed({ password: "" }))).toContain("refused the sign-in");
  expect(await refusal(changed({ pathname: "absent" }))).toContain("/absent does not exist");
  expect(await refusal(changed({ port: String(await closedPort()) }))).toMatch(/^Cannot reach Postgres at 127/);
});

test("gives up on a server that never answers", async () => {
  const silent = createServer((socket) => socket.on("error", () => {}).resume()).listen(0, "127.0.0.1");
  onTestFinished(() => void silent.close());
  await once(silent, "listening");
  expect(await refusal(changed({ port: String((silent.address() as AddressInfo).port) }))).toContain("timeout");
});

test.for([
  "hunter2",
  "mysql://me:hunter2@db/belay",
  "postgres://me:hunter2@db:port/belay",
  "postgres://me:1/hunter2@db/belay",
  "postgres://me:1#hunter2@db/belay",
  "postgres://me:1?hunter2@db/belay",
  "postgres://me:1?a=hunter2@db/belay",
])("refuses the malformed URL %s", (url) => {
  expect(() => describeDatabaseUrl(url)).toThrow(/^DATABASE_URL is not a Postgres URL/);
});

test("describes a socket's URL", () => {
  expect(describeDatabaseUrl("postgresql://me@/belay?host=/run/postgresql")).toBe("/run/postgresql/belay");
});

test("never shows a password, whatever unescaped characters it holds", () => {
  const noise = fc.string({ unit: fc.constantFrom(..."1a/?#@:=&% ") });
  const shown = (url: string) => {
    try {
      return describeDatabaseUrl(url);
    } catch (error) {
      return String(error);
    }
  };
  fc.assert(
    fc.property(noise, noise, (before, after) => {
      expect(shown(`postgres://me:${before}hunter2${after}@db/belay`)).not.toContain("hunter2");
    }),
    { seed: 1, numRuns: 2000 },
  );
});
