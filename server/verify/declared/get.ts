import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { connect, isIP, type Socket } from "node:net";
import { connect as connectSecurely } from "node:tls";
import { messageOf } from "@/server/base/errors";
import { withoutBrackets } from "@/server/sandbox/network/host-rules";
import { connectAlong, tunnelThrough, upstreamHeaders } from "@/server/sandbox/network/route";
import type { Reach, Way } from "./reach";

const MAX_REDIRECTS = 5;
const MAX_BODY_BYTES = 1024 * 1024;
const MAX_REQUEST_SECONDS = 30;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface Reply {
  status: number;
  headers: Record<string, string>;
  text: string;
}

export interface NoReply {
  problem: string;
  /** Asking again would not help. */
  lasting: boolean;
}

interface Request {
  reach: Reach;
  /** Sent to the first origin only. */
  headers: Record<string, string>;
  readBody: boolean;
  signal: AbortSignal;
}

/** One GET that connects only where `reach` allows, at every redirect. */
export async function get(address: string, options: Request): Promise<Reply | NoReply> {
  const limit = AbortSignal.timeout(MAX_REQUEST_SECONDS * 1000);
  const signal = AbortSignal.any([options.signal, limit]);
  let url = URL.parse(address);
  let { headers } = options;
  try {
    for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
      if (!url || !/^https?:$/.test(url.protocol)) return { problem: "it leads to no web address", lasting: true };
      const way = await options.reach(url);
      if (way.kind === "refused") return { problem: way.reason, lasting: true };
      const reply = await exchange(url, way, { ...options, headers, signal });
      if ("problem" in reply || !REDIRECTS.includes(reply.status) || !reply.headers.location) return reply;
      const next = URL.parse(reply.headers.location, url.href);
      if (next?.origin !== url.origin) headers = {};
      url = next;
    }
    return { problem: `it redirects over ${MAX_REDIRECTS} times`, lasting: true };
  } catch (error) {
    options.signal.throwIfAborted();
    return {
      problem: limit.aborted ? `it gave no whole reply in ${MAX_REQUEST_SECONDS} s` : messageOf(error),
      lasting: false,
    };
  }
}

async function exchange(url: URL, way: Exclude<Way, { kind: "refused" }>, options: Request): Promise<Reply | NoReply> {
  const socket = way.kind === "socket" ? connect(way.path).on("error", () => {}) : await connectAlong(way, way.target);
  try {
    const isSecure = url.protocol === "https:";
    const proxy = way.kind === "upstream" ? way.proxy : undefined;
    if (proxy && isSecure) await tunnelThrough(socket, proxy, way.target);
    const host = withoutBrackets(url.hostname);
    const stream: Socket = isSecure ? connectSecurely({ socket, host, servername: isIP(host) ? "" : host }) : socket;
    const viaProxy = proxy && !isSecure;
    const sent = request({
      createConnection: () => stream,
      path: (viaProxy ? url.origin : "") + url.pathname + url.search,
      headers: {
        "user-agent": "Belay",
        accept: "*/*",
        ...options.headers,
        ...(viaProxy ? upstreamHeaders(proxy) : {}),
        host: url.host,
      },
      signal: options.signal,
    });
    // After the head, an error also ends the body's stream, and is reported there.
    sent.on("error", () => {}).end();
    const [response] = (await once(sent, "response", { signal: options.signal })) as [IncomingMessage];
    response.on("error", () => {});
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of options.readBody ? (response as AsyncIterable<Buffer>) : []) {
      if ((size += chunk.length) > MAX_BODY_BYTES) return { problem: "its body is over 1 MiB", lasting: true };
      chunks.push(chunk);
    }
    const headers = Object.entries(response.headersDistinct).map(([name, values]) => [name, values?.join(", ") ?? ""]);
    return {
      status: response.statusCode ?? 0,
      headers: Object.fromEntries(headers),
      text: new TextDecoder().decode(Buffer.concat(chunks)),
    };
  } finally {
    socket.destroy();
  }
}
