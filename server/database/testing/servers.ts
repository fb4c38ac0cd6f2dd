import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { ensureProgram } from "@/server/machine/programs";
import { type Environment, readSettings, type Settings } from "@/server/machine/settings";
import { freePort } from "@/server/machine/testing/processes";
import { spawnTethered } from "@/server/machine/tether.mjs";
import { startPostgres } from "../embedded/cluster.mjs";
import { shortPathTo } from "../embedded/short-path";

export interface TemporaryHome {
  home: string;
  /** `settings.env` suits a child process too. */
  settings: Settings;
  remove(): void;
}

export interface TestServer {
  url: string;
  stop(): Promise<void>;
}

export interface TestPostgres extends TestServer {
  /** Stops it, with `crash` so that it must recover from its log, and starts it at the same address once `meanwhile` is done. */
  restart(options?: { crash?: boolean; meanwhile?: () => Promise<unknown> }): Promise<void>;
}

/** A fresh BELAY_HOME, with none of the developer's own servers, keys or Belay settings. */
export function temporaryHome(env: Environment = {}): TemporaryHome {
  const home = mkdtempSync(join(tmpdir(), "belay-home-"));
  const isPersonal = (name: string): boolean =>
    /^(BELAY_(?!TEST_)|DATABASE_URL$|REDIS_URL$|ANTHROPIC_|OPENAI_|GEMINI_)/.test(name);
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !isPersonal(name)));
  return {
    home,
    settings: readSettings({ ...inherited, BELAY_HOME: home, ...env }),
    remove: () => rmSync(home, { recursive: true, force: true, maxRetries: 10 }),
  };
}

/** An empty database behind a password on loopback TCP, as DATABASE_URL would name. */
export async function startPostgresServer(programFolder?: string): Promise<TestPostgres> {
  const { home, settings, remove } = temporaryHome();
  const programs = programFolder ?? (await ensureProgram("postgres", settings));
  const start = (port: number): ReturnType<typeof startPostgres> =>
    startPostgres(programs, home, { listen_addresses: "127.0.0.1", port: String(port) });
  const { port, server: first } = await onFreePort(start);
  let server = Promise.resolve(first);

  const password = randomBytes(12).toString("hex");
  const folder = shortPathTo(home);
  const admin = new pg.Client({ host: join(folder.path, "cluster"), port, user: "belay", database: "postgres" });
  await admin.connect();
  await admin.query(`ALTER ROLE belay PASSWORD '${password}'`);
  await admin.query("CREATE DATABASE belay");
  await admin.end();
  folder.release();

  return {
    url: `postgresql://belay:${password}@127.0.0.1:${port}/belay`,
    stop: async () => (await server).stop().then(remove),
    async restart({ crash = false, meanwhile } = {}) {
      server = server.then(async (running) => {
        if (crash) process.kill(postmasterIn(home), "SIGQUIT");
        await (crash ? running.ended : running.stop());
        await meanwhile?.();
        return start(port);
      });
      await server;
    },
  };
}

export function postmasterIn(folder: string): number {
  return Number.parseInt(readFileSync(join(folder, "cluster", "data", "postmaster.pid"), "utf8"));
}

/** An empty Redis on loopback that saves nothing. */
export async function startRedisServer(): Promise<TestServer> {
  const program = await ensureProgram("redis", readSettings());
  const { server } = await onFreePort((port) => startRedis(program, port));
  return server;
}

async function startRedis(program: string, port: number): Promise<TestServer> {
  const args = ["--bind", "127.0.0.1", "--port", String(port), "--save", "", "--appendonly", "no"];
  const redis = spawnTethered(program, args, { output: "pipe", cwd: tmpdir() });
  const ended = once(redis, "close");
  await new Promise<void>((resolve, reject) => {
    let log = "";
    redis.stderr?.on("data", (chunk) => (log += chunk));
    redis.stdout?.on("data", (chunk) => (log += chunk).includes("Ready to accept connections") && resolve());
    ended.then(() => reject(new Error(`Redis did not start: ${log}`)), reject);
  });
  const stop = async (): Promise<void> => {
    redis.kill("SIGKILL");
    await ended;
  };
  return { url: `redis://127.0.0.1:${port}`, stop };
}

/** Another test may take a port between its being found free and being bound. */
async function onFreePort<T>(start: (port: number) => Promise<T>): Promise<{ port: number; server: T }> {
  for (let tries = 1; ; tries++) {
    const port = await freePort();
    try {
      return { port, server: await start(port) };
    } catch (error) {
      if (tries === 3) throw error;
    }
  }
}
