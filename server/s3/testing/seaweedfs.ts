import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { AwsClient } from "aws4fetch";
import { until } from "@/e2e/support/site";
import { findExecutable } from "@/server/machine/program-search";
import { readSettings } from "@/server/machine/settings";
import { fromCondaForge } from "@/server/machine/testing/conda-forge";
import { freePort } from "@/server/machine/testing/processes";
import { spawnTethered } from "@/server/machine/tether.mjs";

/** `weed` from PATH, or else from conda-forge. Throws when it cannot be had. */
export async function ensureSeaweedfs() {
  return findExecutable("weed", readSettings()) ?? join(await fromCondaForge("seaweedfs"), "weed");
}

/** A real S3 server on loopback, with one key and the empty bucket "blobs". Virtual hosts are under s3.localhost. */
export async function startSeaweedfs(weed) {
  const folder = mkdtempSync(join(tmpdir(), "belay-s3-"));
  const [accessKeyId, secretAccessKey] = [8, 20].map((size) => randomBytes(size).toString("hex"));
  const credentials = [{ accessKey: accessKeyId, secretKey: secretAccessKey }];
  const identities = [{ name: "belay", credentials, actions: ["Admin", "Read", "Write"] }];
  writeFileSync(join(folder, "s3.json"), JSON.stringify({ identities }));

  const ports = new Set();
  while (ports.size < 8) ports.add(await freePort());
  const names = ["s3", "master", "volume", "filer"].flatMap((part) => [`${part}.port`, `${part}.port.grpc`]);
  const [port] = ports;
  const flags = {
    ...Object.fromEntries([...ports].map((each, index) => [names[index], each])),
    dir: folder,
    ip: "127.0.0.1",
    "ip.bind": "127.0.0.1",
    "master.telemetry": false,
    "master.peers": "none",
    "master.volumeSizeLimitMB": 64,
    "volume.minFreeSpace": "0",
    "filer.localSocket": join(folder, "filer.sock"),
    s3: true,
    "s3.ip.bind": "127.0.0.1",
    "s3.port.iceberg": 0,
    "s3.localSocket": join(folder, "s3.sock"),
    "s3.config": join(folder, "s3.json"),
    "s3.domainName": "s3.localhost",
  };
  const args = ["server", ...Object.entries(flags).map(([name, value]) => `-${name}=${value}`)];
  const server = spawnTethered(weed, args, { cwd: folder, env: { HOME: folder } });
  const ended = once(server, "close");
  const stop = async () => {
    server.kill("SIGKILL");
    await ended;
    rmSync(folder, { recursive: true, force: true });
  };

  const endpoint = `http://127.0.0.1:${port}`;
  const admin = new AwsClient({ accessKeyId, secretAccessKey, service: "s3", region: "us-east-1", retries: 0 });
  await until(async () => {
    if (server.exitCode !== null) throw new Error(`SeaweedFS ended with ${server.exitCode}.`);
    return (await admin.fetch(`${endpoint}/blobs`, { method: "PUT" }).catch(() => undefined))?.ok;
  }, "SeaweedFS to start").catch((error) => stop().then(() => Promise.reject(error)));

  return {
    port,
    stop,
    env: {
      BELAY_S3_ENDPOINT: endpoint,
      BELAY_S3_BUCKET: "blobs",
      BELAY_S3_ACCESS_KEY_ID: accessKeyId,
      BELAY_S3_SECRET_ACCESS_KEY: secretAccessKey,
    },
  };
}
