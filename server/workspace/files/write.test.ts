import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isRoot, OTHER_USER, sh, temporaryFolder, textOf } from "../testing/fixtures";
import { writeFile } from "./write";

test("makes parent folders and keeps an existing mode", async () => {
  const folder = temporaryFolder({ run: "a long old text" });
  sh(folder, "chmod 750 run");
  expect(await writeFile(folder, { path: "é/b/-c", content: "é" })).toEqual({
    ok: true,
    output: 'Created "é/b/-c" (2 bytes).',
  });
  await writeFile(folder, { path: "run", content: "new" });
  expect([textOf(folder, "é/b/-c"), textOf(folder, "run")]).toEqual(["é", "new"]);
  expect(statSync(join(folder, "run")).mode & 0o777).toBe(0o750);
});

test("refuses git's files and whatever is no regular file", async () => {
  const folder = temporaryFolder({ "folder/a": "", file: "" });
  sh(folder, "mkfifo pipe");
  const causes = {
    ".git/hooks/x": ".git",
    "a/.GIT": ".git",
    folder: "folder",
    ".": "folder",
    pipe: "pipe",
    "file/a": "not a folder",
  };
  for (const [path, cause] of Object.entries(causes)) {
    expect(await writeFile(folder, { path, content: "" })).toEqual({
      ok: false,
      error: expect.stringContaining(cause),
    });
  }
  expect(readdirSync(folder).sort()).toEqual(["file", "folder", "pipe"]);
});

test.runIf(isRoot)("gives what it creates to the workspace's owner", async () => {
  const folder = temporaryFolder();
  sh(folder, `chown ${OTHER_USER}:${OTHER_USER} .`);
  await writeFile(folder, { path: "a/b/c", content: "" });
  expect(sh(folder, `find . -uid ${OTHER_USER} -gid ${OTHER_USER}`)).toBe(".\n./a\n./a/b\n./a/b/c");
});

test.runIf(!isRoot)("says when a folder is read-only", async () => {
  const folder = temporaryFolder({ "locked/a": "" });
  sh(folder, "chmod 500 locked");
  const result = await writeFile(folder, { path: "locked/b", content: "" });
  expect(result).toEqual({ ok: false, error: expect.stringContaining("permission denied") });
});
