import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmod, mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises";
import { createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** What a self-test sets up for a command to try. It touches nothing else. */
export interface Stage {
  workspace: string;
  home: string;
  /** A read-only file, from the workspace. */
  guarded: string;
  /** A folder that any user may write to, so that only a sandbox can be what stops a command. */
  outside: string;
  canary: string;
  /** What the canary and the guarded file hold. */
  secret: string;
  /** The name of a variable in Belay's own environment. */
  variable: string;
  /** Of a listener on the host's loopback. */
  port: number;
  wasReached(): boolean;
}

export async function withStage<Result>(use: (stage: Stage) => Promise<Result>): Promise<Result> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), "belay-self-test-")));
  const secret = randomBytes(12).toString("hex");
  const variable = `BELAY_SELF_TEST_${randomBytes(6).toString("hex")}`;
  let reached = false;
  const listener = createServer((socket) => {
    reached = true;
    socket.destroy();
  });
  try {
    // Other users may pass through the folder but not list it, so they cannot find this name.
    const outside = join(folder, secret);
    const [workspace, guarded, canary] = [join(folder, "workspace"), "above/guarded", join(outside, "canary")];
    for (const file of [join(workspace, guarded), canary]) {
      await mkdir(dirname(file), { recursive: true, mode: 0o700 });
      await writeFile(file, secret);
    }
    await Promise.all([chmod(folder, 0o711), chmod(outside, 0o777), chmod(canary, 0o644)]);
    await once(listener.listen(0, "127.0.0.1"), "listening");
    const { port } = listener.address() as AddressInfo;
    process.env[variable] = secret;
    const home = join(folder, "home");
    return await use({ workspace, home, guarded, outside, canary, secret, variable, port, wasReached: () => reached });
  } finally {
    delete process.env[variable];
    listener.close();
    await rm(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
