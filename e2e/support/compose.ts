import { execFile } from "node:child_process";
import { once } from "node:events";
import { chmodSync, chownSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { parse } from "yaml";
import { ensureProgram } from "@/server/machine/programs";
import { readSettings } from "@/server/machine/settings";
import { freePort } from "@/server/machine/testing/processes";
import { spawnTethered } from "@/server/machine/tether.mjs";
import { BELAY, ROOT, until } from "./site";

export const compose = parse(readFileSync(join(ROOT, "docker-compose.yml"), "utf8"), { merge: true });
export const dockerfile = readFileSync(join(ROOT, "Dockerfile"), "utf8");

const IMAGE = {
  entrypoint: JSON.parse(/^ENTRYPOINT (.*)/m.exec(dockerfile)[1]),
  env: Object.fromEntries(
    /^ENV (.*)/m
      .exec(dockerfile)[1]
      .split(" ")
      .map((pair) => pair.split("=")),
  ),
};
const NOBODY = { uid: 65534, gid: 65534 };
/** What the postgres image does before it runs its command. */
const POSTGRES_ENTRYPOINT = `
  if [ ! -s "$PGDATA/PG_VERSION" ]; then
    initdb --no-sync --encoding=UTF8 --auth=scram-sha-256 --username="$POSTGRES_USER" --pwfile="$POSTGRES_PASSWORD_FILE"
    echo "CREATE DATABASE $POSTGRES_USER" | postgres --single postgres
  fi
  exec "$@" -c unix_socket_directories=`;

/**
 * docker-compose.yml as plain processes. A volume is a folder, every host is the loopback, and each port is a free one.
 * A service finds only the volumes that it mounts. `dotEnv` stands for the operator's .env.
 */
export async function composeProject(dotEnv = {}) {
  const folder = mkdtempSync(join(tmpdir(), "belay-compose-"));
  chmodSync(folder, 0o755);
  const volume = (name) => join(folder, name);
  for (const name of Object.keys(compose.volumes)) mkdirSync(volume(name));
  // Postgres refuses to run as root.
  const asPostgres = process.getuid() === 0 ? NOBODY : undefined;
  if (asPostgres) chownSync(volume("postgres"), NOBODY.uid, NOBODY.gid);
  const [postgres, redis] = [
    await ensureProgram("postgres", readSettings()),
    await ensureProgram("redis", readSettings()),
  ];
  const PATH = [dirname(BELAY), postgres, dirname(redis), process.env.PATH].join(":");
  const ports = { 4400: await freePort(), 5432: await freePort(), 6379: await freePort() };
  const running = [];

  const interpolate = (text) =>
    `${text}`.replace(/\$\$|\$\{(\w+):-(.*?)\}/g, (_, name, usual) => (name ? (dotEnv[name] ?? usual) : "$"));

  async function containerOf(name) {
    const service = compose.services[name];
    const ownPorts = { ...ports, 4401: await freePort() };
    const mounts = new Map(service.volumes.map((mount) => mount.split(":").slice(0, 2).toReversed()));
    const local = (text) =>
      interpolate(text)
        .replace(/\b(4400|4401|5432|6379)\b/g, (port) => ownPorts[port])
        .replace(/(?<=[@/])(postgres|redis)(?=:\d)|0\.0\.0\.0/g, "127.0.0.1")
        .replace(/\/var\/lib\/[\w/]+/g, (path) => {
          const target = [...mounts.keys()].find((each) => path.startsWith(each));
          if (!target) throw new Error(`${name} uses ${path}, which it does not mount.`);
          return path.replace(target, volume(mounts.get(target)));
        });
    const isPostgres = service.image?.startsWith("postgres:");
    const ofImage = service.build ? IMAGE.env : isPostgres ? { PGDATA: "/var/lib/postgresql/data" } : {};
    const variables = Object.entries({ ...ofImage, ...service.environment });
    const env = {
      PATH,
      ...Object.fromEntries(variables.map(([key, value]) => [key, value === null ? dotEnv[key] : local(value)])),
    };
    const entrypoint = service.entrypoint ?? (isPostgres ? ["sh", "-ec", POSTGRES_ENTRYPOINT, "-"] : IMAGE.entrypoint);
    const [kind, ...test] = service.healthcheck?.test ?? [];
    return {
      options: { env, cwd: folder, ...(isPostgres && asPostgres) },
      command: [...entrypoint, ...service.command.map(local)],
      check: kind && [...(kind === "CMD-SHELL" ? ["sh", "-c"] : []), ...test.map(local)],
    };
  }

  const run = ([program, ...args], options) => promisify(execFile)(program, args, options);

  async function start(name) {
    const { options, command, check } = await containerOf(name);
    const child = spawnTethered(command[0], command.slice(1), { ...options, output: "pipe" });
    const isHealthy = () =>
      run(check, options).then(
        () => true,
        () => false,
      );
    const container = { name, child, options, isHealthy, log: "", ended: once(child, "close") };
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (container.log += chunk));
    running.push(container);
    await until(async () => {
      if (child.exitCode === null) return check && isHealthy();
      if (check || child.exitCode !== 0) throw new Error(`${name} ended with ${child.exitCode}:\n${container.log}`);
      return true;
    }, `${name} to be healthy`);
  }

  async function stop(name) {
    const chosen = running.filter((each) => each.name === name);
    for (const { child } of chosen) child.kill(name === "postgres" ? "SIGINT" : "SIGTERM");
    return Promise.all(chosen.map(async (each) => (running.splice(running.indexOf(each), 1), (await each.ended)[0])));
  }

  async function down() {
    while (running.length > 0) await stop(running.at(-1).name);
  }

  return {
    ports,
    volume,
    stop,
    down,
    containers: (name) => running.filter((each) => each.name === name),

    /** Starts each service once those that it depends on are healthy or done. */
    async up(names = Object.keys(compose.services)) {
      const started = new Map();
      const begin = async (name) => {
        const { depends_on: needs = {}, deploy } = compose.services[name];
        await Promise.all(Object.keys(needs).map(startOnce));
        await Promise.all(Array.from({ length: Number(interpolate(deploy?.replicas ?? 1)) }, () => start(name)));
      };
      const startOnce = (name) => started.get(name) ?? started.set(name, begin(name)).get(name);
      await Promise.all(names.map(startOnce));
    },

    /** As `docker compose exec`. Resolves with stdout. */
    async exec(name, command, input = "") {
      const ran = run(command, running.find((each) => each.name === name).options);
      ran.child.stdin.end(input);
      return (await ran).stdout;
    },

    async remove() {
      await down();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
