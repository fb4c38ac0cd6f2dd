import { type ServerResponse, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import type { Target } from "@/server/outbound/host-rules";
import { problemOf } from "@/server/outbound/send";

/** What the proxy answers in the place of a host. */
export interface Refusal {
  status: number;
  reason: string;
}

export const MALFORMED: Refusal = {
  status: 400,
  reason: "This proxy takes CONNECT host:port, or a whole http:// URL.",
};

export function unreachable({ host, port }: Target, error: unknown): Refusal {
  return { status: 502, reason: `${host}:${port} could not be reached: ${problemOf(error)}.` };
}

export function refuse(response: ServerResponse, { status, reason }: Refusal): void {
  response.writeHead(status, { "content-type": "text/plain" }).end(`${reason}\n`);
}

/** Most programs show only the status line of a refused tunnel, so that holds the reason too. */
export function refuseTunnel(client: Duplex, { status, reason }: Refusal): void {
  const line = `HTTP/1.1 ${status} ${STATUS_CODES[status]}: ${reason}`;
  const body = `${reason}\n`;
  const headers = `Content-Length: ${Buffer.byteLength(body)}\r\nConnection: close`;
  client.end(`${line}\r\n${headers}\r\n\r\n${body}`, () => client.destroy());
}
