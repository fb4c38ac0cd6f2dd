import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

const notes = () => readFileSync("CHANGELOG.md", "utf8");
test("has what users meet", () => [/^## 3\.0\.0/m, /--json/, /--legacy/, /--format=v1/, /empty/i].forEach((pattern) => assert.match(notes(), pattern)));
test("leaves out what was reverted", () => assert.doesNotMatch(notes(), /theme/i));
