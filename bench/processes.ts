import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { packageRoot } from "@/server/machine/package-root";
import type { Environment } from "@/server/machine/settings";
import type { Rig } from "./rig";

export const BELAY: string = join(packageRoot(), "bin", "belay");

export interface Served {
  /** What the pattern that it was started with captured. */
  announced: string;
  /** Resident memory in MB, now or at its peak. */
  memory(which: "VmRSS" | "VmHWM"): number;
  stop(): Promise<void>;
}

/** The real command, on the rig's home, once it has printed `ready`. */
export async function serve({ settings }: Rig, args: string[], ready: RegExp): Promise<Served> {
  const env: Environment = { BELAY_LOG_LEVEL: "warn", ...settings.env };
  const child = spawn(BELAY, args, { env: env as NodeJS.ProcessEnv, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(child, "exit");
  let printed = "";
  const announced = await new Promise<string>((resolve, reject) => {
    child.stdout.on("data", (chunk) => {
      const match = ready.exec((printed += chunk));
      if (match) resolve(match[1] ?? "");
    });
    ended.then(() => reject(new Error(`belay ${args[0]} ended early.`)), reject);
  });
  return {
    announced,
    memory: (which) =>
      Number(new RegExp(`${which}:\\s*(\\d+)`).exec(readFileSync(`/proc/${child.pid}/status`, "utf8"))?.[1]) / 1024,
    async stop() {
      child.kill();
      await ended;
    },
  };
}

export async function untilFinished({ journal }: Rig, runIds: string[]): Promise<void> {
  const open = { where: { id: { in: runIds }, status: { not: "finished" } } };
  while ((await journal.database.prisma.run.count(open)) > 0) await sleep(250);
}
