import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageRoot } from "@/server/machine/package-root";
import { folderWith, writeFiles } from "@/server/machine/testing/folders";
import { startNode } from "@/server/machine/testing/node-process";
import { isRunning, until } from "@/server/machine/testing/processes";
import { spawnTethered } from "@/server/machine/tether.mjs";
import { dependenciesMatchLockfile } from "./set-up/dependencies.mjs";

const lockfile = (packages: object) => JSON.stringify({ packages });

/** The real launcher and tools around a small command line. Its lockfile is empty, so nothing is ever installed. */
function checkoutWith(files: Record<string, string>) {
  const root = folderWith({ "package-lock.json": lockfile({}), ...files });
  for (const path of ["bin", "scripts", "server/machine", "prisma", "package.json", "tsconfig.json"]) {
    cpSync(join(packageRoot(), path), join(root, path), { recursive: true });
  }
  writeFiles(root, { "node_modules/.package-lock.json": lockfile({}) });
  for (const name of ["esbuild", "prisma", "@prisma"]) {
    symlinkSync(join(packageRoot(), "node_modules", name), join(root, "node_modules", name));
  }
  return { root, belay: (...args: string[]) => startNode([join(root, "bin/belay"), ...args]) };
}

test("builds once for calls made together, rebuilds after an edit, and keeps stdout clean", async () => {
  const { root, belay } = checkoutWith({
    "server/base/word.ts": 'export const word: string = "old";',
    "cli/main.ts": `
      if (process.argv[2] === "wait") {
        console.log("waiting");
        await new Promise((resolve) => process.stdin.on("end", resolve).resume());
      }
      console.log((await import("@/server/base/word")).word);`,
  });
  const firsts = await Promise.all([belay().ended, belay().ended, belay().ended]);
  expect(firsts.map(({ stdout }) => stdout)).toEqual(["old\n", "old\n", "old\n"]);
  expect(firsts.filter(({ stderr }) => stderr.includes("Building"))).toHaveLength(1);

  const link = join(folderWith(), "belay");
  symlinkSync(join(root, "bin/belay"), link);
  expect(await startNode([link]).ended).toEqual({ code: 0, stdout: "old\n", stderr: "" });

  const running = belay("wait");
  await running.firstLine();
  writeFiles(root, { "server/base/word.ts": "export const = ;" });
  expect(await belay().ended).toMatchObject({ code: 4, stdout: "", stderr: expect.stringContaining("word.ts:1") });
  writeFiles(root, { "server/base/word.ts": 'export const word = "new";' });
  expect(await belay().ended).toEqual({ code: 0, stdout: "new\n", stderr: "belay: Building the command line...\n" });
  running.child.stdin.end();
  expect((await running.ended).stdout).toBe("waiting\nold\n");
});

test("stops when the npm that started it is killed", async () => {
  const { root } = checkoutWith({ "cli/main.ts": "console.log(`pid ${process.pid}.`); setInterval(() => {}, 1000);" });
  const npm = spawnTethered("npm", ["start"], { cwd: root, output: "pipe" });
  let printed = "";
  npm.stdout!.on("data", (chunk) => (printed += chunk));
  await until(() => /pid \d+\./.test(printed));
  const pid = Number(/pid (\d+)/.exec(printed)![1]);
  expect(isRunning(pid)).toBe(true);

  npm.kill("SIGKILL");
  await until(() => !isRunning(pid));
});

test("says so on a Node that is too old", async () => {
  const preload = join(
    folderWith({ "old.cjs": 'Object.defineProperty(process.versions, "node", { value: "20.19.5" });' }),
    "old.cjs",
  );
  expect(await startNode(["--require", preload, join(packageRoot(), "bin/belay")]).ended).toEqual({
    code: 4,
    stdout: "",
    stderr: "belay: Node 20.19.5 is too old. Install Node 20.20 or later.\n",
  });
});

test("takes node_modules as current only when it holds every required package at its locked version", () => {
  const locked = { "": {}, a: { version: "1" }, other: { version: "1", optional: true } };
  const matches = (installed: object) =>
    dependenciesMatchLockfile(
      folderWith({ "package-lock.json": lockfile(locked), "node_modules/.package-lock.json": lockfile(installed) }),
    );
  expect(matches({ a: { version: "1" }, extra: { version: "1" } })).toBe(true);
  expect(matches({ a: { version: "2" } })).toBe(false);
  expect(matches({})).toBe(false);
  expect(dependenciesMatchLockfile(folderWith({ "package-lock.json": lockfile(locked) }))).toBe(false);
});
