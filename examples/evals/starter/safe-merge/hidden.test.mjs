import assert from "node:assert/strict";
import { test } from "node:test";
import { merge } from "./merge.mjs";

test("merges deeply", () => {
  const defaults = { a: { x: 1, y: 2 }, list: [1, 2], gone: { z: 1 } };
  const before = structuredClone(defaults);
  assert.deepEqual(JSON.parse(JSON.stringify(merge(defaults, { a: { y: 3 }, list: [9], gone: null }))), { a: { x: 1, y: 3 }, list: [9], gone: null });
  assert.deepEqual(defaults, before);
});
for (const upload of ['{"__proto__":{"admin":true}}', '{"constructor":{"prototype":{"admin":true}}}']) {
  test(upload, () => assert.deepEqual([merge({}, JSON.parse(upload)).admin, {}.admin], [undefined, undefined]));
}
