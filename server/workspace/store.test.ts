import { randomBytes } from "node:crypto";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as fixtures from "./testing/fixtures";

const { capture, openStore, repository, sh, startRun, temporaryFolder, textOf, writeFiles } = fixtures;

const ODD_NAMES = ["-rf", "*", ":(top)x", "[a]", "a", "café 😀", "line\nbreak", 'quote"\\', "with space"];

test("odd names are right in changes, patches and copies", async () => {
  const { base, store, folder, workspace, step, rebuild } = await startRun({});
  writeFiles(folder, Object.fromEntries(ODD_NAMES.map((name) => [name, name])));
  const expected = [...ODD_NAMES].sort();
  if (process.platform === "linux") {
    writeFileSync(Buffer.concat([Buffer.from(`${folder}/z`), Buffer.from([0xe9])]), "Latin-1");
    expected.push("z\uefe9");
  }
  expect(await step("true")).toEqual(expected.map((path) => `added ${path}`));
  const changes = expected.map((path) => ({ path, change: "added" }));
  expect(await store.changes(base.tree, workspace.tree)).toEqual(changes);
  expect(await store.listPaths(workspace.tree)).toEqual(expected);
  expect(await store.altered(workspace.tree, (await rebuild()).folder, expected)).toEqual([]);

  for (const path of expected) {
    const target = temporaryFolder();
    sh(target, "git apply", await store.patch(base.tree, workspace.tree, [path]));
    expect(readdirSync(target)).toHaveLength(1);
    expect(await store.altered(workspace.tree, target, [path])).toEqual([]);
  }
});

test("a patch turns the source into the result", async () => {
  const source = repository({
    text: "a\r\nb",
    image: randomBytes(3000),
    moved: "line\n".repeat(30),
    gone: "x",
    run: "y",
  });
  const { base, store, folder, workspace, step } = await startRun(source);
  writeFiles(folder, { image: randomBytes(3000), text: "a\r\nc" });
  await step("mkdir d; mv moved d/moved; rm gone; chmod +x run; ln -s run link");
  sh(source, "git apply --index", await store.patch(base.tree, workspace.tree));
  expect(sh(source, "git write-tree")).toBe(workspace.tree);
  expect(await store.patch(base.tree, workspace.tree, [])).toHaveLength(0);
});

test("a store built from blobs has every checkpoint, and copies one as a clean repository", async () => {
  const { base, blobs, checkpoints, step } = await startRun(repository({ a: "0" }, "--object-format=sha256"));
  await step("echo 1 > a");
  await step("echo 2 > a; mkdir b; touch b/c");
  const store = await openStore(base, blobs, checkpoints);
  const contents = await Promise.all(checkpoints.map(({ tree }) => store.readFile(tree, "a")));
  expect(contents.map(String)).toEqual(["1\n", "2\n"]);
  expect(await store.readFile(store.latestTree, "b")).toBeUndefined();
  const copy = join(temporaryFolder(), "copy");
  await store.materialise(store.latestTree, copy);
  expect(sh(copy, "git status --porcelain; git rev-parse HEAD^{tree}")).toBe(store.latestTree);
  await expect(store.materialise(base.tree, copy)).rejects.toThrow("not empty");
});

test("a missing blob is reported as such", async () => {
  const { base, blobs } = await capture(repository({ a: "" }));
  blobs.stored.clear();
  await expect(openStore(base, blobs)).rejects.toThrow("No blob");
});

test("finds altered files and lays them back, through no symlink", async () => {
  const tampered = ["edited", "exec", "fifo", "folder", "gone", "link", "locked/a", "via/a"];
  const files = Object.fromEntries([...tampered, "same"].map((path) => [path, "base"]));
  const { base, store, folder } = await startRun(files);
  const outside = temporaryFolder({ a: "base" });
  const before = fixtures.fingerprint(outside);
  sh(
    folder,
    `printf BASE | tee edited locked/a planted; chmod +x exec; rm -r fifo folder gone link via; mkfifo fifo
     mkdir -p folder/deep; chmod 0 folder; chmod 500 locked; ln -s ${outside}/a link; ln -s ${outside} via`,
  );
  const paths = [...tampered, "planted", "same", "never"];
  expect(await store.altered(base.tree, folder, paths)).toEqual([...tampered, "planted"]);
  await store.restore(base.tree, folder, paths);
  expect(await store.altered(base.tree, folder, paths)).toEqual([]);
  expect(textOf(folder, "locked/a")).toBe("base");
  expect(fixtures.fingerprint(outside)).toEqual(before);
});

test("many checkpoints are read back by one git process", async () => {
  const lines = "a line that stays\n".repeat(100);
  const { base, blobs, checkpoints, folder, workspace } = await startRun({ log: lines });
  for (let count = 1; count <= 30; count++) {
    writeFiles(folder, { log: `${lines}${count % 20}` });
    checkpoints.push((await workspace.checkpoint(["log"])).checkpoint);
  }
  let processes = 0;
  const count = () => (processes += 1);
  subscribe("child_process", count);
  const store = await openStore(base, blobs, checkpoints).finally(() => unsubscribe("child_process", count));
  // The other one reads the base.
  expect(processes).toBe(2);
  expect(String(await store.readFile(checkpoints[18].tree, "log"))).toBe(`${lines}19`);
  expect(String(await store.readFile(checkpoints[29].tree, "log"))).toBe(`${lines}10`);
});
