import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Sandbox } from "./sandbox";
import { StartFailure } from "./session";

const TRIAL_TIMEOUT_MS = 60_000;

/** Runs one real command in an empty sandbox. Throws unless it ends with 0. */
export async function trySandbox(sandbox: Sandbox): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "belay-probe-"));
  try {
    const session = await sandbox.open({ workspace: folder, home: folder, env: {}, network: { hosts: [] } });
    const { exitCode, output } = await session
      .spawn({ script: "true", timeoutMs: TRIAL_TIMEOUT_MS, outputLimit: 500 })
      .finally(() => session.close());
    if (exitCode !== 0) throw new StartFailure(output || `a test command ended with ${exitCode}`);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
