import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createBranch } from "./deliver";
import { fingerprint, isRoot, OTHER_USER, repository, sh, startRun, temporaryFolder } from "./testing/fixtures";

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (/^(GIT_|XDG_CONFIG)/.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv("HOME", temporaryFolder());
  vi.stubEnv("GIT_CONFIG_NOSYSTEM", "1");
});
afterEach(() => void vi.unstubAllEnvs());

async function finishedRun(source: string, script = "echo result > a") {
  const { base, store, workspace, step } = await startRun(source);
  await step(script);
  const { tree } = workspace;
  const deliver = (branch = "belay/run") => createBranch({ store, base, tree, branch, message: "Fix é\n\nWhy." });
  return { base, tree, deliver };
}

const conflict = (text: string) => ({ kind: "conflict", message: expect.stringContaining(text) });

test("adds one commit on the base, runs no hook, and touches no existing file", async () => {
  const source = repository({ a: "base" });
  const { base, tree, deliver } = await finishedRun(source);
  sh(source, "git commit -qm later --allow-empty; echo dirty > a; git config commit.gpgSign true");
  sh(source, "mkdir -p .git/hooks; cd .git/hooks; printf '#!/bin/sh\\nexit 1' > reference-transaction; chmod +x *");
  const before = fingerprint(source);
  const { commit } = await deliver();
  const touched = Object.entries(fingerprint(source)).filter(
    ([path, stamp]) => path in before && before[path] !== stamp,
  );
  expect(touched.map(([path]) => path).sort()).toEqual([
    ".git/logs/refs/heads",
    ".git/objects/pack",
    ".git/refs/heads",
  ]);
  expect(sh(source, "git fsck --strict; git log -1 --format='%H %T %P %an %B' belay/run")).toBe(
    `${commit} ${tree} ${base.commit} Belay Fix é\n\nWhy.`,
  );
});

test("commits as the user when git knows who that is", async () => {
  const source = repository({ a: "" });
  sh(source, "git config user.name 'Repository Owner'; git config user.email owner@example.com");
  await (await finishedRun(source)).deliver();
  expect(sh(source, "git log -1 --format='%an %ce' belay/run")).toBe("Repository Owner owner@example.com");
});

test("puts a subfolder's result in its place and keeps submodules", async () => {
  const source = repository({ top: "", "packages/é/a": "", "packages/other/b": "" });
  for (const path of ["lib", "packages/é/lib"]) {
    sh(source, `git update-index --add --cacheinfo 160000,${"1".repeat(40)},${path}; git commit -qm sub`);
  }
  await (await finishedRun(join(source, "packages/é"))).deliver();
  expect(sh(source, "git -c core.quotePath=false diff --name-status HEAD belay/run")).toBe("M\tpackages/é/a");
});

test.each([
  ["shallow clone", "git clone -q --depth 1 file://$S copy"],
  ["bare repository", "git clone -q --bare $S copy"],
  ["linked work tree", "git -C $S worktree add -q --detach $PWD/copy"],
])("delivers to a %s", async (_, script) => {
  const origin = repository({ a: "" });
  const parent = temporaryFolder();
  sh(parent, `S=${origin}; git -C $S commit -qm second --allow-empty; ${script}`);
  await (await finishedRun(join(parent, "copy"))).deliver();
  expect(sh(join(parent, "copy"), "git fsck; git show belay/run:a")).toBe("result");
});

test("delivers once, however often it is asked", async () => {
  const { deliver } = await finishedRun(repository({ a: "" }));
  const [first, second] = await Promise.all([deliver(), deliver()]);
  expect([second, await deliver()]).toEqual([first, first]);
});

test("refuses a branch that is taken, blocked or misnamed", async () => {
  const source = repository({ a: "" });
  const { base, deliver } = await finishedRun(source);
  await expect(deliver("trunk")).rejects.toMatchObject(conflict("different branch"));
  await expect(deliver("trunk/run")).rejects.toMatchObject(conflict("refs/heads/trunk"));
  await expect(deliver("a..b")).rejects.toMatchObject({ kind: "bad_input" });
  expect(sh(source, "git for-each-ref --format='%(objectname)'")).toBe(base.commit);
});

test("refuses when the source or its commit has gone", async () => {
  const source = repository({ a: "" });
  const { deliver } = await finishedRun(source);
  sh(source, "rm -rf .git");
  await expect(deliver()).rejects.toMatchObject(conflict("no longer a git repository"));
  expect(existsSync(join(source, ".git"))).toBe(false);
  sh(source, "git init -q");
  await expect(deliver()).rejects.toMatchObject(conflict("lacks the commit"));
});

test.runIf(isRoot)("leaves nothing of root's in another user's repository", async () => {
  const source = repository({ a: "" });
  sh(source, `chown -R ${OTHER_USER}:${OTHER_USER} .`);
  await (await finishedRun(source)).deliver();
  expect(sh(source, `test -f .git/refs/heads/belay/run; find . ! -uid ${OTHER_USER}`)).toBe("");
});
