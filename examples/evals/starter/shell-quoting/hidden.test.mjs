import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, writeFileSync } from "node:fs";
import { test } from "node:test";

const top = mkdtempSync("/tmp/back up-");
const backup = (from, to) => spawnSync("sh", ["backup.sh", `${top}/${from}`, `${top}/${to}`]).status;
test("odd names", () => {
  mkdirSync(`${top}/my notes`);
  for (const name of ["a  b.txt", "[x]*.txt", "-n.txt", "skip.md"]) writeFileSync(`${top}/my notes/${name}`, name);
  assert.deepEqual([backup("my notes", "new/copy 1"), backup("my notes", "new/copy 1")], [0, 0]);
  assert.deepEqual(readdirSync(`${top}/new/copy 1`).sort(), ["-n.txt.bak", "[x]*.txt.bak", "a  b.txt.bak"]);
});
test("nothing to copy", () => assert.deepEqual([backup(".", "empty"), readdirSync(`${top}/empty`)], [0, []]));
test("no folder", () => assert.equal(backup("absent", "other"), 1));
