import { randomUUID } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import pg from "pg";
import { apiAt } from "@/cli/connect";
import { startPostgresServer, startRedisServer } from "@/server/database/testing/servers";
import { diceOf } from "../chaos/dice";
import { startBilling } from "../support/billing";
import { newSite, processesUnder, until } from "../support/site";
import { openBrowser } from "./browsers";
import { childrenOf, entriesOf, openFiles, residentMb, trendsOf } from "./gauges";
import { kindsOf, providerTurn } from "./workload";

const SAMPLES = 120;
const MOST_OPEN = 6;
const CANCEL_AFTER_MS = 8000;
const KILL_EVERY_MS = 45_000;
const FOLLOW_EVERY_MS = 30_000;
/** A pool closes a connection after 10 idle seconds. */
const SETTLE_MS = 30_000;

/** Mixed runs on a server and a worker that stay up, beside workers that are killed, with a browser open throughout. */
export async function runSoak({ minutes, seed, everyMs, onProgress }) {
  const [postgres, redisServer, billing] = await Promise.all([
    startPostgresServer(),
    startRedisServer(),
    startBilling(),
  ]);
  const site = newSite({
    DATABASE_URL: postgres.url,
    REDIS_URL: redisServer.url,
    BELAY_ALLOW_HOSTS: "127.0.0.1",
    BELAY_LOG_LEVEL: "warn",
  });
  mkdirSync((site.env.TMPDIR = join(site.folder, "tmp")));
  const [database, redis] = [new pg.Client(postgres.url), new Redis(redisServer.url)];
  const sql = async (text) => (await database.query(text)).rows;
  try {
    await Promise.all([database.connect(), site.model(providerTurn)]);
    return await soak({ site, billing, sql, redis }, { minutes, seed, everyMs, onProgress });
  } finally {
    redis.disconnect();
    billing.close();
    await Promise.all([database.end(), site.remove()]);
    await Promise.all([postgres.stop(), redisServer.stop()]);
  }
}

async function soak({ site, billing, sql, redis }, { minutes, seed, everyMs, onProgress }) {
  const dice = diceOf(seed, "soak");
  const marker = `soak-${randomUUID()}`;
  const kinds = kindsOf(site, billing, marker);
  const server = await site.up("up", "--no-worker");
  const startWorker = async (name) => {
    const started = site.start(["worker", "--concurrency", "2"], { PGAPPNAME: name });
    await started.printed(/\S/);
    return started;
  };
  const worker = await startWorker("steady");
  const token = (await site.belay("token", "create", "soak")).stdout.trim();
  const api = apiAt(server.url, token);
  const browser = await openBrowser(server.url, token);
  const connections = async () => ({
    "Postgres connections":
      (await sql("SELECT FROM pg_stat_activity WHERE datname = 'belay' AND backend_type = 'client backend'")).length -
      1,
    "Redis connections": (await redis.client("LIST")).trim().split("\n").length - 1,
  });

  const end = Date.now() + minutes * 60_000;
  const every = async (ms, step) => {
    while (Date.now() < end) await Promise.all([step(), sleep(Math.min(ms, end - Date.now()))]);
  };
  const [open, samples, wrong] = [new Map(), [], []];
  const tally = { runs: 0, kills: 0 };

  async function startRun() {
    if (open.size >= MOST_OPEN) return;
    const kind = dice.pick(kinds);
    const { runId } = await api.runs.start.mutate({ contract: kind.text });
    open.set(runId, { ...kind, cancelAt: kind.isCancelled ? Date.now() + CANCEL_AFTER_MS : Infinity });
    tally.runs += 1;
  }

  async function actAsPerson() {
    for (const [runId, run] of open) {
      const { status, verdict, stopReason, pendingApprovals } = await api.runs.get.query({ runId });
      for (const { id } of pendingApprovals) await api.approvals.decide.mutate({ id, decision: "approve" });
      if (status === "finished") {
        open.delete(runId);
        if (verdict !== run.verdict) wrong.push(`${run.name} (${runId}) is ${verdict}, ${stopReason}`);
      } else if (Date.now() > run.cancelAt) {
        run.cancelAt = Infinity;
        await api.runs.cancel.mutate({ runId });
      }
    }
  }

  async function killWorker() {
    const doomed = await startWorker("doomed");
    const holdsRun = async () => (await sql(HELD_BY_DOOMED)).length > 0;
    while (Date.now() < end && !(await holdsRun())) await sleep(200);
    await sleep(dice.below(1500));
    // It is a kill only if there is work to lose.
    while (Date.now() < end && !(await holdsRun())) await sleep(200);
    if (Date.now() < end) tally.kills += 1;
    await doomed.stop("SIGKILL");
  }

  async function sample() {
    samples.push({
      "Server, resident MB": residentMb(server.pid),
      "Worker, resident MB": residentMb(worker.pid),
      "Open tabs, heap MB": await browser.heap(),
      "Server, open files": openFiles(server.pid),
      "Worker, open files": openFiles(worker.pid),
      ...(await connections()),
    });
    onProgress({ ...tally, ...samples.at(-1) });
  }

  try {
    await Promise.all([
      every(everyMs, startRun),
      every(1000, actAsPerson),
      every(KILL_EVERY_MS, killWorker),
      every(FOLLOW_EVERY_MS, () => open.size > 0 && browser.follow([...open.keys()].at(-1))),
      every((minutes * 60_000) / SAMPLES, sample),
    ]);
    await until(() => actAsPerson().then(() => open.size === 0), "the last runs");
  } finally {
    await browser.close();
  }

  await sleep(SETTLE_MS);
  const leftovers = {
    "runs with a wrong verdict": wrong,
    "errors in pages": browser.errors,
    "leftover processes": [
      ...processesUnder(marker),
      ...processesUnder(site.home),
      ...[server, worker].flatMap(({ pid }) => childrenOf(pid)),
    ],
    "leftover workspaces": entriesOf(join(site.home, "workspaces")),
    "leftover scratch folders": [...entriesOf(join(site.home, "scratch")), ...entriesOf(site.env.TMPDIR)],
    "leftover leases": (await sql("SELECT id FROM runs WHERE lease_holder IS NOT NULL")).map(({ id }) => id),
    "connections left in a transaction, or by a killed worker": (await sql(STRAY_CONNECTIONS)).map(
      ({ query }) => query,
    ),
  };
  const logs = await Promise.all([server.stop(), worker.stop()]);
  await sleep(1000);
  leftovers["connections after the stop"] = Object.entries(await connections())
    .filter(([, count]) => count > 0)
    .map((entry) => entry.join(": "));
  return {
    ...tally,
    trends: trendsOf(samples),
    leftovers,
    warnings: logs.flatMap(({ stderr }) => stderr.split("\n").filter(Boolean)),
  };
}

/** A worker's id as a lease holder is the key of the advisory lock that it keeps. */
const HELD_BY_DOOMED = `
  SELECT FROM runs, pg_locks JOIN pg_stat_activity USING (pid)
  WHERE locktype = 'advisory' AND mode = 'ExclusiveLock' AND application_name = 'doomed'
    AND lease_holder = (classid::int8 << 32) | objid::int8 AND status <> 'finished'`;

const STRAY_CONNECTIONS = `
  SELECT query FROM pg_stat_activity
  WHERE application_name = 'doomed' OR (state = 'idle in transaction' AND state_change < now() - interval '5 seconds')`;
