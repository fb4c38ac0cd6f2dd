import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { AwsV4Signer } from "aws4fetch";
import { sha256 } from "@/server/base/digest";
import { BelayError, codeOf, messageOf } from "@/server/base/errors";
import type { Settings } from "@/server/machine/settings";
import { readS3Settings, type S3Settings } from "./settings";

export interface Bucket {
  name: string;
  /** A key that no object has had. So no deletion, however late it arrives, can hit a later upload of the same bytes. */
  newKey(digest: string): string;
  put(key: string, bytes: Uint8Array): Promise<void>;
  /** Undefined when there is no such object. */
  get(key: string): Promise<Buffer | undefined>;
  /** A missing object is no error. */
  delete(key: string): Promise<void>;
}

interface Reply {
  status: number;
  body: Buffer;
  /** S3's name for a failure, such as `NoSuchKey`. */
  code: string | undefined;
}

const TRIES = 5;
const FIRST_PAUSE_MS = 100;
const TRY_TIMEOUT_MS = 120_000;

const FIXES: Record<string, string> = {
  NoSuchBucket: "Create the bucket, or correct BELAY_S3_BUCKET.",
  InvalidAccessKeyId: "Correct BELAY_S3_ACCESS_KEY_ID.",
  SignatureDoesNotMatch: "Correct BELAY_S3_SECRET_ACCESS_KEY.",
  ExpiredToken: "Renew BELAY_S3_SESSION_TOKEN.",
  AccessDenied: "Let this key put, get and delete objects in the bucket.",
  AuthorizationHeaderMalformed: "Correct BELAY_S3_REGION.",
  RequestTimeTooSkewed: "Set this machine's clock.",
};

/** The bucket that the operator named, if any. */
export function bucketOf({ env }: Settings): Bucket | undefined {
  const settings = readS3Settings(env);
  return settings && openBucket(settings);
}

export function openBucket(settings: S3Settings, transport: typeof fetch = fetch): Bucket {
  const { bucket, url, prefix, ...credentials } = settings;
  const cache = new Map<string, ArrayBuffer>();
  const failure = (what: string): BelayError => new BelayError("setup", `The S3 store at ${url} ${what}`);

  async function sendOnce(method: string, key: string, bytes: Uint8Array | undefined): Promise<Reply> {
    // The content's digest is signed, so the store itself refuses an upload that was damaged on its way.
    const headers = { "x-amz-content-sha256": sha256(bytes ?? "") };
    const signer = new AwsV4Signer({ ...credentials, service: "s3", cache, method, url: url + key, headers });
    const response = await transport(url + key, {
      method,
      headers: [...(await signer.sign()).headers],
      body: bytes as Uint8Array<ArrayBuffer> | undefined,
      redirect: "manual",
      signal: AbortSignal.timeout(TRY_TIMEOUT_MS),
    });
    const body = Buffer.from(await response.arrayBuffer());
    const code = response.ok ? undefined : /<Code>(\w{1,64})<\/Code>/.exec(body.toString("latin1", 0, 1000))?.[1];
    return { status: response.status, body, code };
  }

  async function send(method: string, key: string, bytes?: Uint8Array): Promise<Buffer | undefined> {
    for (let tries = 1; ; tries += 1) {
      const reply = await sendOnce(method, key, bytes).catch((error: Error) => error);
      if (reply instanceof Error) {
        const cause = codeOf(reply.cause) ?? messageOf(reply.cause ?? reply);
        if (tries === TRIES) throw failure(`cannot be reached (${cause}). Start it, or correct BELAY_S3_ENDPOINT.`);
      } else {
        if (reply.status < 300) return reply.body;
        if (reply.code === "NoSuchKey" && method !== "PUT") return undefined;
        if (tries === TRIES || !mayPass(reply)) throw failure(refusalOf(method, reply));
      }
      await sleep(FIRST_PAUSE_MS * 2 ** (tries - 1) * (0.5 + Math.random()));
    }
  }

  return {
    name: bucket,
    newKey: (digest) => `${prefix}${digest}-${randomBytes(8).toString("hex")}`,
    put: async (key, bytes) => void (await send("PUT", key, bytes)),
    get: (key) => send("GET", key),
    delete: async (key) => void (await send("DELETE", key)),
  };
}

function mayPass({ status, code }: Reply): boolean {
  return status >= 500 || status === 429 || status === 408 || code === "RequestTimeout";
}

function refusalOf(method: string, reply: Reply): string {
  const { status, code } = reply;
  const general = mayPass(reply) ? "Try again later." : "Check BELAY_S3_ENDPOINT, BELAY_S3_REGION and BELAY_S3_STYLE.";
  const fix = code !== undefined && Object.hasOwn(FIXES, code) ? FIXES[code] : general;
  return `answered a ${method} with ${status}${code ? ` ${code}` : ""}. ${fix}`;
}
