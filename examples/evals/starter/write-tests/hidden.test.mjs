import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";

function passesWith(from, to) {
  const cwd = mkdtempSync("/tmp/mutant-");
  writeFileSync(`${cwd}/shipping.mjs`, readFileSync("shipping.mjs", "utf8").replace(from, to));
  writeFileSync(`${cwd}/shipping.test.mjs`, readFileSync("shipping.test.mjs"));
  return spawnSync("node", ["shipping.test.mjs"], { cwd, env: { PATH: process.env.PATH } }).status === 0;
}
test("passes today", () => assert.ok(passesWith("", "")));
for (const [from, to] of [["> 30000", ">= 30000"], ["30000", "30001"], [">= 5000", "> 5000"], ["5000", "4999"], ["2000", "2001"], ["890", "990"], ["+ 600", "+ 500"]]) {
  test(`catches ${to}`, () => assert.ok(!passesWith(from, to)));
}
