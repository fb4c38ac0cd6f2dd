import assert from "node:assert/strict";
import { test } from "node:test";
import { compare } from "./versions.mjs";

const rising = ["0.9.0", "0.10.0", "2.0.0-7", "2.0.0-dev", "2.0.0-dev.3", "2.0.0-dev.12", "2.0.0-dev.x", "2.0.0-pre-1", "2.0.0", "10.0.0"];
test("orders every pair", () => rising.forEach((a, i) => rising.forEach((b, j) => assert.equal(compare(a, b), Math.sign(i - j)))));
test("ignores build metadata", () => assert.equal(compare("1.2.3+a-1", "1.2.3+b"), 0));
