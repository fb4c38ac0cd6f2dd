import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildIfStale, isCurrent } from "./build-step.mjs";
import { folderWith, writeFiles } from "./testing/folders";

const step = {
  name: "copy",
  inputs: ["source", "optional.json"],
  outputs: ["out"],
  build: async (root: string) => writeFiles(root, { out: "built" }),
};

async function builtTree() {
  const root = folderWith({ "source/deep/a.ts": "one" });
  await buildIfStale(root, step);
  expect(isCurrent(root, step)).toBe(true);
  return root;
}

test.for<[string, (root: string) => void]>([
  ["an input is edited", (root) => writeFiles(root, { "source/deep/a.ts": "another" })],
  ["an input appears", (root) => writeFiles(root, { "optional.json": "" })],
  ["an input is removed", (root) => rmSync(join(root, "source/deep/a.ts"))],
  ["the output is removed", (root) => rmSync(join(root, "out"))],
])("is stale once %s", async ([, change]) => {
  const root = await builtTree();
  change(root);
  expect(isCurrent(root, step)).toBe(false);
});

test("stays current when tests change or the tree is copied", async () => {
  const root = await builtTree();
  writeFiles(root, { "source/a.test.ts": "", "source/testing/b.ts": "" });
  const copy = folderWith();
  cpSync(root, copy, { recursive: true });
  expect(isCurrent(copy, step)).toBe(true);
});

test("is stale after an edit during the build", async () => {
  const root = folderWith({ "source/a.ts": "one", out: "" });
  await buildIfStale(root, { ...step, build: async () => writeFiles(root, { "source/a.ts": "another" }) });
  expect(isCurrent(root, step)).toBe(false);
});

test("is stale after a failed build, even when the edit is undone", async () => {
  const root = await builtTree();
  writeFiles(root, { "source/deep/a.ts": "broken" });
  await expect(buildIfStale(root, { ...step, build: () => Promise.reject(new Error("no")) })).rejects.toThrow("no");
  writeFiles(root, { "source/deep/a.ts": "one" });
  expect(isCurrent(root, step)).toBe(false);
});
