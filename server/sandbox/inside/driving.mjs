// How an isolated check's sandbox reaches the program's. Belay carries every byte between the two supervisors, so the
// sandboxes share no folder, socket or address, and only the check's side can begin a connection.
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { fileURLToPath } from "node:url";
import { quote } from "./quote.mjs";
import { joinStreams } from "./streams.mjs";

/** @typedef {import("node:stream").Duplex} Duplex */

/** Stands for `belay-program` where a port is expected. */
export const COMMAND_PORT = 0;

/**
 * On the check's side: opens the ports, and puts `belay-program` in the folder.
 * @param {import("./frames.mjs").Listen} request
 * @param {(port: number) => Duplex} accept
 * @returns {Promise<void>}
 */
export async function listen({ ports, folder, node }, accept) {
  const path = `${folder}/.socket`;
  const client = [node, fileURLToPath(new URL("belay-program.mjs", import.meta.url)), path];
  mkdirSync(folder);
  const script = `#!/bin/sh\nunset NODE_OPTIONS\nexec ${client.map(quote).join(" ")} "$@"\n`;
  writeFileSync(`${folder}/belay-program`, script, { mode: 0o555 });

  for (const port of [COMMAND_PORT, ...ports]) {
    const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => joinStreams(socket, accept(port)));
    await once(server.listen(port === COMMAND_PORT ? { path } : { port, host: "127.0.0.1" }), "listening");
  }
}

/**
 * On the program's side: joins the stream to a port of the loopback.
 * @param {Duplex} stream
 * @param {number} port
 * @returns {Promise<void>}
 */
export async function dial(stream, port) {
  for (const host of ["127.0.0.1", "::1"]) {
    const socket = connect({ host, port, allowHalfOpen: true, noDelay: true });
    const [connected] = await Promise.allSettled([once(socket, "connect")]);
    if (connected.status === "fulfilled") return stream.destroyed ? void socket.destroy() : joinStreams(socket, stream);
  }
  stream.destroy();
}
