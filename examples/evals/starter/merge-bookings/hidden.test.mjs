import assert from "node:assert/strict";
import { test } from "node:test";
import { busy } from "./busy.mjs";

test("sorts by number", () => assert.deepEqual(busy([[10, 11], [9, 9.5]]), [[9, 9.5], [10, 11]]));
test("keeps the longer end", () => assert.deepEqual(busy([[1, 8], [2, 3]]), [[1, 8]]));
test("joins what touches", () => assert.deepEqual(busy([[2, 3], [1, 2]]), [[1, 3]]));
test("leaves its input alone", () => {
  const given = [[2, 5], [1, 3]];
  busy(given);
  assert.deepEqual(given, [[2, 5], [1, 3]]);
});
