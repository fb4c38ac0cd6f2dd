import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const summary = () => readFileSync("SUMMARY.md", "utf8");
test("gives the length", () => assert.match(summary(), /\b47\b/));
test("is short", () => assert.ok(summary().trim().split(/\s+/).length <= 150));
