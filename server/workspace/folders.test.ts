import { existsSync, lstatSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { copyFolder, removeFolder } from "./folders";
import { sh, temporaryFolder, textOf } from "./testing/fixtures";

test("a copy keeps modes, symlinks and times, and shares no file with the original", async () => {
  const from = temporaryFolder({ "bin/run": "one", ".hidden": "dot" });
  sh(from, "chmod 751 bin/run; touch -t 200101010000 bin/run; ln -s missing link; mkfifo pipe");
  const to = join(temporaryFolder(), "a/copy");
  await copyFolder(from, to);
  const { mode, mtimeMs } = lstatSync(join(from, "bin/run"));
  expect(lstatSync(join(to, "bin/run"))).toMatchObject({ mode, mtimeMs });
  expect(readlinkSync(join(to, "link"))).toBe("missing");
  sh(to, "echo two >> .hidden");
  expect(textOf(from, ".hidden")).toBe("dot");
});

test("removes read-only trees and follows no symlink", async () => {
  const kept = temporaryFolder({ file: "kept" });
  const parent = temporaryFolder({ "doomed/mod/a/b.go": "", "doomed/shut/c": "" });
  sh(parent, `ln -s ${kept} doomed/link; ln -s ${kept} alias; chmod -R a-w doomed; chmod 0 doomed/shut`);
  for (const name of ["doomed", "alias/", "never-there"]) await removeFolder(join(parent, name));
  expect(existsSync(join(parent, "doomed")) || existsSync(join(parent, "alias"))).toBe(false);
  expect(textOf(kept, "file")).toBe("kept");
});
