import { execFileSync, spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { packageRoot } from "@/server/machine/package-root";
import { PATIENTLY, sleeper, tempFolder, writeTree } from "./testing/fixtures";
import { pathWithBlockedBubblewrap } from "./testing/no-sandbox";

async function bundle() {
  const root = packageRoot();
  const links = ["bin", "server", "node_modules"].map((name) => [name, `-> ${join(root, name)}`]);
  const outfile = join(writeTree(tempFolder(), Object.fromEntries(links)), "host.mjs");
  const entryPoints = [join(root, "server/sandbox/testing/host-process.ts")];
  await build({
    entryPoints,
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
    packages: "external",
    alias: { "@": root },
  });
  return outfile;
}

const image = process.env.BELAY_TEST_IMAGE;

test.each(["bubblewrap", "none", ...(image ? ["podman"] : [])])(
  "no process outlives a killed Belay under %s",
  async (driver) => {
    const job = sleeper();
    const temp = tempFolder();
    const blocked = driver === "none" && {
      PATH: pathWithBlockedBubblewrap(tempFolder()),
      BELAY_ALLOW_UNSANDBOXED: "1",
    };
    const contained = driver === "podman" && { BELAY_SANDBOX: driver, BELAY_SANDBOX_IMAGE: image };
    const host = spawn(process.execPath, [await bundle(), tempFolder(), `setsid ${job.sleep} & ${job.sleep}`], {
      env: { ...process.env, TMPDIR: temp, ...blocked, ...contained },
    });
    onTestFinished(() => void host.kill("SIGKILL"));
    await expect.poll(job.count, PATIENTLY).toBe(2);
    host.kill("SIGKILL");
    await expect.poll(job.count, PATIENTLY).toBe(0);
    if (driver === "bubblewrap") expect(readdirSync(temp).filter((name) => name.startsWith("belay-"))).toEqual([]);
  },
);

test("neither Belay's environment nor a descriptor that it inherited reaches a command", async () => {
  const script = "env; cat /proc/*/environ /proc/*/cmdline; [ -e /dev/fd/77 ] || echo closed";
  const args = ["-c", 'exec "$@" 77</dev/null', "-", process.execPath, await bundle(), tempFolder(), script];
  const output = execFileSync("bash", args, {
    env: { ...process.env, OPENAI_API_KEY: "sk-private" },
    encoding: "utf8",
  });
  expect(output).toMatch(/closed\n$/);
  expect(output).not.toContain("sk-private");
});
