import { once } from "node:events";
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { readSettings, type Environment } from "@/server/machine/settings";
import { sandboxOf } from "../assemble";
import type { Driver } from "../driver";
import { DEFAULT_LIMITS } from "../limits/ceilings";
import { textOf } from "../paths";
import type { Command, Sandbox, SandboxOptions } from "../sandbox";
import { selectSandbox } from "../select";
import { pathWithBlockedBubblewrap } from "./no-sandbox";

/** Only its owner may enter it, like /root. */
export function tempFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "belay-sandbox-test-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A content of `-> target` makes a symlink. */
export function writeTree(root: string, files: Record<string, string>) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(root, name);
    mkdirSync(dirname(path), { recursive: true });
    if (content.startsWith("-> ")) symlinkSync(content.slice(3), path);
    else writeFileSync(path, content, { mode: 0o755 });
  }
  return root;
}

interface Setup extends Partial<SandboxOptions> {
  driver?: "bubblewrap" | "podman" | "none";
  /** Added to an operator's environment that has only PATH and HOME. */
  operator?: Environment;
}

/** Selecting one starts a sandbox of its own, so a file does that once. */
let usualSandbox: Promise<Sandbox> | undefined;

export async function openSession({ driver = "bubblewrap", operator, ...options }: Setup = {}) {
  const unsandboxed = driver === "none" && {
    PATH: pathWithBlockedBubblewrap(tempFolder()),
    BELAY_ALLOW_UNSANDBOXED: "1",
  };
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, ...unsandboxed, ...operator };
  const select = () => selectSandbox(readSettings(env));
  const sandbox = await (operator || unsandboxed ? select() : (usualSandbox ??= select()));
  if (sandbox.facts.driver !== driver) throw new Error(`Expected the ${driver} driver.`);
  const { workspace = tempFolder(), home = join(tempFolder(), "home") } = options;
  const session = await sandbox.open({ env: {}, network: { hosts: [] }, ...options, workspace, home });
  onTestFinished(() => session.close());
  const run = (script: string, more: Partial<Command> = {}) =>
    session.spawn({ script, timeoutMs: 100_000, outputLimit: 20_000, ...more });
  const output = async (script: string) => (await run(script)).output;
  return { session, run, output, workspace, home };
}

/** A `sleep` that the host can recognise by its length. */
export function sleeper() {
  const seconds = `600.${Math.floor(Math.random() * 1e12)}`;
  const count = () =>
    readdirSync("/proc").filter((pid) => textOf(`/proc/${pid}/cmdline`) === `sleep\0${seconds}\0`).length;
  return { sleep: `sleep ${seconds}`, count };
}

export const PATIENTLY = { timeout: 60_000 };

export async function serve(listener: RequestListener) {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return { server, port: (server.address() as AddressInfo).port };
}

/** A driver's sandbox that has passed no self-test. */
export function unproven(driver: Driver) {
  return sandboxOf(driver, readSettings({ PATH: process.env.PATH }), {
    ceilings: DEFAULT_LIMITS,
    cgroupParent: undefined,
  });
}
