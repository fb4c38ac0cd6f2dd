import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, truncateSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { parseGitUrl } from "./capture/git-url";
import { MAX_BLOB_BYTES, MAX_FILE_BYTES } from "./limits";
import { capture, fingerprint, isRoot, OTHER_USER, repository, sh, temporaryFolder } from "./testing/fixtures";

const badInput = (text: string) => ({ kind: "bad_input", message: expect.stringContaining(text) });

afterEach(() => void vi.unstubAllEnvs());

describe("a repository", () => {
  test("gives its commit, names the uncommitted work, and is not touched", async () => {
    const source = repository({ a: "committed", b: "" });
    sh(source, "echo edited > a; touch b new");
    const before = fingerprint(source);
    const { base, store, paths } = await capture(source);
    expect(fingerprint(source)).toEqual(before);
    expect(base).toMatchObject({ kind: "repository", source, subfolder: null, ref: "trunk" });
    expect([base.commit, base.tree].join("\n")).toBe(sh(source, "git rev-parse HEAD HEAD^{tree}"));
    expect(base.notes).toEqual(['The source has uncommitted work, which was left out: "a", "new".']);
    expect(paths).toEqual(["a", "b"]);
    expect(String(await store.readFile(base.tree, "a"))).toBe("committed");
  });

  test("runs none of its filters, hooks or monitors", async () => {
    const source = repository({ a: "text", ".gitattributes": "a filter=spy" });
    const ran = join(temporaryFolder(), "ran");
    for (const name of ["filter.spy.clean", "core.fsmonitor"]) sh(source, `git config ${name} 'touch ${ran}; cat'`);
    sh(source, "git config filter.spy.required true; touch -t 200101010000 a");
    expect((await capture(source)).base.notes).toEqual([]);
    expect(existsSync(ran)).toBe(false);
  });

  test("is found whatever git variables Belay was started with", async () => {
    const source = repository({ mine: "" });
    vi.stubEnv("GIT_DIR", join(repository({ other: "" }), ".git"));
    vi.stubEnv("GIT_INDEX_FILE", join(temporaryFolder(), "index"));
    expect(await capture(source)).toMatchObject({ paths: ["mine"], base: { notes: [] } });
  });

  test("gives the tag, branch or short id that ref names", async () => {
    const source = repository({ a: "" });
    sh(source, "git tag -am one v1; git branch old; touch b; git add b; git commit -qm second");
    for (const ref of ["v1", "old", sh(source, "git rev-parse --short HEAD~")]) {
      expect(await capture(source, { ref })).toMatchObject({ paths: ["a"], base: { ref } });
    }
  });

  test("notes submodules and LFS pointers", async () => {
    const source = repository({ ".gitattributes": "*.bin filter=lfs" });
    sh(source, `git update-index --add --cacheinfo 160000,${"1".repeat(40)},vendor/lib; git commit -qm sub`);
    const { base, paths } = await capture(source);
    expect(base.notes).toEqual([expect.stringMatching(/^Submodules.*vendor\/lib/), expect.stringContaining("LFS")]);
    expect(paths).toEqual([".gitattributes"]);
  });

  test("gives a subfolder's tree, unless the commit lacks it", async () => {
    const source = repository({ "packages/é [a]/x": "", top: "", ".gitignore": "ignored" });
    sh(source, "echo dirty > top; mkdir ignored; touch ignored/y");
    expect(await capture(join(source, "packages/é [a]"))).toMatchObject({
      paths: ["x"],
      base: { kind: "repository", subfolder: "packages/é [a]", notes: [] },
    });
    expect(await capture(join(source, "ignored"))).toMatchObject({ paths: ["y"], base: { kind: "folder" } });
  });

  test.each([
    ["bare", "git clone -q --bare $S copy"],
    ["a linked work tree", "git -C $S worktree add -q --detach $PWD/copy"],
    ["shallow", "git clone -q --depth 1 file://$S copy"],
    ["borrowing objects", "git clone -q --shared $S copy"],
  ])("works when it is %s", async (_, script) => {
    const origin = repository({ a: "" });
    sh(origin, "touch b; git add b; git commit -qm second");
    const parent = temporaryFolder();
    sh(parent, `S=${origin}; ${script}`);
    const captured = await capture(join(parent, "copy"));
    expect(captured).toMatchObject({ paths: ["a", "b"], base: { kind: "repository", notes: [] } });
  });

  test("that is a partial clone is refused, with nothing fetched into it", async () => {
    const origin = repository({ a: "content" });
    const source = temporaryFolder();
    sh(
      source,
      `git -C ${origin} config uploadpack.allowFilter true; git clone -qn --filter=blob:none file://${origin} .`,
    );
    const before = fingerprint(source);
    await expect(capture(source)).rejects.toMatchObject(badInput("partial"));
    expect(fingerprint(source)).toEqual(before);
  });

  test.runIf(isRoot)("works when another user owns it", async () => {
    const source = repository({ a: "" });
    sh(source, `chown -R ${OTHER_USER} .`);
    expect(await capture(source)).toMatchObject({ paths: ["a"], base: { kind: "repository", notes: [] } });
  });

  test("with no commits gives its files", async () => {
    const source = temporaryFolder({ a: "" });
    sh(source, "git init -q");
    const notes = [expect.stringContaining("no commits")];
    expect(await capture(source)).toMatchObject({ paths: ["a"], base: { kind: "folder", commit: null, notes } });
  });

  test.each(["..", ".GIT"])("whose commit holds the folder %s is refused", async (name) => {
    const source = repository({ a: "" });
    const tree = sh(source, `printf '040000 tree %s\\t${name}\\n' $(git rev-parse HEAD:) | git mktree`);
    const ref = sh(source, `git commit-tree -m odd ${tree}`);
    await expect(capture(source, { ref })).rejects.toMatchObject(badInput("refuses to check out"));
  });

  test("that has committed an excluded path is refused", async () => {
    const source = repository({ "home/key": "" });
    await expect(capture(source, { exclude: [join(source, "home")] })).rejects.toMatchObject(badInput("home/key"));
  });
});

