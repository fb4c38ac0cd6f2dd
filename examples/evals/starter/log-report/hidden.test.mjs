import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";

const report = (lines) => execFileSync("sh", ["errors.sh"], { input: lines.map((line) => `${line}\n`).join(""), encoding: "utf8" });
test("counts and orders", () => {
  const lines = [...Array(10).fill("t GET /z?a=1 502 1ms"), "t GET /b 599 1ms", "t PUT /b?x 500 1ms", "t GET /a 500 1ms", "t GET /B 500 1ms"];
  assert.equal(report(lines), "10 /z\n2 /b\n1 /B\n1 /a\n");
});
test("skips the rest", () => assert.equal(report(["t GET /500 200 500ms", "t GET /a 500", "t GET /a 404 1ms", ""]), ""));
