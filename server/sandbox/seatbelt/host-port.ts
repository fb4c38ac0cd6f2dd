import { once } from "node:events";
import { createServer, type AddressInfo, type Socket } from "node:net";

/** A port of the host's loopback. Belay holds it for a session's whole life, so the profile can lead to no other program. */
export interface HostPort {
  port: number;
  /** Until this is called, connections are dropped. */
  serve(accept: (socket: Socket) => void): void;
  close(): void;
}

export async function openHostPort(): Promise<HostPort> {
  const sockets = new Set<Socket>();
  let accept = (socket: Socket): void => void socket.destroy();
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
    sockets.add(socket);
    accept(socket.on("error", () => socket.destroy()).on("close", () => sockets.delete(socket)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    serve: (handler) => void (accept = handler),
    close() {
      server.close();
      sockets.forEach((socket) => socket.destroy());
    },
  };
}
