// Joins the sandbox's loopback to Belay's proxy, which makes every decision.
import { once } from "node:events";
import { request } from "node:http";
import { connect, createServer } from "node:net";
import { joinStreams } from "./streams.mjs";

/** @typedef {import("node:net").Socket} Socket */

/**
 * @param {string} socketPath
 * @returns {Promise<number>} the proxy's port
 */
export async function bridgeProxy(socketPath) {
  const server = createServer({ allowHalfOpen: true }, (client) =>
    join(client, connect({ path: socketPath, allowHalfOpen: true })),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  return /** @type {import("node:net").AddressInfo} */ (server.address()).port;
}

/**
 * Stands in for the proxy's socket where none of the host's can be mounted, as in a virtual machine.
 * @param {string} socketPath
 * @param {() => import("node:stream").Duplex} dial
 * @returns {Promise<void>}
 */
export async function relayProxy(socketPath, dial) {
  const server = createServer({ allowHalfOpen: true }, (client) => joinStreams(client, dial()));
  await once(server.listen(socketPath), "listening");
}

/**
 * Programs do not use a proxy for loopback addresses, so an allowed port of the host's loopback is offered directly.
 * @param {string} socketPath
 * @param {{ host: string, port: number }} target
 * @returns {Promise<void>}
 */
export async function forwardPort(socketPath, { host, port }) {
  const server = createServer({ allowHalfOpen: true }, (client) => {
    client.on("error", () => client.destroy());
    request({ socketPath, method: "CONNECT", path: `${host}:${port}` })
      .on("connect", (response, tunnel, head) => {
        if (response.statusCode !== 200) {
          tunnel.destroy();
          client.destroy();
          return;
        }
        client.write(head);
        join(client, tunnel);
      })
      .on("error", () => client.destroy())
      .end();
  });
  const address = host === "localhost" ? "127.0.0.1" : host.replace(/^\[|\]$/g, "");
  // A privileged port, or one that two names share, stays reachable through the proxy's own port.
  await once(server.listen(port, address), "listening").catch(() => {});
}

/**
 * @param {Socket} one
 * @param {Socket} other
 * @returns {void}
 */
function join(one, other) {
  one.on("error", () => other.destroy()).pipe(other);
  other.on("error", () => one.destroy()).pipe(one);
}
