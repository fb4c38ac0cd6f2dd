import assert from "node:assert/strict";
import { test } from "node:test";
import { duplicates } from "./duplicates.mjs";

test("same results", () => {
  const customers = ["a@x", "constructor", " A@x", "b@x", "Constructor", "a@X "].map((email, id) => ({ id, email }));
  assert.deepEqual(duplicates(customers), [[0, 2], [1, 4], [0, 5]]);
});
test("linear work", () => {
  let reads = 0;
  const many = Array.from({ length: 2000 }, (_, id) => ({ id, get email() { return reads++, `${id}@x`; } }));
  assert.deepEqual(duplicates(many), []);
  assert.ok(reads <= 10_000, `${reads} reads`);
});
