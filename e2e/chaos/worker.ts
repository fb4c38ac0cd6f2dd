import { once } from "node:events";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { sha256 } from "@/server/base/digest";
import { spawnTethered } from "@/server/machine/tether.mjs";
import { startWireServer } from "@/server/models/testing/wire-server";
import { ROOT } from "../support/site";

export const RUNS_PER_WORKER = 2;

const HOLDER = `
  SELECT (classid::int8 << 32) | objid::int8 AS holder FROM pg_locks JOIN pg_stat_activity USING (pid)
  WHERE locktype = 'advisory' AND mode = 'ExclusiveLock' AND query LIKE 'LISTEN%' AND application_name = $1`;

// These workers die before optimised code could pay for its compilation.
const SHORT_LIVED = ["--no-opt", "--no-wasm-tier-up", "--no-wasm-dynamic-tiering", "--min-semi-space-size=16"];

let started = 0;

/** A real `belay worker` with an empty home. Resolves once it is ready, or has ended. */
export async function startWorkerProcess(rig, moreEnv = {}) {
  const name = `worker-${++started}`;
  const home = join(rig.site.folder, name);
  const provider = await startWireServer((request) => {
    const serial = rig.requests.length;
    const { job, turn, reply } = rig.agent(request, serial);
    const context = sha256(JSON.stringify(request.body.messages));
    rig.requests.push({ serial, job, turn, context, byWoken: worker.wasFrozen });
    worker.turns += 1;
    return reply;
  });
  const args = [...SHORT_LIVED, join(ROOT, "dist", "main.js"), "worker", "--concurrency", String(RUNS_PER_WORKER)];
  const env = { ...rig.site.env, ...provider.env, BELAY_HOME: home, PGAPPNAME: name, ...moreEnv };
  const child = spawnTethered(process.execPath, args, { env, output: "pipe", cwd: rig.site.folder });
  const exited = once(child, "exit");
  let holder;

  const worker = {
    turns: 0,
    wasFrozen: false,
    wasReady: false,
    stderr: "",
    get hasEnded() {
      return child.exitCode !== null || child.signalCode !== null;
    },
    signal: (signal) => child.kill(signal),

    /** Also after its death, until another worker takes over. */
    async holdsRun() {
      holder ??= (await rig.sql(HOLDER, name))[0]?.holder;
      return (await rig.sql("SELECT FROM runs WHERE lease_holder = $1 AND status <> 'finished'", holder)).length > 0;
    },

    /** Resolves with its exit code or signal, once its disk is wiped. */
    ended: exited.then(async ([code, signal]) => {
      await provider.close();
      await rm(home, { recursive: true, force: true, maxRetries: 10 });
      return signal ?? code;
    }),
  };
  child.stderr.on("data", (chunk) => (worker.stderr += chunk));
  worker.wasReady = await Promise.race([once(child.stdout, "data").then(() => true), exited.then(() => false)]);
  return worker;
}
