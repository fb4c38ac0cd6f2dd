import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Sandbox } from "./sandbox";
import { StartFailure } from "./session";

const TRIAL_TIMEOUT_MS = 60_000;

/** Runs one real command in an empty sandbox. Throws unless it ends with 0, or with `expected`, which it returns. */
export async function trySandbox(sandbox: Sandbox, script: string = "true", expected: number = 0): Promise<number> {
  const folder = await mkdtemp(join(tmpdir(), "belay-probe-"));
  try {
    const session = await sandbox.open({ workspace: folder, home: folder, env: {}, network: { hosts: [] } });
    const { exitCode, output } = await session
      .spawn({ script, timeoutMs: TRIAL_TIMEOUT_MS, outputLimit: 500 })
      .finally(() => session.close());
    if (exitCode === 0 || exitCode === expected) return exitCode;
    throw new StartFailure(output || `a test command ended with ${exitCode}`);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
