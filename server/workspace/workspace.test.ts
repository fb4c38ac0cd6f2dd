import { randomBytes } from "node:crypto";
import { existsSync, lstatSync, readdirSync, truncateSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import fc from "fast-check";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { MAX_FILE_BYTES } from "./limits";
import { openSnapshotStore } from "./store";
import * as fixtures from "./testing/fixtures";
import { createWorkspace, reopenWorkspace } from "./workspace";

const { capture, isRoot, OTHER_USER, repository, sh, startRun, temporaryFolder, textOf, writeFiles } = fixtures;

afterEach(() => void vi.unstubAllEnvs());

describe("a new workspace", () => {
  test("has a clean repository with one commit and none of the source's history", async () => {
    const source = repository({ secret: "old" });
    sh(source, "git mv secret a; echo new > a; git commit -qam second");
    const { folder, step } = await startRun(source);
    expect(sh(folder, "git diff-index --quiet HEAD; git fsck; git status --porcelain; git rev-list --count HEAD")).toBe(
      "1",
    );
    expect(sh(folder, "git cat-file --batch-all-objects --batch-check | wc -l")).toBe("3");
    expect(await step("true")).toEqual([]);
  });

  test("keeps exact bytes whatever attributes and the user's config say", async () => {
    const source = repository({ crlf: "a\r\n", lf: "$Id$\n" });
    writeFiles(source, { ".gitattributes": "* text=auto eol=crlf ident\nlf working-tree-encoding=UTF-16" });
    sh(source, "rm crlf lf; git add .gitattributes; git commit -qm attributes");
    vi.stubEnv("HOME", temporaryFolder({ ".gitconfig": "[core]\nautocrlf=true\n[diff]\nnoprefix=true" }));
    const { folder, step, saved } = await startRun(source);
    expect(textOf(folder, ".gitattributes")).toContain("eol=crlf");
    expect([textOf(folder, "crlf"), textOf(folder, "lf")]).toEqual(["a\r\n", "$Id$\n"]);
    expect(sh(folder, "touch -t 200101010000 crlf lf; git status --porcelain")).toBe("");
    expect(await step("printf 'b\\r\\n' >> crlf")).toEqual(["modified crlf"]);
    expect(await saved("crlf")).toBe("a\r\nb\r\n");
  });

  test.runIf(isRoot)("belongs wholly to its folder's owner", async () => {
    const { store } = await capture(repository({ "a/b": "" }));
    const folder = temporaryFolder();
    sh(folder, `chown ${OTHER_USER}:${OTHER_USER} .`);
    await (await createWorkspace(store, folder)).markSetupDone();
    expect(sh(folder, `find . ! -uid ${OTHER_USER}`)).toBe("");
  });

  test("can start empty and end empty", async () => {
    const { base, workspace, step, rebuild } = await startRun(undefined);
    expect(await step("echo 1 > a; git status")).toEqual(["added a"]);
    expect(await step("rm a")).toEqual(["deleted a"]);
    expect(workspace.tree).toBe(base.tree);
    expect(readdirSync((await rebuild()).folder)).toEqual([".git"]);
  });
});

describe("a checkpoint", () => {
  test("lists the changes since the one before", async () => {
    const { step } = await startRun({ a: "1", b: "2", "c/moved": "a line\n".repeat(20), run: "3" });
    expect(await step("echo 9 > a; rm b; mv c/moved d; chmod +x run; ln -s a link")).toEqual([
      "modified a",
      "deleted b",
      "renamed c/moved -> d",
      "added link",
      "modified run",
    ]);
    expect(await step("touch a; mkdir empty")).toEqual([]);
  });

  test("ignores what the agent does with git, and runs none of it", async () => {
    const ran = join(temporaryFolder(), "ran");
    const { step, saved } = await startRun({ a: "1" });
    expect(await step("echo 2 > a; git commit -qam mine")).toEqual(["modified a"]);
    expect(await step("git reset -q --hard HEAD~")).toEqual(["modified a"]);
    const traps = `git config core.fsmonitor 'touch ${ran}'; git config filter.x.clean 'touch ${ran}'
      echo 'touch ${ran}' > .git/hooks/post-index-change; chmod +x .git/hooks/*
      echo '* filter=x' > .gitattributes; echo '*' > .git/info/exclude`;
    expect(await step(traps)).toEqual(["added .gitattributes"]);
    expect(await step("rm -rf .git; git init -q nested; echo 3 > nested/b")).toEqual(["added nested/b"]);
    expect(await saved("a")).toBe("1");
    expect(existsSync(ran)).toBe(false);
  });

  test("passes over FIFOs, sockets and names that git refuses", async () => {
    const { folder, step } = await startRun({ a: "1" });
    const server = createServer().listen(join(folder, "socket"));
    onTestFinished(() => void server.close());
    const script = "rm a; mkfifo a .gitignore; mkdir .GIT; touch .GIT/x git~1 b; ln -s b .gitmodules";
    expect(await step(script)).toEqual(["deleted a", "added b"]);
  });

  test("reads unreadable files and folders, and leaves their modes alone", async () => {
    const { folder, step, saved } = await startRun({ a: "1", "shut/b": "2" });
    expect(await step("echo 3 > a; echo 4 > shut/b; chmod 0 a shut")).toEqual(["modified a", "modified shut/b"]);
    expect(await saved("shut/b")).toBe("4\n");
    expect(["a", "shut"].map((name) => lstatSync(join(folder, name)).mode & 0o777)).toEqual([0, 0]);
  });

  test("follows a file that becomes a folder, and a folder that becomes a symlink", async () => {
    const outside = temporaryFolder({ inner: "private" });
    const { step, saved, rebuild } = await startRun({ x: "1" });
    expect(await step("rm x; mkdir x; echo two > x/inner", ["x/inner"])).toEqual(["deleted x", "added x/inner"]);
    expect(await step(`rm -r x; ln -s ${outside} x`, ["x/inner"])).toEqual(["added x", "deleted x/inner"]);
    expect([await saved("x"), await saved("x/inner")]).toEqual([outside, "absent"]);
    expect(await (await rebuild()).checkpoint()).toBeUndefined();
  });

  test("sees same-size edits in quick succession, and one whose time was put back", async () => {
    const { folder, workspace, step, saved } = await startRun({ a: "x" });
    for (const digit of "0123456789") {
      writeFileSync(join(folder, "a"), digit);
      await workspace.checkpoint();
      expect(await saved("a")).toBe(digit);
    }
    await step("touch -t 200101010000 a");
    await expect.poll(() => Date.now() - lstatSync(join(folder, "a")).ctimeMs).toBeGreaterThan(100);
    await step("true");
    expect(await step("printf y > a; touch -t 200101010000 a")).toEqual(["modified a"]);
  });

  test("with paths looks at nothing else", async () => {
    const { step } = await startRun({ "a/b": "1", c: "2", ".gitignore": "*.log" });
    expect(await step("echo 3 | tee a/b a/x.log c", ["a/b", "a/x.log"])).toEqual(["modified a/b"]);
    expect(await step("rm -r a", ["a/b"])).toEqual(["deleted a/b"]);
    expect(await step("true")).toEqual(["modified c"]);
  });

  test("keeps the base's files and submodules, and drops other files once they are ignored", async () => {
    const source = repository({ ".gitignore": "build\n", "build/kept": "1", "test/node_modules/x": "" });
    sh(source, `git update-index --add --cacheinfo 160000,${"1".repeat(40)},lib; git commit -qm sub`);
    const { workspace, step } = await startRun(source);
    const script = "mkdir __pycache__; echo 2 | tee build/kept build/new __pycache__/x lib/y out test/node_modules/x";
    expect(await step(script)).toEqual(["modified build/kept", "added out", "modified test/node_modules/x"]);
    expect(await step("rm -r lib; echo out >> .gitignore", [".gitignore"])).toEqual([
      "modified .gitignore",
      "deleted out",
    ]);
    const paths = ["build/kept", "src/new.ts", ".", "build/new", "out", "a/node_modules/b", ".git/config", "lib/y"];
    const ignored = await Promise.all(paths.map((path) => workspace.isIgnored(path)));
    expect(ignored).toEqual([false, false, false, true, true, true, true, true]);
  });

  test.runIf(FULL)("stores only the difference of a large file or folder", async () => {
    const files = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`wide/${index}`, String(index)]));
    const { blobs, step, rebuild, folder } = await startRun({ ...files, "wide/log": randomBytes(200_000) });
    const before = blobs.totalBytes;
    for (let turn = 0; turn < 10; turn++) await step(`echo ${turn} >> wide/log`, ["wide/log"]);
    await step("mv wide/log log");
    expect(blobs.totalBytes - before).toBeLessThan(5000);
    expect(textOf((await rebuild()).folder, "log")).toBe(textOf(folder, "log"));
  });

  test("refuses too much by its path, and works again once that is ignored", async () => {
    const { folder, workspace, step } = await startRun({});
    const refusal = (text: string) => ({ kind: "bad_input", message: expect.stringContaining(text) });
    sh(folder, "mkdir data; touch huge small data/1 data/2 data/3");
    truncateSync(join(folder, "huge"), 100 * MAX_FILE_BYTES);
    await expect(workspace.checkpoint()).rejects.toMatchObject(refusal('"huge" is 10000 MB'));
    for (const name of "123") truncateSync(join(folder, "data", name), 0.9 * MAX_FILE_BYTES);
    await expect(step("rm huge")).rejects.toMatchObject(refusal('"data" takes one checkpoint past'));
    await expect(step(`echo data > .gitignore; mkdir -p ${"d/".repeat(200)}`)).rejects.toMatchObject(refusal("deep"));
    expect(await step("rm -r d")).toEqual(["added .gitignore", "added small"]);
  });

  test("that could not be stored is taken again", async () => {
    const { blobs, step, rebuild } = await startRun({});
    vi.spyOn(blobs, "put").mockRejectedValueOnce(new Error("database down"));
    await expect(step("echo 1 > a")).rejects.toThrow("database down");
    expect(await step("true")).toEqual(["added a"]);
    expect(textOf((await rebuild()).folder, "a")).toBe("1\n");
  });

  test.runIf(FULL)("is the tree that git would make, after any edits", async () => {
    const { folder, workspace, step, rebuild } = await startRun({ a: "1" });
    const oracle = temporaryFolder();
    sh(oracle, "git init -q --bare");
    const path = fc.array(fc.constantFrom("a", "a.b", "a0", "é"), { minLength: 1, maxLength: 3 });
    const action = fc.constantFrom("echo 1 >", "echo 2 >", "ln -s nowhere", "rm -rf", "mkdir");
    for (const [names, verb, whole] of fc.sample(fc.tuple(path, action, fc.boolean()), { seed: 3, numRuns: 50 })) {
      const parents = names.slice(0, -1).map((_, index) => names.slice(0, index + 1).join("/"));
      const target = names.join("/");
      const script = parents.map((parent) => `[ -d ${parent} ] || { rm -f ${parent}; mkdir ${parent}; }`);
      await step([...script, `rm -rf ${target}`, `${verb} ${target}`].join("\n"), whole ? undefined : [target]);
      const byGit = sh(folder, `export GIT_DIR=${oracle} GIT_WORK_TREE=.; git add -A; git write-tree`);
      expect(workspace.tree, `${verb} ${target}`).toBe(byGit);
    }
    expect(await (await rebuild()).checkpoint()).toBeUndefined();
  });
});

