import { setTimeout as sleep } from "node:timers/promises";
import { Redis } from "ioredis";
import { stringify } from "yaml";
import { connectAlone } from "@/cli/alone";
import { outlastOutage } from "@/server/database/outlast";
import { startPostgresServer, startRedisServer } from "@/server/database/testing/servers";
import { readSettings } from "@/server/machine/settings";
import { startBilling } from "../support/billing";
import { CALCULATOR } from "../support/scripts";
import { newSite } from "../support/site";
import { diceOf } from "./dice";
import { agentOf, contractOf, MODEL_SETTINGS } from "./workload";

export const LEASE_MS = 3000;

/** Everything around the workers: servers of its own, the API, a service that counts, and a person who answers. */
export async function startRig({ seed, queue }) {
  const [postgres, redisServer, billing] = await Promise.all([
    startPostgresServer(),
    queue === "redis" ? startRedisServer() : undefined,
    startBilling(),
  ]);
  const site = newSite({
    ...MODEL_SETTINGS,
    DATABASE_URL: postgres.url,
    ...(redisServer && { REDIS_URL: redisServer.url }),
    BELAY_ALLOW_HOSTS: "127.0.0.1",
    BELAY_LEASE_SECONDS: String(LEASE_MS / 1000),
  });
  // Starting a run only checks that its provider has an address. Each worker gets a provider of its own.
  await site.model([]);
  // Builds the command line if it is stale.
  await site.belay("--help");
  const { api, journal } = await connectAlone(readSettings(site.env));
  const redis = redisServer && new Redis(redisServer.url);
  const source = site.repository(CALCULATOR);
  const sql = async (text, ...values) => (await outlastOutage(() => journal.database.pool.query(text, values))).rows;
  const runIds = [];

  async function startRun() {
    const job = runIds.length;
    const start = { contract: stringify(contractOf(source, billing, job)), idempotencyKey: `job-${job}` };
    runIds.push((await outlastOutage(() => api.runs.start.mutate(start))).runId);
  }

  /** An answer whose acknowledgement was lost is refused when it is given again. */
  const answer = (give) =>
    outlastOutage(give).catch((error) => {
      if (error.data?.code !== "CONFLICT") throw error;
    });

  /** Approves every call, and says what became of a lost effect by looking at the service's own books. */
  async function actAsPerson() {
    for (const { id } of await sql("SELECT id FROM approvals WHERE status = 'pending'")) {
      await answer(() => api.approvals.decide.mutate({ id, decision: "approve" }));
    }
    for (const { id, body } of await sql("SELECT id, body FROM effects WHERE state = 'unknown'")) {
      const happened = billing.invoicesFor(JSON.parse(body).args.ref).some(({ key }) => key === id);
      await answer(() => api.effects.settle.mutate({ id, happened, reason: "The books say so." }));
    }
  }

  return {
    site,
    journal,
    billing,
    postgres,
    redis,
    sql,
    runIds,
    startRun,
    agent: agentOf(diceOf(seed, "agent")),
    /** Every model request, in the order of arrival. */
    requests: [],

    /** Answers the runs, and keeps `wanted()` of them open, until none is open or `isOver()`. */
    async tend(wanted, isOver) {
      while (!isOver()) {
        const [{ open }] = await sql("SELECT count(*)::int AS open FROM runs WHERE status <> 'finished'");
        if (open < wanted()) await startRun();
        else if (open === 0) return;
        await actAsPerson();
        await sleep(100);
      }
    },

    async close() {
      redis?.disconnect();
      billing.close();
      await journal.close();
      await Promise.all([postgres.stop(), redisServer?.stop()]);
      await site.remove();
    },
  };
}
