import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, it } from "vitest";
import { stringify } from "yaml";
import { readSettings } from "@/server/machine/settings";
import { useEngine } from "./support/scenarios";
import { commitAll, git, writeFiles } from "./support/site";

const belay = useEngine();
const { folder, home } = belay.site;
const [root, outside] = [join(folder, "root"), join(folder, "root-not")];
const asToken = () => belay.as({ kind: "token", id: "tok_ci", name: "ci" });
const contractOf = (fields) => stringify({ objective: "x", agent: { model: `replay/${root}/turns.yaml` }, ...fields });
const start = (fields, more = {}, api = asToken()) => api.runs.start.mutate({ contract: contractOf(fields), ...more });
const attest = (input) => asToken().attestations.start.mutate({ ref: "trunk", base: "trunk", ...input });
const from = (source) => ({ workspace: { source } });
const hiding = (source) => ({ acceptance: [{ name: "h", run: "test -e h", hidden: { h: source } }] });
const refusalOf = (request) => request.then(JSON.stringify, (error) => error.message);

beforeAll(() => {
  belay.settings.roots = [root];
  for (const each of [root, outside]) {
    writeFiles(each, { "turns.yaml": "- text: Done.\n", "repo/sub/a": "a", "repo/c.yaml": "objective: x\n" });
    commitAll(join(each, "repo"));
  }
  symlinkSync(outside, join(root, "link"));
  git(join(outside, "repo"), "worktree", "add", "--detach", join(root, "worktree"));
  git(root, "clone", "--shared", join(outside, "repo"), "borrower");
  git(root, "clone", "--bare", "--shared", join(outside, "repo"), "bare.git");
  git(root, "clone", join(outside, "repo"), "clone");
  git(root, "init", "linked");
  symlinkSync(join(outside, "repo/.git/objects/pack"), join(root, "linked/.git/objects/borrowed"));
});

it.each([
  ["a source", (path) => start(from(path))],
  ["a file URL", (path) => start(from(`file://${path}`))],
  ["a hidden source", (path) => start(hiding(path))],
  ["an agent's replay file", (path) => start({ agent: { model: `replay/${path}` } })],
  ["a judge's replay file", (path) => start({ acceptance: ["It is fine."], judge: { model: `replay/${path}` } })],
  ["a contract's folder", (path) => start({}, { directory: path })],
  ["an attested contract", (path) => attest({ file: path })],
  ["an attested source", (path) => attest({ contract: contractOf(from(path)) })],
  ["an attested file URL", (path) => attest({ contract: contractOf(from(`file://${path}`)) })],
  ["an attested folder", (path) => attest({ contract: "objective: x", workingDirectory: path })],
  [
    "an attested hidden source",
    (path) => attest({ contract: contractOf({ ...from(`${root}/repo`), ...hiding(path) }) }),
  ],
])("refuses %s outside the roots, in the same words whether or not it exists", async (_, ask) => {
  for (const way of [outside, `${root}/link`, `${root}/../root-not`]) {
    const [present, absent] = [await refusalOf(ask(`${way}/repo`)), await refusalOf(ask(`${way}/none`))];
    expect(present).toContain("BELAY_ROOTS");
    expect(absent.replace("/none", "/repo")).toBe(present);
  }
});

it("refuses a permitted folder whose repository reaches outside", async () => {
  const sources = ["worktree", "borrower", "linked", "bare.git"].map((name) => join(root, name));
  for (const source of [...sources, `file://${root}/bare`]) {
    await expect(start(from(source)), source).rejects.toThrow(/not wholly under/);
  }
  await expect(attest({ contract: contractOf(from(sources[1])) })).rejects.toThrow(/not wholly under/);
  await expect(attest({ contract: contractOf(from(`${root}/clone`)), base: "unfetched" })).rejects.toThrow(
    /BELAY_ROOTS/,
  );
});

it("reads a root that starts with a tilde, and says how to list one", async () => {
  expect(readSettings({ HOME: "/home/me", BELAY_ROOTS: "/a, ~/b" }).roots).toEqual(["/a", "/home/me/b"]);
  await expect(start(from(outside))).rejects.toThrow(/start it again .*BELAY_ROOTS=\S+ belay up", or "npm start"/);
});

it("takes what lies under a root, and anything from the operator", async () => {
  await expect(start({ ...from("repo/sub"), ...hiding("turns.yaml") }, { directory: root })).resolves.toBeDefined();
  await expect(attest({ file: join(root, "repo/c.yaml"), workingDirectory: `${root}/repo` })).resolves.toBeDefined();
  await expect(start(from(`${outside}/repo`), {}, belay.api)).resolves.toBeDefined();
});

it("refuses a repository whose top lies above the root, and Belay's own folder but for the demo", async () => {
  const agent = { model: "anthropic/claude-sonnet-4-5" };
  belay.settings.roots = [join(root, "repo/sub"), home];
  await expect(start({ ...from(`${root}/repo/sub`), agent })).rejects.toThrow(/not wholly under/);
  await expect(start({ agent: { model: `replay/${home}/keys/encryption.key` } })).rejects.toThrow(/BELAY_ROOTS/);

  belay.settings.roots = [];
  const directory = join(home, "demo", "invoices-1");
  mkdirSync(directory, { recursive: true });
  writeFiles(directory, { "turns.yaml": "- text: Done.\n" });
  await expect(start({ agent: { model: "replay/turns.yaml" } }, { directory })).resolves.toBeDefined();
});