describe("what set-up did", () => {
  const setup = "mkdir -p dist src/generated; echo 1 | tee dist/a src/generated/b lock created; rm removed";
  const files = { lock: "base", removed: "base", "src/main": "" };

  test("is no change, until the agent changes it", async () => {
    const { base, folder, workspace, step } = await startRun(files, setup);
    expect(await step("echo 2 | tee dist/a dist/new src/generated/b")).toEqual([]);
    expect(await workspace.isIgnored("dist/new")).toBe(true);
    expect(sh(folder, "git status --porcelain")).not.toContain("dist");
    expect(await step("echo 2 | tee lock created removed")).toEqual([
      "added created",
      "modified lock",
      "modified removed",
    ]);
    await step("echo 1 | tee lock created; rm removed", ["lock", "created", "removed"]);
    expect(workspace.tree).toBe(base.tree);
  });

  test("may be larger than a checkpoint allows", async () => {
    const { step } = await startRun({}, `dd if=/dev/null of=model bs=1 seek=${2 * MAX_FILE_BYTES}`);
    expect(await step("touch a")).toEqual(["added a"]);
  });

  test("is kept on a rebuild, under the checkpoint's files", async () => {
    const { step, rebuild } = await startRun({ ...files, "old/x": "" }, setup);
    await step("echo mine > lock; rm -r old");
    await step("echo more > src/new");
    const rebuilt = await rebuild();
    expect(sh(rebuilt.folder, "cat lock src/new dist/a created; ls")).toBe(
      "mine\nmore\n1\n1\ncreated\ndist\nlock\nsrc",
    );
    expect(await rebuilt.checkpoint()).toBeUndefined();
  });

  test("hides none of the agent's work when it goes differently on a rebuild", async () => {
    const { step, rebuild } = await startRun({ lock: "base" });
    await step("mkdir out; echo 1 | tee out/mine lock");
    const rebuilt = await rebuild("mkdir out; echo 1 | tee out/cache lock");
    expect(textOf(rebuilt.folder, "out/mine")).toBe("1\n");
    expect(await rebuilt.checkpoint()).toBeUndefined();
  });

  test("is remembered by a reopened workspace, which needs no blob", async () => {
    const { base, blobs, store, folder, workspace, checkpoints, step } = await startRun(files, setup);
    await step("echo 1 > a");
    blobs.stored.clear();
    const again = await openSnapshotStore({ gitDir: store.objects.gitDir, base, checkpoints, blobs });
    const reopened = await reopenWorkspace(again, folder);
    expect(reopened.tree).toBe(workspace.tree);
    sh(folder, "echo 2 | tee dist/a b");
    expect((await reopened.checkpoint())?.changes).toEqual([{ path: "b", change: "added" }]);
    await expect(reopenWorkspace(again, join(folder, "gone"))).rejects.toMatchObject({ kind: "not_found" });
  });
});
