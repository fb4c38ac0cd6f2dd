import { createPostgresBackend, Queue, Worker } from "bullmq";
import { Redis } from "ioredis";
import { BelayError, codeOf, messageOf } from "@/server/base/errors";
import { log } from "@/server/machine/log";

const QUEUE_NAME = "belay-runs";
const CONNECT_TIMEOUT_MS = 5000;
/** Short, because a job that a dead worker took keeps its id in use, and its run at the head of the line. */
const SAME_JOB_MS = 3000;

/** The one payload there is. A job only wakes a worker, who then asks Postgres whether there is anything to do. */
interface WakeJob {
  runId: string;
}

type Opened = Pick<Queue, "close"> & { waitUntilReady(): Promise<unknown> };

export interface RunQueue {
  /** Adding a run again before anyone has leased it does no harm. */
  wake(runs: { id: string; epoch: number }[]): Promise<void>;
  /** Whether some job has yet to reach a worker. */
  hasBacklog(): Promise<boolean>;
  /** How many have. Rejects when the queue does not answer. */
  backlog(): Promise<number>;
  /** Waits for the jobs in hand. */
  close(): Promise<void>;
}

export interface QueueOptions {
  databaseUrl: string;
  redisUrl: string | undefined;
  concurrency: number;
  /** How long a job stays with a worker that has gone silent. */
  lockMs: number;
  onWake(runId: string): Promise<void>;
}

/** BullMQ on Redis when there is one, else on Belay's own Postgres. */
export async function openRunQueue({
  databaseUrl,
  redisUrl,
  concurrency,
  lockMs,
  onWake,
}: QueueOptions): Promise<RunQueue> {
  const process = ({ data }: { data: WakeJob }): Promise<void> => onWake(data.runId);
  const redis = redisUrl === undefined ? undefined : await connectRedis(redisUrl);
  const connection = { connectionString: databaseUrl, migrate: true, max: 2 };

  const queue = redis
    ? new Queue(QUEUE_NAME, { connection: redis })
    : new Queue(QUEUE_NAME, { connection }, createPostgresBackend);
  queue.on("error", report);
  await connected(queue);
  // A worker that dies between getting a job and leasing its run leaves a job that blocks every new one for that run.
  const working = { concurrency, lockDuration: lockMs, stalledInterval: Math.round(lockMs / 2), autorun: false };
  const worker = redis
    ? new Worker(QUEUE_NAME, process, { connection: redis, ...working })
    : new Worker(QUEUE_NAME, process, { connection, ...working }, createPostgresBackend);
  worker.on("error", report);
  worker.on("failed", (_job, error) => report(error));
  // BullMQ remembers a first connection to Postgres that failed, and a running worker would spin on it for ever.
  await connected(worker, queue);
  worker.run().catch(report);

  return {
    async wake(runs) {
      // While Redis is away, jobs would pile up in memory. The next sweep finds the same runs again.
      if (runs.length === 0 || (redis && redis.status !== "ready")) return;
      const opts = { removeOnComplete: true, removeOnFail: true };
      await queue.addBulk(
        runs.map(({ id, epoch }) => ({
          name: "wake",
          data: { runId: id },
          opts: { ...opts, jobId: `${id}-${epoch}-${Math.floor(Date.now() / SAME_JOB_MS)}` },
        })),
      );
    },
    async hasBacklog() {
      return (!redis || redis.status === "ready") && (await queue.getWaitingCount()) > 0;
    },
    async backlog() {
      if (redis && redis.status !== "ready") throw new Error(`The connection to Redis is ${redis.status}.`);
      return queue.getWaitingCount();
    },
    async close() {
      await worker.close(redis !== undefined && redis.status !== "ready");
      await queue.close();
      redis?.disconnect();
    },
  };
}

/** Closes the part and those opened before it when it cannot connect. */
async function connected(part: Opened, ...before: Opened[]): Promise<void> {
  try {
    await part.waitUntilReady();
  } catch (error) {
    await Promise.allSettled([part, ...before].map((each) => each.close()));
    const fix = "Check that its Postgres or Redis is up and has connections to spare, and start again.";
    throw new BelayError("setup", `Cannot open the queue (${messageOf(error)}). ${fix}`, { cause: error });
  }
}

function report(error: Error): void {
  // Jobs only wake workers, so one that was lost with Redis or given to another worker is no news.
  if (/^(Missing (key|lock) for job|could not renew lock|Lock mismatch|job stalled)/.test(error.message)) return;
  log.warn(`Queue: ${messageOf(error)}`);
}

export async function connectRedis(url: string): Promise<Redis> {
  if (!/^rediss?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new BelayError("setup", "REDIS_URL is not a Redis address. Write it as redis://HOST:PORT.");
  }
  const redis = new Redis(url, {
    lazyConnect: true,
    maxRetriesPerRequest: null,
    connectTimeout: CONNECT_TIMEOUT_MS,
    // After a failover the address names another server, and the old one keeps the connection open as a replica.
    reconnectOnError: ({ message }) => message.includes("READONLY"),
  });
  const failure = new Promise<never>((_resolve, reject) => {
    redis.on("error", reject);
    setTimeout(() => reject(new Error("no answer")), CONNECT_TIMEOUT_MS).unref();
  });
  try {
    await Promise.race([failure, redis.connect()]);
    return redis;
  } catch (error) {
    redis.disconnect();
    const cause = codeOf(error) ?? messageOf(error);
    throw new BelayError(
      "setup",
      `Cannot use Redis at ${new URL(url).host} (${cause}). Start it, or correct or unset REDIS_URL.`,
    );
  }
}
