import assert from "node:assert/strict";
import { test } from "node:test";
import { retry } from "./retry.mjs";

async function outcome(errors, tries) {
  const waits = [];
  const work = async () => (errors.length > 0 ? Promise.reject(errors.shift()) : "ok");
  return [await retry(work, { tries, sleep: async (ms) => waits.push(ms) }).catch((error) => error.id), waits];
}
test("doubles up to the cap", async () => assert.deepEqual(await outcome(Array(6).fill({}), 9), ["ok", [100, 200, 400, 800, 1000, 1000]]));
test("does not sleep after the last try", async () => assert.deepEqual(await outcome([{ id: 1 }, { id: 2 }], 2), [2, [100]]));
test("gives up on a permanent error", async () => assert.deepEqual(await outcome([{ id: 1, permanent: true }], 5), [1, []]));
test("obeys a longer wait", async () => assert.deepEqual(await outcome([{ retryAfterMs: 5000 }, { retryAfterMs: 5 }], 3), ["ok", [5000, 200]]));
