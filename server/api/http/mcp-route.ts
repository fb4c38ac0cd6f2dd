import type { IncomingMessage, ServerResponse } from "node:http";
import type { Counter } from "@/server/agents/outside/mcp";
import { runIdOfToken } from "@/server/auth/run-tokens";
import type { Journal } from "@/server/journal/journal";
import type { Settings } from "@/server/machine/settings";
import { refusalFor } from "../faults";
import { bearerTokenOf, sendJson } from "./respond";

/** A remote agent's door. Its token names the one run that it may work on. */
export async function serveRemoteAgent(
  { settings, journal }: { settings: Settings; journal: Journal },
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> {
  const token = bearerTokenOf(request);
  const runId = token === undefined ? undefined : await runIdOfToken(journal.database, token);
  if (runId === undefined) {
    const message = 'Send "Authorization: Bearer TOKEN" with the newest token from "belay connect RUN".';
    return sendJson(response.setHeader("www-authenticate", "Bearer"), 401, { message });
  }
  const [{ serveMcp }, { remoteCounter }] = await Promise.all([
    import("@/server/agents/outside/mcp"),
    import("@/server/agents/remote/counter"),
  ]);
  const counter = remoteCounter(settings, journal, runId);
  // The MCP server sends the agent the message of whatever is thrown.
  const refuse = (error: unknown): never => {
    throw new Error(refusalFor(error, { runId }).message);
  };
  const guarded: Counter = {
    ...counter,
    tools: (signal) => counter.tools(signal).catch(refuse),
    call: (name, args, signal) => counter.call(name, args, signal).catch(refuse),
  };
  return serveMcp(guarded, request, response);
}
