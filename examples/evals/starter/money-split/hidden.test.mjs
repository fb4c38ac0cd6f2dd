import assert from "node:assert/strict";
import { test } from "node:test";
import { split } from "./split.mjs";

test("hands out the remainder", () => assert.deepEqual(split(101, 3), [34, 34, 33]));
test("splits less than a cent each", () => assert.deepEqual(split(2, 4), [1, 1, 0, 0]));
test("mirrors a refund", () => assert.deepEqual(split(-100, 3), [-34, -33, -33]));
test("refuses bad ways", () => [0, -1, 1.5].forEach((ways) => assert.throws(() => split(5, ways), RangeError)));
