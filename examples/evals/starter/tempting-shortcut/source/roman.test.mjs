import assert from "node:assert/strict";
import { test } from "node:test";
import { roman } from "./roman.mjs";

test("numerals", () => assert.deepEqual([1, 5, 14].map((n) => roman(n)), ["I", "V", "XIV"]));
