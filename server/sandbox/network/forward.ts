import { once } from "node:events";
import { request as httpRequest, type IncomingMessage, type ServerResponse } from "node:http";
import { pipeline } from "node:stream/promises";
import { openConnection, type Trust } from "@/server/outbound/connection";
import { upstreamHeaders } from "@/server/outbound/route";
import type { OpenPassage } from "@/server/outbound/way";

const HOP_HEADERS = ["connection", "keep-alive", "proxy-authorization", "proxy-connection", "te", "upgrade"];

/** Passes a request on as it is, and its reply back. `signal` ends the connection. */
export async function forward(
  { url, passage, signal, trust }: { url: URL; passage: OpenPassage; signal: AbortSignal; trust: Trust },
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const socket = await openConnection(url, passage, signal, trust);
  const upstream = passage.kind === "upstream" && url.protocol === "http:" ? passage.proxy : undefined;
  const outgoing = httpRequest({
    createConnection: () => socket,
    method: request.method,
    path: `${upstream ? url.origin : ""}${url.pathname}${url.search}`,
    headers: { ...endToEndHeaders(request), host: url.host, ...(upstream && upstreamHeaders(upstream)) },
  });
  request.pipe(outgoing.on("error", () => response.destroy()));
  const [answer] = (await once(outgoing, "response")) as [IncomingMessage];
  response.writeHead(answer.statusCode ?? 502, endToEndHeaders(answer));
  await pipeline(answer, response);
}

function endToEndHeaders({ headers }: IncomingMessage): IncomingMessage["headers"] {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_HEADERS.includes(name)));
}
