import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { BelayError, codeOf, messageOf } from "@/server/base/errors";
import { sendJson } from "./respond";
import { refuseUnreadable } from "./unreadable-request";

const REQUEST_TIMEOUT_MS = 5 * 60_000;

export interface Listener {
  server: Server;
  /** Where this machine reaches it. */
  url: string;
  close(): Promise<void>;
}

export function answerStarting(_request: IncomingMessage, response: ServerResponse): void {
  sendJson(response, 503, { status: "starting" });
}

/** Takes the port before anything slow begins, so that a port in use is reported at once. */
export async function listen(host: string, port: number): Promise<Listener> {
  const server = createServer({ requestTimeout: REQUEST_TIMEOUT_MS }, answerStarting);
  server.on("clientError", refuseUnreadable);
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const message =
      codeOf(error) === "EADDRINUSE"
        ? `Port ${port} is in use. Stop what listens on it, or choose another with --port.`
        : `Cannot listen on ${host}:${port} (${codeOf(error) ?? messageOf(error)}). Choose another --host or --port.`;
    throw new BelayError("setup", message);
  }
  const bound = server.address() as AddressInfo;
  const address = ["0.0.0.0", "::"].includes(bound.address) ? "127.0.0.1" : bound.address;
  return {
    server,
    url: `http://${address.includes(":") ? `[${address}]` : address}:${bound.port}`,
    async close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
