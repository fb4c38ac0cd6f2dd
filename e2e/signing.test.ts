import { randomBytes } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { appRouter } from "@/server/api/router";
import { ensureHomeOrganisation, operator } from "@/server/auth/caller";
import { openJournal } from "@/server/journal/journal";
import { readSettings } from "@/server/machine/settings";
import { FULL } from "@/server/machine/testing/full";
import { CALCULATOR, calculatorContract, finish, fix, TESTS } from "./support/scripts";
import { newSite, writeFiles } from "./support/site";

const site = newSite();
const elsewhere = newSite();
const scratch = join(elsewhere.folder, "tmp");
const SENTENCE = "The code is clear.";
let journal, runId;

const apiAs = (actor = operator().actor, role = "owner") =>
  appRouter.createCaller({ settings: readSettings(site.env), journal, caller: { ...operator(), actor, role } });
const verify = (file, ...flags) =>
  elsewhere.start(["verify", file, "--key", "key.pem", ...flags], { TMPDIR: scratch }).ended;

async function runAndBundle(name, script, fields, files) {
  const source = site.repository({ ...CALCULATOR, ...files });
  await site.model(script);
  const { json } = await site.belay("run", site.contract(calculatorContract(source, fields)), "--json");
  expect((await site.belay("bundle", json.runId, "--output", join(elsewhere.folder, name))).code).toBe(0);
  rmSync(source, { recursive: true });
  return json;
}

beforeAll(async () => {
  mkdirSync(scratch);
  journal = await openJournal(readSettings(site.env));
  await ensureHomeOrganisation(journal.database);
  writeFiles(site.folder, { "private/big.js": 'require("assert").equal(require("../src/add.js").add(40, 2), 42);' });
  const unseen = { name: "unseen", run: "node hidden/big.js", hidden: { hidden: "./private" } };
  const fields = { name: "add \u001b[2J", acceptance: [TESTS, unseen, SENTENCE] };
  // Large enough for the bundle to come in several pieces.
  ({ runId } = await runAndBundle("add.belay", [fix, finish], fields, { "noise.bin": randomBytes(9 * 2 ** 20) }));
  rmSync(join(site.folder, "private"), { recursive: true });
  writeFiles(elsewhere.folder, {
    "key.pem": (await site.belay("key")).stdout,
    "first.json": (await site.belay("receipt", runId, "--dsse")).stdout,
  });
});

afterAll(async () => {
  await journal?.close();
  await Promise.all([site.remove(), elsewhere.remove()]);
});

it("verifies an envelope offline, and says that a good signature is not a pass", async () => {
  const { code, stdout } = await verify("first.json");
  expect(stdout).toContain('NOT A PASS: the signed verdict is "unverified"');
  expect(stdout).toContain(runId);
  expect(stdout).not.toContain("\u001b");
  expect(code).toBe(0);
  expect(existsSync(elsewhere.home)).toBe(false);
});

it("exits 1 for a damaged file, and 2 for a missing file or a key of no use", async () => {
  const flipped = (name) => {
    const bytes = readFileSync(join(elsewhere.folder, name));
    bytes[bytes.length >> 1] ^= 1;
    return bytes;
  };
  writeFiles(elsewhere.folder, { "bad.json": flipped("first.json"), "bad.belay": flipped("add.belay") });
  expect(await verify("bad.json", "--json")).toMatchObject({ code: 1, json: { valid: false } });
  expect((await verify("bad.belay")).code).toBe(1);
  expect((await verify("missing.json")).code).toBe(2);
  expect((await verify("first.json", "--key", "first.json")).code).toBe(2);
});

it.runIf(FULL)("reruns a bundle on another installation, with the source and the hidden files gone", async () => {
  expect(statSync(join(elsewhere.folder, "add.belay")).mode & 0o777).toBe(0o600);
  const { code, json } = await verify("add.belay", "--rerun", "--json");
  expect(json.rerun.compared.map(({ name, here }) => [name, here])).toEqual([
    ["result tree", json.resultTree],
    ["forbidden changes", "none"],
    ["tests", "passed (1 passed, 0 failed, 0 skipped)"],
    ["unseen", "passed"],
  ]);
  expect(code).toBe(0);
  expect(readdirSync(scratch)).toEqual([]);
  expect(existsSync(elsewhere.home)).toBe(false);
});

it.runIf(FULL)("exits 1 when a check comes out otherwise on the other machine", async () => {
  writeFiles(site.folder, { "tools/bin/only-here": "#!/bin/sh\n" });
  chmodSync(join(site.folder, "tools/bin/only-here"), 0o755);
  chmodSync(site.folder, 0o755);
  site.env.PATH += `:${join(site.folder, "tools/bin")}`;
  const fields = { acceptance: [{ name: "tool", run: "only-here" }], budget: { attempts: 1 } };
  expect((await runAndBundle("tool.belay", [fix, finish], fields, {})).verdict).toBe("verified");
  const { code, stdout } = await verify("tool.belay", "--rerun");
  expect(stdout).toMatch(/tool +passed +(failed|no evidence) +DIFFERENT/);
  expect(stdout).toContain("are not made again");
  expect(code).toBe(1);
});

it.runIf(FULL)("keeps an envelope through a rotation, and signs a ruling's receipt with the new key", async () => {
  const api = apiAs();
  const first = await api.receipts.envelope({ runId });
  const rotated = await site.belay("key", "rotate");
  expect(await api.receipts.envelope({ runId })).toEqual(first);
  expect((await verify("first.json", "--key", rotated.stdout)).code).toBe(1);

  await api.rulings.rule({ runId, sentence: SENTENCE, decision: "holds", reason: "I read it." });
  writeFiles(elsewhere.folder, { "second.json": JSON.stringify(await api.receipts.envelope({ runId })) });
  const before = await verify("first.json", "--json", "--key", (await site.belay("key", "--all")).stdout);
  const after = await verify("second.json", "--json", "--key", rotated.stdout);
  expect(after.json).toMatchObject({ verdict: "verified", receipt: { supersedes: before.json.receipt.journalHead } });
});

it("lets a signed-in owner rotate the key, and neither a member nor a token", async () => {
  const rotateAs = (kind, role) => apiAs({ kind, id: role, name: role }, role).keys.rotate();
  await expect(rotateAs("token", "owner")).rejects.toMatchObject({ code: "FORBIDDEN" });
  await expect(rotateAs("person", "lead")).rejects.toMatchObject({ code: "FORBIDDEN" });
  expect((await rotateAs("person", "owner")).id).toBe((await apiAs().keys.current()).id);
});

it("gives no envelope for a journal that was altered", async () => {
  await journal.database.pool.query("UPDATE events SET body = body || ' ' WHERE run_id = $1 AND seq = 2", [runId]);
  await expect(apiAs().receipts.envelope({ runId })).rejects.toThrow("altered at event 2");
});
