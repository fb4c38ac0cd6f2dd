import { randomBytes } from "node:crypto";
import { Agent, fetch } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { openBucket } from "./bucket";
import { readS3Settings } from "./settings";
import { startLoopbackS3 } from "./testing/loopback";
import { ensureSeaweedfs, startSeaweedfs } from "./testing/seaweedfs";

const bucketWith = (env, transport?) => openBucket(readS3Settings(env), transport);
const GIVEN = {
  BELAY_S3_ENDPOINT: "https://s3.example.com/",
  BELAY_S3_BUCKET: "blobs",
  BELAY_S3_ACCESS_KEY_ID: "key",
  BELAY_S3_SECRET_ACCESS_KEY: "secret",
};

test("there is no store without BELAY_S3_ settings, whatever AWS's own variables say", () => {
  expect(readS3Settings({ AWS_ACCESS_KEY_ID: "a", AWS_SECRET_ACCESS_KEY: "b", BELAY_S3_BUCKET: " " })).toBeUndefined();
});

test("the bucket goes in the path, or in the host name", () => {
  expect(readS3Settings(GIVEN)).toMatchObject({ url: "https://s3.example.com/blobs/", prefix: "" });
  expect(readS3Settings({ ...GIVEN, BELAY_S3_STYLE: "Virtual-Host\r", BELAY_S3_PREFIX: "/a//b" })).toMatchObject({
    url: "https://blobs.s3.example.com/",
    prefix: "a/b/",
  });
});

test.each([
  [{ BELAY_S3_SECRET_ACCESS_KEY: "" }, /also needs BELAY_S3_SECRET_ACCESS_KEY\./],
  [{ BELAY_S3_SECRET: "x" }, /BELAY_S3_SECRET is not a setting/],
  [{ BELAY_S3_BUCKET: "s3://blobs" }, /BELAY_S3_BUCKET is not a bucket's name/],
  [{ BELAY_S3_ENDPOINT: "s3.example.com" }, /BELAY_S3_ENDPOINT is not a plain address/],
  [{ BELAY_S3_ENDPOINT: "https://me:word@s3.example.com" }, /BELAY_S3_ENDPOINT is not a plain address/],
  [{ BELAY_S3_ENDPOINT: "http://127.0.0.1:9000", BELAY_S3_STYLE: "virtual-host" }, /needs a host name/],
  [{ BELAY_S3_PREFIX: "a/../b" }, /BELAY_S3_PREFIX must be/],
  [{ BELAY_S3_ACCESS_KEY_ID: "a\nb" }, /BELAY_S3_ACCESS_KEY_ID holds a space/],
])("the setting %j is refused by name", (change, message) => {
  expect(() => readS3Settings({ ...GIVEN, ...change })).toThrow(message);
});

test("a reset or a busy store is tried again, and a refusal or a redirect is not", async () => {
  const s3 = await startLoopbackS3();
  onTestFinished(s3.close);
  s3.mishaps.push("reset", 503);
  await bucketWith(s3.env).put("a", Buffer.from("text"));
  expect(s3.requests.splice(0)).toEqual(["PUT", "PUT", "PUT"]);
  expect(String(await bucketWith(s3.env).get("a"))).toBe("text");

  s3.mishaps.push(307);
  await expect(bucketWith(s3.env).get("a")).rejects.toThrow(/307.*Check BELAY_S3_ENDPOINT/);
  await expect(bucketWith({ ...s3.env, BELAY_S3_BUCKET: "other" }).get("a")).rejects.toThrow(/Create the bucket/);
  expect(s3.requests).toEqual(["GET", "GET", "GET"]);
});

test("a real S3 server accepts the signatures in both styles, and refuses a wrong key", async ({ skip }) => {
  if (!FULL) skip("It installs and starts SeaweedFS, so only npm run test:full runs it.");
  const weed = await ensureSeaweedfs().catch((error) => skip(`SeaweedFS cannot be had: ${error.message}`));
  const s3 = await startSeaweedfs(weed);
  onTestFinished(s3.stop);

  const byPath = bucketWith({ ...s3.env, BELAY_S3_PREFIX: "belay/test" });
  const [key, bytes] = [byPath.newKey("large"), randomBytes(32 * 1024 * 1024)];
  await byPath.put(key, bytes);
  await byPath.put("empty", new Uint8Array());
  expect((await byPath.get(key)).equals(bytes)).toBe(true);
  expect(await byPath.get("empty")).toHaveLength(0);

  // Not every resolver knows that names under localhost are loopback.
  const dispatcher = new Agent({
    connect: { lookup: (_name, _options, done) => done(null, [{ address: "127.0.0.1", family: 4 }]) },
  });
  const byHost = bucketWith(
    { ...s3.env, BELAY_S3_ENDPOINT: `http://s3.localhost:${s3.port}`, BELAY_S3_STYLE: "virtual-host" },
    (url, init) => fetch(url, { ...init, dispatcher }),
  );
  await byHost.put("by-host", Buffer.from("text"));
  expect(String(await byPath.get("by-host"))).toBe("text");
  await byHost.delete(key);
  await byHost.delete(key);
  expect(await byPath.get(key)).toBeUndefined();

  const wrong = bucketWith({ ...s3.env, BELAY_S3_SECRET_ACCESS_KEY: "wrong" });
  await expect(wrong.get("by-host")).rejects.toThrow(/SignatureDoesNotMatch\. Correct BELAY_S3_SECRET_ACCESS_KEY/);
  await expect(wrong.put("b", Buffer.from("text"))).rejects.toThrow(/403/);
});
