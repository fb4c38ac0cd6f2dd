import { join } from "node:path";
import { expect, test } from "vitest";
import { startScript } from "./testing/node-process";
import { isRunning, until } from "./testing/processes";
import { runTethered } from "./tether.mjs";

test("passes arguments as they are and reports failure with the output", async () => {
  const result = await runTethered("sh", ["-c", 'printf %s "$0" >&2; exit 3', "$(id) 'a b'"]);
  expect(result).toEqual({ ok: false, output: "$(id) 'a b'" });
});

test("ends the program's own children when its starter is killed", async () => {
  const starter = startScript(`
    import { spawnTethered } from ${JSON.stringify(join(import.meta.dirname, "tether.mjs"))};
    spawnTethered("sh", ["-c", "sleep 600 & echo $!; wait"], { output: "inherit" });`);
  const grandchild = Number(await starter.firstLine());
  expect(isRunning(grandchild)).toBe(true);

  process.kill(-starter.child.pid!, "SIGKILL");
  await until(() => !isRunning(grandchild));
});
