import { expect, onTestFinished, test } from "vitest";
import { startRedisServer } from "@/server/database/testing/servers";
import { closedPort } from "@/server/machine/testing/processes";
import { connectRedis } from "./run-queue";

test("connects anew when its Redis has become a replica", async () => {
  const server = await startRedisServer();
  const redis = await connectRedis(server.url);
  onTestFinished(() => (redis.disconnect(), server.stop()));
  const before = await redis.client("ID");
  await redis.replicaof("127.0.0.1", await closedPort());
  await expect(redis.set("a", "b")).rejects.toThrow("READONLY");
  expect(await redis.client("ID")).not.toBe(before);
});
