import assert from "node:assert/strict";
import { test } from "node:test";
import { checkSignUp } from "./sign-up.mjs";

const good = { email: "a@example.test", password: "x".repeat(12), age: 16 };
test("accepts", () => assert.deepEqual(checkSignUp(good), {}));
test("names each field", () => {
  const bad = { email: "a", password: "x".repeat(11), age: 15 };
  for (const field in bad) assert.deepEqual(Object.keys(checkSignUp({ ...good, [field]: bad[field] })), [field]);
  assert.equal(new Set(Object.values(checkSignUp(bad))).size, 3);
});
