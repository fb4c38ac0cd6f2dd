import assert from "node:assert/strict";
import { test } from "node:test";
import { lines } from "./lines.mjs";

async function all(chunks) {
  const found = [];
  for await (const line of lines(chunks)) found.push(line);
  return found;
}
test("any cut", async () => {
  const bytes = Buffer.from("größe\r\n\n€5");
  for (let at = 0; at <= bytes.length; at++) assert.deepEqual(await all([bytes.subarray(0, at), bytes.subarray(at)]), ["größe", "", "€5"]);
});
test("a last line break", async () => assert.deepEqual(await all([Buffer.from("a\n")]), ["a"]));
test("does not wait for the end", async () => {
  function* chunks() {
    yield Buffer.from("a\nb");
    throw new Error("read too far");
  }
  assert.equal((await lines(chunks()).next()).value, "a");
});
