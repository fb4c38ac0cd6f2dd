import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { unpackFromApt } from "./install/apt";
import { ensureProgram, findProgram } from "./programs";
import { readSettings } from "./settings";
import { folderWith } from "./testing/folders";

function postgresOfVersion(version: string) {
  const script = `#!/bin/sh\necho "postgres (PostgreSQL) ${version}"\n`;
  const folder = folderWith({ postgres: script, initdb: script });
  chmodSync(folder, 0o755);
  return folder;
}

test("gives programs that run with an empty environment", async () => {
  const settings = readSettings({ ...process.env, BELAY_HOME: folderWith() });
  const version = (program: string) => execFileSync(program, ["--version"], { env: {}, encoding: "utf8" });
  expect(version(await ensureProgram("bubblewrap", settings))).toContain("bubblewrap");
  expect(version(join(await ensureProgram("postgres", settings), "initdb"))).toContain("PostgreSQL");
});

test("prefers a program on PATH, and passes over a file that cannot be run", () => {
  const first = folderWith({ "redis-server": "notes" });
  const second = folderWith({ "redis-server": "#!/bin/sh\n" });
  expect(findProgram("redis", readSettings({ PATH: `${first}:${second}` }))).toBe(join(second, "redis-server"));
});

test("passes over a Postgres older than 15", () => {
  const old = postgresOfVersion("14.9");
  expect(findProgram("postgres", readSettings({ PATH: old, BELAY_HOME: folderWith() }))).not.toBe(old);
});

test("takes only the major version that made the embedded database", () => {
  const BELAY_HOME = folderWith({ "postgres/cluster/data/PG_VERSION": "98\n" });
  const [newer, same] = [postgresOfVersion("99.1"), postgresOfVersion("98.4")];
  expect(findProgram("postgres", readSettings({ BELAY_HOME, PATH: `${newer}:${same}` }))).toBe(same);
  expect(findProgram("postgres", readSettings({ BELAY_HOME, PATH: newer }))).toBeUndefined();
});

test("says where to get Postgres when the system's own is too old", async () => {
  const PATH = folderWith({ "apt-get": "#!/bin/sh\n", "apt-cache": "#!/bin/sh\necho postgresql-14\n" });
  const wanted = { name: "postgres", major: undefined, folder: folderWith(), settings: readSettings({ PATH }) };
  await expect(unpackFromApt(wanted)).rejects.toThrow("apt.postgresql.org");
});
