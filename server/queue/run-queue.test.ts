import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { startPostgresServer, startRedisServer } from "@/server/database/testing/servers";
import { closedPort } from "@/server/machine/testing/processes";
import { connectRedis, openRunQueue } from "./run-queue";

test("connects anew when its Redis has become a replica", async () => {
  const server = await startRedisServer();
  const redis = await connectRedis(server.url);
  onTestFinished(() => (redis.disconnect(), server.stop()));
  const before = await redis.client("ID");
  await redis.replicaof("127.0.0.1", await closedPort());
  await expect(redis.set("a", "b")).rejects.toThrow("READONLY");
  expect(await redis.client("ID")).not.toBe(before);
});

test("refuses to open, and holds no connection, when Postgres takes the queue and not its worker", async () => {
  const server = await startPostgresServer();
  const admin = new pg.Client(server.url);
  await admin.connect();
  onTestFinished(() => admin.end().finally(server.stop));
  await admin.query("CREATE ROLE narrow LOGIN PASSWORD 'narrow' CONNECTION LIMIT 1");
  await admin.query("GRANT CREATE ON DATABASE belay TO narrow");
  const { href: databaseUrl } = Object.assign(new URL(server.url), { username: "narrow", password: "narrow" });
  const open = () => openRunQueue({ databaseUrl, concurrency: 1, lockMs: 3000, onWake: async () => {} });

  await expect(open()).rejects.toThrow(/^Cannot open the queue \(too many connections/);
  await expect
    .poll(async () => (await admin.query("SELECT FROM pg_stat_activity WHERE usename = 'narrow'")).rowCount)
    .toBe(0);
});
