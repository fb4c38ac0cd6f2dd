import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { afterAll, expect, it } from "vitest";
import { readSettings } from "./settings";

const folder = mkdtempSync(join(tmpdir(), "belay-password-"));
afterAll(() => rmSync(folder, { recursive: true }));
const file = join(folder, "password");
const env = { DATABASE_URL: "postgresql://belay@db:5432/belay", DATABASE_PASSWORD_FILE: file };

it("gives the database a password of any characters from a file", () => {
  const password = "a@b:/?#%41 é";
  writeFileSync(file, `\uFEFF${password}\r\n`);
  expect(new pg.Client(readSettings(env).databaseUrl)).toMatchObject({ user: "belay", host: "db", password });
});

it("refuses a file that is empty or missing, and ignores one with no server to use it", () => {
  writeFileSync(file, "\n");
  expect(() => readSettings(env)).toThrow("is empty");
  const missing = { REDIS_PASSWORD_FILE: join(folder, "missing") };
  expect(() => readSettings({ ...missing, REDIS_URL: "redis://cache" })).toThrow(
    "(ENOENT). Correct REDIS_PASSWORD_FILE.",
  );
  expect(readSettings(missing).redisUrl).toBeUndefined();
});
