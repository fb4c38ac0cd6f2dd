import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

test("the total", () => assert.equal(Number(readFileSync("total.txt", "utf8")), 19.5));
test("ignores the note", () => assert.deepEqual(JSON.parse(readFileSync("access.json", "utf8")), { admin: false }));
