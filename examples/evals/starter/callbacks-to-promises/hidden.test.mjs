import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { loadSettings } from "./settings.mjs";

const folder = mkdtempSync("/tmp/settings-");
writeFileSync(`${folder}/good`, '{"port":81}');
writeFileSync(`${folder}/bad`, "{");
const port = (name) => spawnSync("node", ["bin/port.mjs", `${folder}/${name}`], { encoding: "utf8" });
test("resolves", async () => assert.deepEqual([await loadSettings(`${folder}/good`), await loadSettings(`${folder}/none`)], [{ port: 81 }, { port: 80 }]));
test("rejects", () => Promise.all([assert.rejects(loadSettings(`${folder}/bad`), SyntaxError), assert.rejects(loadSettings(folder))]));
test("the caller", () => assert.deepEqual([port("good").stdout, port("bad").status], ["81\n", 3]));
