import { generateKeyPairSync } from "node:crypto";
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { stringify } from "yaml";
import { FULL } from "@/server/machine/testing/full";
import { readReportFiles } from "../server/verify/reports/read";
import { fingerprint } from "../server/workspace/testing/fixtures";
import { CALCULATOR, finish, fix, TESTS } from "./support/scripts";
import { git, newSite, writeFiles } from "./support/site";

const site = newSite({ GITHUB_BASE_REF: "" });
beforeAll(site.withReadyDatabase);
afterAll(() => site.remove());

const FIXED = { "src/add.js": "exports.add = (a, b) => a + b;\n" };
const QUICK = { name: "adds", run: "grep -q 'a + b' src/add.js" };
const contract = (fields = {}) =>
  stringify({ objective: "add adds.", workspace: { source: "." }, acceptance: [QUICK], ...fields });
const attest = (folder, ...flags) =>
  site.belay("attest", join(folder, "belay.yaml"), "--ref", "work", "--json", ...flags);
const risksOf = ({ json }) => json.receipt.risks.map(({ text }) => text).join("\n");

function commit(folder, files) {
  writeFiles(folder, files);
  git(folder, "add", "--all");
  git(folder, "commit", "--allow-empty", "--message=Work");
}

/** A repository that is checked out at the branch `work`. */
function branch(changes, baseFiles = { "belay.yaml": contract() }) {
  const folder = site.repository({ ...CALCULATOR, ...baseFiles });
  git(folder, "checkout", "-b", "work");
  commit(folder, changes);
  return folder;
}

it("gives a branch the verdict and the tree that an agent's run gives the same change", async () => {
  const unseen = { name: "unseen", run: "sh unseen/check.sh", hidden: { unseen: "./private" } };
  const folder = branch(FIXED, {
    "belay.yaml": contract({
      workspace: { source: ".", ref: "trunk" },
      acceptance: [TESTS, unseen],
      agent: { model: "replay/turns.json" },
    }),
    "turns.json": JSON.stringify([fix, finish]),
    "private/check.sh": "grep -q 'a + b' src/add.js\n",
  });
  const [attested, run] = await Promise.all([attest(folder), site.belay("run", join(folder, "belay.yaml"), "--json")]);
  expect([attested.code, run.code], attested.stderr + run.stderr).toEqual([0, 0]);
  expect(attested.json.receipt).toMatchObject({
    model: null,
    resultTree: run.json.receipt.resultTree,
    base: run.json.receipt.base,
  });
  await site.belay("accept", attested.json.runId);
  expect(git(folder, "diff", "work", `belay/${attested.json.runId}`)).toBe("");
});

it.runIf(FULL)("signs with a supplied key, and writes JUnit and a summary", async () => {
  const { privateKey, publicKey } = generateKeyPairSync("ed25519");
  const out = (name) => join(site.folder, name);
  writeFiles(site.folder, {
    "key.pem": privateKey.export({ type: "pkcs8", format: "pem" }),
    "key.pub": publicKey.export({ type: "spki", format: "pem" }),
    "summary.md": "Earlier.\n",
  });
  const folder = branch(
    { ...FIXED, "db/1.sql": "" },
    {
      "belay.yaml": contract({
        acceptance: [QUICK, 'It reads <well> & "so" ]]>.'],
        approval_required: [{ path: "db/**" }],
      }),
    },
  );
  const result = await attest(
    folder,
    "--sign-key",
    "key.pem",
    "--dsse",
    "r.json",
    "--junit",
    "r.xml",
    "--summary",
    "summary.md",
  );
  expect([result.code, result.json.verdict]).toEqual([1, "unverified"]);
  expect((await site.belay("verify", "r.json", "--key", "key.pub")).code).toBe(0);
  expect(readFileSync(out("summary.md"), "utf8")).toMatch(/^Earlier\.\n\n# Receipt/);
  const { cases } = readReportFiles([{ path: "r.xml", bytes: readFileSync(out("r.xml")) }]);
  expect(cases.map(({ status }) => status)).toEqual(["passed", "failed", "failed"]);
  expect(cases[2].message).toContain("db/1.sql");
});

it("does not verify a branch that weakens its contract, or points it at another repository", async () => {
  const elsewhere = { source: branch(FIXED) };
  const result = await attest(
    branch({ "belay.yaml": contract({ workspace: elsewhere, acceptance: [{ name: "x", run: "ls" }] }) }),
  );
  expect(result.json.verdict).toBe("failed");
  expect(risksOf(result)).toContain('The branch changes the contract "belay.yaml"');
});

it.runIf(FULL)("reads the base's contract when the branch has put a symlink in its place", async () => {
  const folder = branch({});
  rmSync(join(folder, "belay.yaml"));
  symlinkSync("weak.yaml", join(folder, "belay.yaml"));
  commit(folder, { "weak.yaml": contract({ acceptance: [{ name: "x", run: "ls" }] }) });
  expect((await attest(folder)).json.receipt.notVerified).toMatchObject([{ name: "adds" }]);
});

it.runIf(FULL)("does not verify a branch that edits the tests", async () => {
  const weak = { "test/add.test.js": 'require("node:test")("adds", () => {});\n' };
  expect((await attest(branch(weak, { "belay.yaml": contract({ acceptance: [TESTS] }) }))).code).toBe(1);
});

it.runIf(FULL)("uses an untracked contract for a subfolder, and says what lies outside it", async () => {
  const folder = branch({ ...FIXED, "other.txt": "x" }, {});
  writeFiles(folder, {
    "belay.yaml": contract({
      workspace: { source: "src" },
      acceptance: [{ name: "adds", run: "grep -q 'a + b' add.js" }],
    }),
  });
  const result = await attest(folder);
  expect(result.json.receipt).toMatchObject({ verdict: "verified", changed: [{ path: "add.js" }] });
  expect(risksOf(result)).toMatch(/outside this attestation: "other.txt"/);
});

it.runIf(FULL)("finds the merge base of a shallow clone without altering the clone", async () => {
  const origin = branch(FIXED);
  const base = git(origin, "rev-parse", "trunk");
  commit(origin, { "more.txt": "x" });
  git(origin, "checkout", "trunk");
  commit(origin, { "later.txt": "x" });
  const clone = join(site.folder, "shallow");
  git(site.folder, "clone", "--depth=1", "--branch=work", `file://${origin}`, clone);
  const before = fingerprint(clone);
  const result = await attest(clone);
  expect(result.stderr).toContain("the merge base with trunk");
  expect(result.json.receipt).toMatchObject({ verdict: "verified", base: { commit: base } });
  expect(fingerprint(clone)).toEqual(before);

  git(clone, "remote", "set-url", "origin", join(site.folder, "gone"));
  expect(await attest(clone)).toMatchObject({ code: 2, stderr: expect.stringMatching(/Cannot fetch.*--base/) });
});

it.each([
  [
    "a contract that only the branch has",
    () => attest(branch({ "belay.yaml": contract() }, {})),
    /outside the repository/,
  ],
  ["a merged branch", () => attest(branch(FIXED), "--ref", "trunk"), /already part of trunk.*--base/],
  ["an unknown ref", () => attest(branch(FIXED), "--ref", "typo"), /no ref "typo"/],
  ["a bad key", () => attest(branch(FIXED), "--sign-key", "none.pem", "--dsse", "x.json"), /--sign-key/],
])("refuses %s", async (_, act, message) => {
  expect(await act()).toMatchObject({ code: 2, stdout: "", stderr: expect.stringMatching(message) });
});
