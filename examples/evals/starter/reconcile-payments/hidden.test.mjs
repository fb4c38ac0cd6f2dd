import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

test("what is owed", () => assert.deepEqual(JSON.parse(readFileSync("unpaid.json", "utf8")), { "INV-2": 2500, "INV-5": 1200, "INV-6": 820 }));
