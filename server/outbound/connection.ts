import { once } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import { type ConnectionOptions, connect as connectSecurely } from "node:tls";
import { withoutBrackets } from "./host-rules";
import { connectAlong, tunnelThrough } from "./route";
import type { OpenPassage } from "./way";

export type Trust = Pick<ConnectionOptions, "secureContext" | "rejectUnauthorized">;

/** A new connection with its TLS handshake done, so that a failure here has sent nothing. `signal` ends it. */
export async function openConnection(
  url: URL,
  passage: OpenPassage,
  signal: AbortSignal,
  trust: Trust = {},
): Promise<Socket> {
  const socket = passage.kind === "socket" ? connect(passage.path) : await connectAlong(passage, passage.target);
  const end = (): void => void socket.destroy();
  signal.addEventListener("abort", end, { once: true });
  socket.on("error", end).once("close", () => signal.removeEventListener("abort", end));
  try {
    signal.throwIfAborted();
    if (passage.kind === "socket") await once(socket, "connect", { signal });
    if (url.protocol !== "https:") return socket;
    if (passage.kind === "upstream") await tunnelThrough(socket, passage.proxy, passage.target);
    const host = withoutBrackets(passage.target.host);
    const secured = connectSecurely({ socket, host, servername: isIP(host) ? "" : host, ...trust });
    await once(secured.on("error", end), "secureConnect", { signal });
    return secured;
  } catch (error) {
    end();
    throw error;
  }
}
