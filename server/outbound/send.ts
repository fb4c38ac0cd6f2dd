import { addAbortListener } from "node:events";
import { validateHeaderName, validateHeaderValue } from "node:http";
import type { Socket } from "node:net";
import { pipeline, type Readable, type Transform } from "node:stream";
import { constants, createBrotliDecompress, createUnzip } from "node:zlib";
import { Client } from "undici";
import { messageOf } from "@/server/base/errors";
import { openConnection, type Trust } from "./connection";
import { upstreamHeaders } from "./route";
import type { Reach } from "./way";

/** These describe the connection or the framing, which are not the caller's to choose. */
const OWN_HEADERS = /^(host|connection|keep-alive|upgrade|expect|te|transfer-encoding|content-length|proxy-.*)$/;
// An empty body, as of a HEAD, is no broken archive. HTTP's own framing tells when a reply was cut off.
const unzip = (): Transform => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
const DECODERS = new Map([
  ["gzip", unzip],
  ["x-gzip", unzip],
  ["deflate", unzip],
  ["br", (): Transform => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })],
]);

export interface Outgoing {
  url: URL;
  method: string;
  headers: Record<string, string>;
  body?: string | Uint8Array;
  signal: AbortSignal;
  trust?: Trust;
  /** Awaited between connecting and the first byte. If it rejects, nothing is sent. */
  beforeSend?: () => Promise<void>;
}

export interface Incoming {
  url: URL;
  status: number;
  /** Names are in lower case. */
  headers: Record<string, string>;
  /** Decompressed as it is read. Read it to its end or destroy it: that closes the connection. */
  body: Readable;
}

/** Its message names at most a host, since a URL or a header may hold a secret. */
export class NoAnswer extends Error {
  /** The request may have arrived. */
  readonly sent: boolean;
  /** Asking again would not help. */
  readonly lasting: boolean;

  constructor(problem: string, { sent = false, lasting = false } = {}) {
    super(problem);
    this.sent = sent;
    this.lasting = lasting;
  }
}

/** One request, once, on a connection of its own. It has no time limit but `signal`. Rejects with a `NoAnswer`. */
export async function send(outgoing: Outgoing, reach: Reach): Promise<Incoming> {
  const { url, method, body, signal } = outgoing;
  let socket: Socket | undefined;
  try {
    const headers = headersOf(outgoing);
    const passage = await unlessAborted(reach(url), signal);
    if (passage.kind === "refused") throw new NoAnswer(passage.reason, { lasting: true });
    const opened = (socket = await unlessAborted(openConnection(url, passage, signal, outgoing.trust), signal));
    await outgoing.beforeSend?.();
    const proxy = passage.kind === "upstream" && url.protocol === "http:" ? passage.proxy : undefined;
    const reply = await clientOn(opened, url).request({
      method,
      path: (proxy ? url.origin : "") + url.pathname + url.search,
      headers: { ...headers, ...(proxy && upstreamHeaders(proxy)) },
      body,
      signal,
    });
    reply.body.on("error", () => opened.destroy()).once("close", () => opened.destroy());
    const pairs = Object.entries(reply.headers).map(([name, value]) => [name, [value].flat().join(", ")]);
    return decompressed({ url, status: reply.statusCode, headers: Object.fromEntries(pairs), body: reply.body });
  } catch (error) {
    socket?.destroy();
    throw error instanceof NoAnswer ? error : new NoAnswer(problemOf(error), { sent: socket !== undefined });
  }
}

export function problemOf(error: unknown): string {
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error;
  return messageOf(cause).replace(/\s+/g, " ").trim();
}

function headersOf({ headers }: Outgoing): Record<string, string> {
  const given = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value] as const);
  for (const [name, value] of given) {
    try {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    } catch {
      throw new NoAnswer("a header holds a line break or another character that HTTP forbids", { lasting: true });
    }
  }
  const kept = given.filter(([name]) => !OWN_HEADERS.test(name));
  return { "user-agent": "Belay", accept: "*/*", ...Object.fromEntries(kept) };
}

/** A client that can never connect again, and so never resends. */
function clientOn(socket: Socket, url: URL): Client {
  const unused = [socket];
  return new Client(url.origin, {
    pipelining: 0,
    headersTimeout: 0,
    bodyTimeout: 0,
    connect: (_options, connected) =>
      queueMicrotask(() => {
        if (unused.pop()?.destroyed === false) connected(null, socket);
        else connected(new Error("the connection was closed"), null);
      }),
  });
}

function decompressed(incoming: Incoming): Incoming {
  const { "content-encoding": encoding = "", "content-length": _length, ...headers } = incoming.headers;
  const decoder = DECODERS.get(encoding.trim().toLowerCase());
  return decoder ? { ...incoming, headers, body: pipeline(incoming.body, decoder(), () => {}) } : incoming;
}

/** Neither a look-up nor a connection attempt can be called off. */
function unlessAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const listening = addAbortListener(signal, () => reject(signal.reason));
    work.then(resolve, reject).finally(() => listening[Symbol.dispose]());
  });
}
