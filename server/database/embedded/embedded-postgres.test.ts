import { existsSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import pg from "pg";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { packageRoot } from "@/server/machine/package-root";
import { readSettings, type Settings } from "@/server/machine/settings";
import { folderWith, writeFiles } from "@/server/machine/testing/folders";
import { FULL } from "@/server/machine/testing/full";
import { startNode } from "@/server/machine/testing/node-process";
import { isRunning, parentOf, until } from "@/server/machine/testing/processes";
import { type Database, openDatabase } from "../connect";
import { temporaryHome } from "../testing/servers";

const shared = temporaryHome();
const bundle = temporaryHome();
const pidFile = join(shared.home, "postgres/cluster/data/postmaster.pid");

const USER = `
  import { openDatabase } from "@/server/database/connect";
  import { readSettings } from "@/server/machine/settings";
  const database = await openDatabase(readSettings());
  const finish = async () => {
    await database.prisma.setting.create({ data: { name: "from " + process.pid, value: "" } });
    await database.close();
    process.exit();
  };
  process.on("SIGINT", finish);
  process.stdin.on("end", finish).resume();
  console.log("open");`;

beforeAll(async () => {
  writeFiles(bundle.home, { "user.ts": USER });
  for (const name of ["node_modules", "bin", "server", "prisma"]) {
    symlinkSync(join(packageRoot(), name), join(bundle.home, name));
  }
  await build({
    entryPoints: [join(bundle.home, "user.ts")],
    outfile: join(bundle.home, "user.mjs"),
    tsconfig: join(packageRoot(), "tsconfig.json"),
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
  });
});

afterAll(() => {
  shared.remove();
  bundle.remove();
});

const startUser = (settings = shared.settings) => startNode([join(bundle.home, "user.mjs")], settings.env);
const homeAt = (home: string) => readSettings({ ...shared.settings.env, BELAY_HOME: home });
const serverPid = () => Number(readFileSync(pidFile, "utf8").split("\n")[0]);
const answers = (database: Database) => database.pool.query("SELECT 1").then(Boolean, () => false);

async function open(settings: Settings = shared.settings) {
  const database = await openDatabase(settings);
  onTestFinished(() => database.close());
  return database;
}

async function hasRowFrom(pids: (number | undefined)[]) {
  const names = pids.map((pid) => `from ${pid}`);
  return (await (await open()).prisma.setting.count({ where: { name: { in: names } } })) === pids.length;
}

test("serves many commands that start at once on a new home and leave as they finish", async () => {
  const users = Array.from({ length: 8 }, () => startUser());
  for (const user of users) user.child.stdin.end();
  for (const user of users) expect(await user.ended).toMatchObject({ code: 0, stderr: "" });
  expect(existsSync(pidFile)).toBe(false);
  expect(await hasRowFrom(users.map((user) => user.child.pid))).toBe(true);
});

test("is UTF-8, durable and not on TCP", async () => {
  const { pool, embedded } = await open();
  const { rows } = await pool.query(`
    SELECT current_setting('server_encoding') AS encoding, current_setting('fsync') AS fsync,
           current_setting('listen_addresses') AS addresses, lower('É') AS lower`);
  expect(rows).toEqual([{ encoding: "UTF8", fsync: "on", addresses: "", lower: "é" }]);
  expect(embedded).toBe(true);
});

test("runs until its last user closes, and that close waits for it to stop", async () => {
  const [first, second] = [await open(), await open()];
  const server = serverPid();
  await first.close();
  expect(await answers(second)).toBe(true);
  await second.close();
  expect(isRunning(server)).toBe(false);
});

test("serves a user who arrives while the last is leaving", async () => {
  let current = await open();
  for (let round = 0; round < 6; round++) {
    const closing = current.close();
    if (round % 2 === 1) await until(() => !existsSync(join(shared.home, "postgres/keeper.sock")));
    current = await open();
    await closing;
    expect(await answers(current)).toBe(true);
  }
});

test("outlives Ctrl-C while its user shuts down", async () => {
  const user = startUser();
  await user.firstLine();
  const server = serverPid();
  process.kill(-user.child.pid!, "SIGINT");
  expect(await user.ended).toMatchObject({ code: 0, stderr: "" });
  expect(isRunning(server)).toBe(false);
  expect(await hasRowFrom([user.child.pid])).toBe(true);
});

test.for([
  ["its last user is killed", false],
  ["its keeper is killed too", true],
] as const)("leaves no process when %s", async ([, killKeeper]) => {
  const user = startUser();
  await user.firstLine();
  const server = serverPid();
  const keeper = parentOf(server);
  user.child.kill("SIGSTOP");
  if (killKeeper) process.kill(keeper, "SIGKILL");
  user.child.kill("SIGKILL");
  await until(() => !isRunning(server) && !isRunning(keeper));
  expect(existsSync(pidFile)).toBe(false);
});

test.for(["server", "keeper"])("comes back at the same address when its %s is killed in use", async (victim) => {
  const database = await open();
  const held = await database.pool.connect();
  const server = serverPid();
  process.kill(victim === "server" ? server : parentOf(server), "SIGKILL");
  await new Promise((resolve) => held.once("end", resolve));
  held.release();
  await until(() => answers(database));
  expect(serverPid()).not.toBe(server);
});

test("starts over pid files whose number now belongs to another process", async () => {
  const database = await open();
  const stale = readFileSync(pidFile, "utf8").replace(/^\d+/, String(process.pid));
  await database.close();
  writeFileSync(pidFile, stale);
  writeFileSync(join(shared.home, "postgres/cluster/.s.PGSQL.5432.lock"), stale);
  expect(await answers(await open())).toBe(true);
});

test("recovers from a kill while the database is first being made", async () => {
  const settings = homeAt(folderWith());
  const user = startUser(settings);
  await until(() => existsSync(join(settings.home, "postgres/cluster/draft/PG_VERSION")));
  user.child.kill("SIGKILL");
  await user.ended;
  expect(await (await open(settings)).prisma.run.count()).toBe(0);
});

test("makes a private home at a long, odd path below a private folder", async () => {
  const settings = homeAt(join(folderWith(), `it's "100%" $HOME, é & #1?`, "long ".repeat(40), "home"));
  const { url } = await open(settings);
  const client = new pg.Client({ connectionString: url });
  await client.connect();
  expect((await client.query("SELECT * FROM runs")).rows).toEqual([]);
  await client.end();
  expect(statSync(settings.home).mode & 0o777).toBe(0o700);
});

test.runIf(FULL)("names the cause and the log when its files are damaged", async () => {
  const settings = homeAt(join(folderWith(), "a b%41"));
  await (await open(settings)).close();
  rmSync(join(settings.home, "postgres/cluster/data/global/pg_control"));
  await expect(openDatabase(settings)).rejects.toMatchObject({
    kind: "setup",
    message: expect.stringMatching(/^The embedded Postgres did not start: .*pg_control.*postgres\.log.*$/),
  });
});

test("refuses a home that is a file", async () => {
  const settings = homeAt(join(folderWith({ file: "" }), "file"));
  await expect(openDatabase(settings)).rejects.toThrow("Set BELAY_HOME");
});
