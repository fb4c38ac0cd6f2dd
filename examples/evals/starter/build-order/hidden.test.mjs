import assert from "node:assert/strict";
import { test } from "node:test";
import { order } from "./order.mjs";

test("needs come first", () => assert.deepEqual(order({ app: ["ui", "db"], ui: ["core"], db: ["core"] }), ["core", "db", "ui", "app"]));
test("takes the first that is ready", () => assert.deepEqual(order({ a: ["z"], b: ["c"], c: [], d: [] }), ["c", "b", "d", "z", "a"]));
test("finds cycles", () => [{ a: ["a"] }, { a: ["b"], b: ["a"], c: [] }].forEach((graph) => assert.throws(() => order(graph), /cycle/i)));
