import { expect, it } from "vitest";
import { openSession } from "./testing/fixtures";

it("streams stdin to a command that cannot change a sealed HOME, and says how it ended", async () => {
  const { session } = await openSession({ sealHome: true });
  let [stdout, stderr] = ["", ""];
  const command = await session.attach({
    script: "head -n 1 | wc -c; touch ~/planted; exit 3",
    onStdout: (chunk) => (stdout += chunk),
    onStderr: (chunk) => (stderr += chunk),
  });
  command.write(Buffer.from(`${"x".repeat(200_000)}\n`));
  expect(await command.ended).toEqual({ exitCode: 3, signal: null });
  expect(stdout).toBe("200001\n");
  expect(stderr).toContain("Read-only file system");

  const idle = await session.attach({ script: "cat", onStdout() {}, onStderr() {} });
  await session.close();
  expect(await idle.ended).toBeUndefined();
});
