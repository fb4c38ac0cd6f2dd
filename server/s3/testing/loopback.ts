import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { sha256 } from "@/server/base/digest";

/** The three S3 calls that Belay makes, on the bucket "blobs". It checks digests, and of a signature only the key's id. */
export async function startLoopbackS3() {
  const objects = new Map();
  const requests = [];
  /** Each one meets one request: a status, "reset", or a function that runs before the request is served. */
  const mishaps = [];

  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const body = await buffer(request);
    const fail = (status, code) => response.writeHead(status).end(`<Error><Code>${code}</Code></Error>`);
    requests.push(method);
    const mishap = mishaps.shift();
    if (mishap === "reset") return request.socket.destroy();
    if (typeof mishap === "number") return fail(mishap, "Mishap");
    await mishap?.();
    if (!headers.authorization?.includes("Credential=test-key/")) return fail(403, "InvalidAccessKeyId");
    if (headers["x-amz-content-sha256"] !== sha256(body)) return fail(400, "XAmzContentSHA256Mismatch");
    if (!url.startsWith("/blobs/")) return fail(404, "NoSuchBucket");
    const key = url.slice("/blobs/".length);
    if (method === "GET") return objects.has(key) ? response.end(objects.get(key)) : fail(404, "NoSuchKey");
    if (method === "PUT") objects.set(key, body);
    else objects.delete(key);
    return response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    objects,
    requests,
    mishaps,
    env: {
      BELAY_S3_ENDPOINT: `http://127.0.0.1:${server.address().port}`,
      BELAY_S3_BUCKET: "blobs",
      BELAY_S3_ACCESS_KEY_ID: "test-key",
      BELAY_S3_SECRET_ACCESS_KEY: "test-secret",
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
