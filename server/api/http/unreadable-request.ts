import { maxHeaderSize, STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { TRPC_ERROR_CODES_BY_KEY } from "@trpc/server/rpc";
import { codeOf } from "@/server/base/errors";

const REFUSALS: Record<string, [number, string]> = {
  HPE_HEADER_OVERFLOW: [431, `The URL and the headers are larger than ${maxHeaderSize} bytes. Shorten the query.`],
  ERR_HTTP_REQUEST_TIMEOUT: [408, "The request took too long to arrive. Send it again."],
};

/** Node would refuse a request that it cannot parse with no word on why. */
export function refuseUnreadable(error: Error, socket: Duplex): void {
  // An answer that has begun on this connection must not get another in its middle.
  const isAnswering = (socket as { _httpMessage?: { headersSent: boolean } })._httpMessage?.headersSent;
  if (!socket.writable || isAnswering) return void socket.destroy();
  const [httpStatus, message] = REFUSALS[codeOf(error) ?? ""] ?? [400, "The request is not valid HTTP."];
  const shape = { message, code: TRPC_ERROR_CODES_BY_KEY.BAD_REQUEST, data: { code: "BAD_REQUEST", httpStatus } };
  const body = JSON.stringify({ message, error: shape });
  const head = [
    `HTTP/1.1 ${httpStatus} ${STATUS_CODES[httpStatus]}`,
    "content-type: application/json",
    `content-length: ${Buffer.byteLength(body)}`,
    "connection: close",
  ];
  socket.end(`${head.join("\r\n")}\r\n\r\n${body}`, () => socket.destroy());
}
