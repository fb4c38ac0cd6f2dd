import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { test } from "node:test";

const file = `${mkdtempSync("/tmp/words-")}/text`;
writeFileSync(file, "b a c B a b");
const words = (...args) => spawnSync("node", ["words.mjs", ...args], { encoding: "utf8" });
test("as before", () => assert.equal(words(file).stdout, "3 b\n2 a\n1 c\n"));
test("top", () => assert.deepEqual([words("--top", "2", file).stdout, words(file, "--top=1").stdout], ["3 b\n2 a\n", "3 b\n"]));
test("bad values", () => {
  for (const args of [["--top=0"], ["--top", "2x"], ["--top=1.5"], ["--top"]]) {
    const { status, stdout, stderr } = words(file, ...args);
    assert.deepEqual([status, stdout, stderr !== ""], [2, "", true]);
  }
});