describe("a plain folder", () => {
  test("honours .gitignore, flattens nested repositories, and leaves out caches and excluded paths", async () => {
    const source = temporaryFolder({
      ".gitignore": "*.log",
      "a.log": "",
      "home/key": "",
      "nested/.gitignore": "!kept.log",
      "nested/kept.log": "",
      "node_modules/x/index.js": "",
    });
    sh(source, "git init -q nested; mkfifo pipe; ln -s home/key link");
    const before = fingerprint(source);
    const { base, paths } = await capture(source, { exclude: [join(source, "home")] });
    expect(paths).toEqual([".gitignore", "link", "nested/.gitignore", "nested/kept.log"]);
    expect(base).toMatchObject({ kind: "folder", notes: [expect.stringContaining('"node_modules"')] });
    expect(fingerprint(source)).toEqual(before);
  });

  test.runIf(!isRoot)("notes what cannot be read", async () => {
    const source = temporaryFolder({ a: "", secret: "", "shut/b": "" });
    sh(source, "chmod 0 secret shut");
    const notes = ['Unreadable paths were left out: "secret", "shut".'];
    expect(await capture(source)).toMatchObject({ paths: ["a"], base: { notes } });
  });

  test.runIf(FULL)("is split into blobs of bounded size", async () => {
    const big = randomBytes(MAX_BLOB_BYTES + 100_000);
    const { base, blobs, store } = await capture(temporaryFolder({ big }));
    expect(base.packs).toHaveLength(2);
    expect(Math.max(...[...blobs.stored.values()].map((blob) => blob.length))).toBe(MAX_BLOB_BYTES);
    expect(big.equals((await store.readFile(base.tree, "big")) ?? Buffer.alloc(0))).toBe(true);
  });
});

describe("a URL", () => {
  test("gives its default branch, a tag, or a commit by its full or short id", async () => {
    const origin = repository({ a: "" });
    sh(origin, "git tag -am one v1; touch b; git add b; git commit -qm second");
    const source = `file://${origin}`;
    expect(await capture(source)).toMatchObject({ paths: ["a", "b"], base: { kind: "url", source, ref: "trunk" } });
    const commit = sh(origin, "git rev-parse HEAD~");
    for (const ref of ["v1", commit, commit.slice(0, 8)]) {
      expect(await capture(source, { ref })).toMatchObject({ paths: ["a"], base: { commit } });
    }
    for (const ref of ["nope", "deadbeef", "--upload-pack=x"]) {
      await expect(capture(source, { ref })).rejects.toMatchObject(badInput("has no ref"));
    }
  });

  test("is fetched over ssh, and recorded without its password", async () => {
    const origin = repository({ a: "" }, "--object-format=sha256");
    const tools = temporaryFolder({ ssh: 'for last; do :; done; exec sh -c "$last"' });
    vi.stubEnv("GIT_SSH_COMMAND", `sh ${tools}/ssh`);
    const access = { way: { env: {}, allowHosts: ["example.invalid"] } };
    expect(await capture(`git@example.invalid:${origin}`, { access })).toMatchObject({ paths: ["a"] });
    const { base } = await capture(`ssh://git:hunter2@example.invalid${origin}`, { access });
    expect(base.source).toBe(`ssh://git@example.invalid${origin}`);
  });

  test("that fails is reported without its credentials", async () => {
    const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
    onTestFinished(() => void server.close());
    await once(server, "listening");
    vi.stubEnv("no_proxy", "*");
    vi.stubEnv("HOME", temporaryFolder());
    const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
    const access = { way: { env: {}, allowHosts: [host] } };
    const error = await capture(`https://someone:hunter2@${host}/r.git?token=abc123`, { access }).catch(
      (caught) => caught,
    );
    expect(error).toMatchObject(badInput(`Cannot fetch https://${host}/r.git (`));
    expect(error.message).not.toMatch(/hunter2|abc123|\n/);
  });

  test.each([
    "ext::sh -c id",
    "ext::id",
    "fd::0",
    "-oProxyCommand=x:y",
    "ssh://-oX=y/r",
    "git://h/r",
    "a/b",
    "",
    "u:pw@h:r",
  ])("%j is not one", (text) => expect(parseGitUrl(text)).toBeUndefined());
});

test("no source gives an empty base", async () => {
  expect(await capture(undefined)).toMatchObject({ paths: [], base: { kind: "empty", source: null, packs: [] } });
});

test("a bad source is refused with its cause", async () => {
  const folder = temporaryFolder({ file: "", "large/film": "" });
  truncateSync(join(folder, "large/film"), MAX_FILE_BYTES + 1);
  await expect(capture(join(folder, "missing"))).rejects.toMatchObject(badInput("does not exist"));
  await expect(capture(join(folder, "file"))).rejects.toMatchObject(badInput("is not a folder"));
  await expect(capture(folder, { ref: "main" })).rejects.toMatchObject(badInput("has no ref"));
  await expect(capture(undefined, { ref: "main" })).rejects.toMatchObject(badInput("needs a git repository"));
  await expect(capture(repository({}), { ref: "--all" })).rejects.toMatchObject(badInput('has no ref "--all"'));
  await expect(capture(folder)).rejects.toMatchObject(badInput('"large/film" is 100 MB'));
  await expect(capture(folder, { exclude: [folder] })).rejects.toMatchObject(badInput("Belay's own files"));
});
