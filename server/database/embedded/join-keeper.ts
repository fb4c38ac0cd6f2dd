import { spawn } from "node:child_process";
import { closeSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { tryLock } from "@/server/machine/lock.mjs";
import { packageRoot } from "@/server/machine/package-root";
import { ensureProgram } from "@/server/machine/programs";
import type { Settings } from "@/server/machine/settings";

const RETRY_PAUSE_MS = 25;
const JOIN_TIMEOUT_MS = 120_000;
const MOST_STARTS = 3;

/** Connects to the keeper of `folder`, starting one if there is none, and resolves once its Postgres is ready. */
export async function joinKeeper(folder: string, shortFolder: string, settings: Settings): Promise<Socket> {
  let programs: string | undefined;
  let starts = 0;
  for (let waited = 0; waited < JOIN_TIMEOUT_MS; waited += RETRY_PAUSE_MS) {
    const running = connect(join(shortFolder, "keeper.sock"));
    if (await isAdmitted(running)) return running;

    programs ??= await ensureProgram("postgres", settings);
    const lock = await tryLock(join(folder, "keeper.lock"));
    if (lock !== undefined) {
      const started = startKeeper(folder, programs, lock);
      if (await isAdmitted(started)) return started;
      if (++starts === MOST_STARTS) throw new Error("its keeper process keeps ending");
    }
    await sleep(RETRY_PAUSE_MS);
  }
  throw new Error("another process holds its lock and does not answer");
}

function startKeeper(folder: string, programs: string, lock: number): Socket {
  try {
    const keeper = spawn(process.execPath, [join(packageRoot(), "server/database/embedded/keeper.mjs"), programs], {
      cwd: folder,
      env: { PATH: process.env.PATH, NODE_ENV: "production" },
      stdio: ["ignore", "ignore", "ignore", "pipe", lock],
      // Ctrl-C signals a whole process group, and Postgres must stay while its users shut down.
      detached: true,
    });
    const connection = keeper.stdio[3] as Socket;
    keeper.on("error", () => connection.destroy());
    keeper.unref();
    return connection;
  } finally {
    closeSync(lock);
  }
}

/** False when there is no keeper, or it was already leaving. */
function isAdmitted(connection: Socket): Promise<boolean> {
  return new Promise((resolve, reject) => {
    connection.on("error", () => {});
    connection.once("close", () => resolve(false));
    let received = "";
    connection.setEncoding("utf8").on("data", (text: string) => {
      received += text;
      if (received.startsWith("ready\n")) resolve(true);
      else if (received.endsWith("\n")) reject(new Error(received.replace(/^failed /, "").trim()));
    });
  });
}
