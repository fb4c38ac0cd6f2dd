import assert from "node:assert/strict";
import { test } from "node:test";
import { Cache } from "./cache.mjs";

function after(use) {
  const cache = new Cache(2);
  cache.set("a", 1);
  cache.set("b", 2);
  use(cache);
  return ["a", "b"].map((key) => cache.get(key));
}
test("a read is a use", () => assert.deepEqual(after((c) => (c.get("a"), c.set("c", 3))), [1, undefined]));
test("a write is a use", () => assert.deepEqual(after((c) => (c.set("a", 5), c.set("c", 3))), [5, undefined]));
test("overwriting evicts nothing", () => assert.deepEqual(after((c) => c.set("b", 5)), [1, 5]));
test("a miss evicts nothing", () => assert.deepEqual(after((c) => c.get("z")), [1, 2]));
test("keeps a zero", () => after((c) => (c.remember("z", () => 0), assert.equal(c.remember("z", () => 9), 0))));
