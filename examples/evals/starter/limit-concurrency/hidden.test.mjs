import assert from "node:assert/strict";
import { test } from "node:test";
import { mapLimit } from "./limit.mjs";

const tick = () => new Promise(setImmediate);
function rig() {
  const started = [];
  const done = mapLimit([0, 1, 2, 3], 2, () => new Promise((resolve, reject) => started.push({ resolve, reject })));
  return { started, done };
}
test("fills a free slot at once, and keeps the order", async () => {
  const { started, done } = rig();
  for (const [index, count] of [[1, 2], [2, 3], [3, 4], [0, 4]]) {
    await tick();
    assert.equal(started.length, count);
    started[index].resolve(index * 10);
  }
  assert.deepEqual(await done, [0, 10, 20, 30]);
});
test("starts nothing after a failure", async () => {
  const { started, done } = rig();
  const rejected = assert.rejects(done, /broken/);
  await tick();
  started[0].reject(new Error("broken"));
  await tick();
  started[1].resolve();
  await tick();
  assert.equal(started.length, 2);
  await rejected;
});
test("no items", async () => assert.deepEqual(await mapLimit([], 3, () => 1), []));
