import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { packageRoot } from "@/server/machine/package-root";
import { ensureProgram } from "@/server/machine/programs";
import type { Environment } from "@/server/machine/settings";
import { inTurns, ms, times, type Figure } from "../figures";
import { BELAY } from "../processes";
import type { Rig } from "../rig";

const ROUNDS = 7;
const TARGET_MS = 3000;

/** In a home of its own, since the rig's Postgres is running and a start has to wait for one. */
export async function warmStart({ folder, settings }: Rig): Promise<Figure[]> {
  const home = join(folder, "stopped-home");
  const env = { ...settings.env, BELAY_HOME: home, BELAY_LOG_LEVEL: "warn" };
  const programs = await ensureProgram("postgres", settings);
  const bare = [join(packageRoot(), "bench", "bare-start.mjs"), packageRoot(), programs, join(home, "postgres")];
  const { belay, floor } = await inTurns(ROUNDS, {
    belay: () => untilPageIsServed([BELAY, "up", "--port", "0"], env),
    floor: () => untilPageIsServed(bare, env),
  });
  return [
    {
      measure: "A warm `belay up`, until it has served a page",
      belay: ms(belay),
      beside: `bare Postgres and Next.js ${ms(floor)}`,
      result: times(belay / floor),
      target: "≤ 3 s",
      met: belay <= TARGET_MS,
    },
  ];
}

async function untilPageIsServed(args: string[], env: Environment): Promise<number> {
  const began = performance.now();
  const child = spawn(process.execPath, args, { env: env as NodeJS.ProcessEnv, stdio: ["ignore", "pipe", "inherit"] });
  const ended = once(child, "exit");
  try {
    for await (const line of createInterface(child.stdout)) {
      const url = /running at (\S+)/.exec(line)?.[1];
      if (!url) continue;
      const page = await fetch(`${url}/sign-in`);
      await page.text();
      if (page.ok) return performance.now() - began;
      break;
    }
    throw new Error(`${args.join(" ")} served no page.`);
  } finally {
    child.kill();
    await ended;
  }
}
