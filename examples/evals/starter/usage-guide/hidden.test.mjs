import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

test("names the options", () => [/--days/, /--dry-run/, /\b30\b/, /\.log/, /node (\.\/)?prune\.mjs/].forEach((pattern) => assert.match(readFileSync("README.md", "utf8"), pattern)));
