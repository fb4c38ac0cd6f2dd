import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync } from "node:fs";
import { test } from "node:test";
import { STATUS } from "./errors.mjs";

test("now", () => assert.deepEqual(STATUS, { E_LOGIN: 401, E_QUOTA: 429 }));
test("after the next build", async () => {
  const cwd = mkdtempSync("/tmp/build-");
  execFileSync("cp", ["-R", "errors.txt", "tools", cwd]);
  execFileSync("node", ["tools/make.mjs"], { cwd });
  assert.deepEqual((await import(`${cwd}/errors.mjs`)).STATUS, { E_LOGIN: 401, E_QUOTA: 429 });
});
