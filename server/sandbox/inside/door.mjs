import { once } from "node:events";
import { createServer } from "node:net";
import { joinStreams } from "./streams.mjs";

/**
 * Opens a free port of the loopback, whose connections lead to Belay itself.
 * @param {(port: number) => import("node:stream").Duplex} accept
 * @returns {Promise<number>}
 */
export async function openDoor(accept) {
  const server = createServer({ allowHalfOpen: true, noDelay: true });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  server.on("connection", (socket) => joinStreams(socket, accept(port)));
  return port;
}
