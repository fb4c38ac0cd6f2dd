import type { Readable } from "node:stream";
import { onlyReads, sendAndFollow } from "./redirects";
import { NoAnswer, problemOf } from "./send";
import { outside, type Reach, type Way } from "./way";

export type { Way };

const BODILESS_STATUSES = [204, 205, 304];

export interface Request {
  url: string;
  method: string;
  headers: Record<string, string>;
  body?: string;
  timeoutMs: number;
  /** The most of the body to read, after decompression. */
  maxBytes: number;
  beforeSend?: () => Promise<void>;
  signal: AbortSignal;
}

export interface Reply {
  /** Where it came from, after redirects. */
  url: string;
  status: number;
  headers: Record<string, string>;
  /** The first `maxBytes`, when `truncated`. */
  body: Uint8Array;
  truncated: boolean;
}

/** `unsent`: not a byte of the request left this machine. `lost`: it may have arrived, and no whole reply came. */
export type Exchange = { kind: "reply"; reply: Reply } | Failure;

export interface Failure {
  kind: "unsent" | "lost";
  /** A clause with no full stop. It names at most a host, never a path, a query or a header. */
  problem: string;
  /** Asking again would not help: the address or the request was refused. */
  lasting?: boolean;
}

/**
 * One request to a public address, or to one that BELAY_ALLOW_HOSTS lists. Only GET and HEAD follow redirects, and
 * headers never follow to another origin. Rejects only when `signal` aborts.
 */
export function exchange(request: Request, way: Way): Promise<Exchange> {
  return exchangeVia(request, outside(way));
}

/** As `exchange`, where `reach` allows. With `maxBytes: 0` it waits for no body. */
export async function exchangeVia(request: Request, reach: Reach): Promise<Exchange> {
  request.signal.throwIfAborted();
  const limit = AbortSignal.timeout(Math.ceil(request.timeoutMs));
  const signal = AbortSignal.any([request.signal, limit]);
  const method = request.method.toUpperCase();
  try {
    const { url, body, ...head } = await sendAndFollow({ ...request, method, signal }, reach, () => onlyReads(method));
    return { kind: "reply", reply: { url: url.href, ...head, ...(await readUpTo(body, request.maxBytes)) } };
  } catch (error) {
    request.signal.throwIfAborted();
    const { sent, lasting } = error instanceof NoAnswer ? error : { sent: true, lasting: false };
    const late = `it ${sent ? "gave no whole reply" : "could not be reached"} in ${request.timeoutMs / 1000} s`;
    return { kind: sent ? "lost" : "unsent", problem: limit.aborted ? late : problemOf(error), lasting };
  }
}

/**
 * `fetch` under the same guard, for client libraries. It follows no redirect to another origin, and streams the reply
 * with no time limit. When it gets no reply, it rejects with a TypeError whose cause is a `NoAnswer`.
 */
export function guardedFetch(way: Way): typeof fetch {
  const reach = outside(way);
  return async (input, init) => {
    const request = new globalThis.Request(input, init);
    const { url, method, redirect } = request;
    // A Request's own signal stops following the caller's once the Request is collected.
    const signal = init?.signal ?? (input instanceof globalThis.Request ? input : request).signal;
    signal.throwIfAborted();
    const body = request.body ? new Uint8Array(await request.arrayBuffer()) : undefined;
    const reply = await sendAndFollow(
      { url, method, headers: Object.fromEntries(request.headers), body, signal },
      reach,
      (to, from) => redirect === "follow" && to.origin === from.url.origin && (onlyReads(method) || from.status >= 307),
    ).catch((cause: NoAnswer) => {
      signal.throwIfAborted();
      throw new TypeError(cause.message, { cause });
    });
    const hasBody = method !== "HEAD" && !BODILESS_STATUSES.includes(reply.status);
    if (!hasBody) reply.body.destroy();
    const response = new Response(hasBody ? webStreamOf(reply.body) : null, reply);
    return Object.defineProperty(response, "url", { value: reply.url.href });
  };
}

function webStreamOf(body: Readable): ReadableStream<Uint8Array> {
  const chunks: AsyncIterator<Uint8Array> = body[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller): Promise<void> {
      const next = await chunks.next();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    cancel: () => void body.destroy(),
  });
}

async function readUpTo(stream: Readable, maxBytes: number): Promise<Pick<Reply, "body" | "truncated">> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of maxBytes > 0 ? (stream as AsyncIterable<Buffer>) : []) {
    chunks.push(chunk);
    if ((size += chunk.length) > maxBytes) break;
  }
  stream.destroy();
  return { body: Buffer.concat(chunks, Math.min(size, maxBytes)), truncated: size > maxBytes };
}
