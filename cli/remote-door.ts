import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { serveRemoteAgent } from "@/server/api/http/mcp-route";
import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";

/** Beside the dashboard's. While it is free, an agent finds a resumed run at the same address. */
const PORT = 4401;
const FAREWELL_MS = 2000;

/** The MCP endpoint of a command that works alone, on this machine's loopback. */
export async function openRemoteDoor(
  settings: Settings,
  journal: Journal,
): Promise<{ origin: string; close(): Promise<void> }> {
  const answering = new Set<Promise<unknown>>();
  const server = createServer((request, response) => {
    const answer = serveRemoteAgent({ settings, journal }, request, response).catch(() => response.destroy());
    answering.add(answer);
    void answer.then(() => answering.delete(answer));
  });
  await once(server.listen(PORT, "127.0.0.1"), "listening").catch(() =>
    once(server.listen(0, "127.0.0.1"), "listening"),
  );
  return {
    origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    async close() {
      server.close();
      // The agent should still hear the verdict.
      const timer = setTimeout(() => server.closeAllConnections(), FAREWELL_MS);
      await Promise.all(answering);
      clearTimeout(timer);
      server.closeAllConnections();
    },
  };
}
