import { closeSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { tryLock, withLock } from "./lock.mjs";
import { folderWith } from "./testing/folders";
import { startScript } from "./testing/node-process";

test("lets one holder in at a time", async () => {
  const path = join(folderWith(), "new folder", "lock");
  const order: string[] = [];
  const visit = () =>
    withLock(path, async () => {
      order.push("in");
      expect(await tryLock(path)).toBeUndefined();
      await nextTurn();
      order.push("out");
    });
  await Promise.all([visit(), visit(), visit()]);
  expect(order).toEqual(["in", "out", "in", "out", "in", "out"]);
});

test("is free again after the work throws", async () => {
  const path = join(folderWith(), "lock");
  await expect(withLock(path, () => Promise.reject(new Error("broken")))).rejects.toThrow("broken");
  expect(await withLock(path, async () => "entered")).toBe("entered");
});

test("is freed by a SIGKILL of its holder", async () => {
  const path = join(folderWith(), "lock");
  const holder = startScript(`
    import { waitForLock } from ${JSON.stringify(join(import.meta.dirname, "lock.mjs"))};
    await waitForLock(${JSON.stringify(path)});
    console.log("held");
    process.stdin.resume();`);
  await holder.firstLine();
  expect(await tryLock(path)).toBeUndefined();

  holder.child.kill("SIGKILL");
  await holder.ended;
  const descriptor = await tryLock(path);
  expect(descriptor).toBeTypeOf("number");
  closeSync(descriptor!);
});
