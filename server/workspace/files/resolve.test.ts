import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, test } from "vitest";
import { fingerprint, sh, startRun, temporaryFolder } from "../testing/fixtures";
import { editFile } from "./edit";
import { listDirectory } from "./list";
import { readFile } from "./read";
import { resolvePath } from "./resolve";
import { searchFiles } from "./search";
import { writeFile } from "./write";

function linkedFolder() {
  const outside = temporaryFolder({ secret: "private" });
  const folder = temporaryFolder({ "src/deep/a": "" });
  sh(folder, `ln -s src/deep inner; ln -s /workspace/src mounted; ln -s ${outside} out; ln -s ../.. src/up`);
  sh(folder, `ln -s loop loop; ln -s .env dangling; ln -s ${outside}/secret secret`);
  return { folder, outside };
}

test.each([
  ["", "."],
  ["/workspace", "."],
  ["./src//deep/", "src/deep"],
  ["/workspace/src/new/b", "src/new/b"],
  ["./a/../.env", ".env"],
  ["inner/a", "src/deep/a"],
  ["inner/../b", "src/b"],
  ["missing/../mounted/deep", "src/deep"],
  ["dangling", ".env"],
  ["-é \n*", "-é \n*"],
  ["\uefc3\uefa9", "é"],
])("%j resolves to %j", async (path, resolved) => {
  expect(await resolvePath(linkedFolder().folder, path)).toEqual({ ok: true, path: resolved });
});

test.each([
  ["../x", "outside"],
  ["src/../../x", "outside"],
  ["/x", "outside"],
  ["/workspace-other/x", "outside"],
  ["/workspace/../x", "outside"],
  ["out/new", "outside"],
  ["secret", "outside"],
  ["src/up/x", "outside"],
  ["loop", "loop"],
  ["a\0b", "NUL"],
  ["n".repeat(300), "too long"],
])("%j is refused", async (path, cause) => {
  expect(await resolvePath(linkedFolder().folder, path)).toEqual({ ok: false, error: expect.stringContaining(cause) });
});

test("no operation follows a symlink or a path that was not resolved", async () => {
  const { folder, outside } = linkedFolder();
  const before = fingerprint(outside);
  for (const path of ["out", "secret", "out/secret", `../${outside.split("/").at(-1)}/secret`, `${outside}/secret`]) {
    const results = await Promise.all([
      readFile(folder, { path }),
      writeFile(folder, { path, content: "x" }),
      editFile(folder, { path, old: "private", new: "x" }),
      listDirectory(folder, { path }),
    ]);
    expect(results.map((result) => result.ok)).toEqual([false, false, false, false]);
    expect(JSON.stringify(await searchFiles(folder, { pattern: "priv", path }))).not.toContain("private");
  }
  expect(fingerprint(outside)).toEqual(before);
});

test.runIf(process.platform === "linux")("a folder that keeps turning into a symlink leads nowhere", async () => {
  const outside = temporaryFolder({ a: "private" });
  const before = fingerprint(outside);
  const { folder, workspace, saved } = await startRun({ "real/a": "public" });
  sh(folder, `ln -s ${outside} link`);
  const swap = `const { renameSync: mv, rmSync } = require("fs"); console.log("ready");
    for (;;) for (const name of ["real", "link"]) try { mv(name, "d"); mv("d", name); }
      catch { try { rmSync("d", { recursive: true, force: true }); } catch {} }`;
  const swapper = spawn(process.execPath, ["-e", swap], { cwd: folder });
  try {
    await once(swapper.stdout, "data");
    for (let round = 0; round < 600; round++) {
      expect(JSON.stringify(await readFile(folder, { path: "d/a" }))).not.toContain("private");
      await editFile(folder, { path: "d/a", old: "p", new: "P" });
      if (round % 20 > 0) continue;
      await workspace.checkpoint();
      expect(await saved("d/a")).not.toContain("private");
    }
  } finally {
    swapper.kill("SIGKILL");
    await once(swapper, "close");
  }
  expect(fingerprint(outside)).toEqual(before);
});
