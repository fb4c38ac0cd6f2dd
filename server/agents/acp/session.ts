import { setTimeout as sleep } from "node:timers/promises";
import {
  PROTOCOL_VERSION,
  RequestError,
  type ClientContext,
  type McpServer,
  type NewSessionRequest,
} from "@agentclientprotocol/sdk";
import type { Door } from "../outside/door";
import { protocolFault } from "./link";
import type { Listener } from "./listener";
import type { Start } from "./presets/preset";
import { MCP_SERVER } from "./translate";

/** An agent may go on replaying a session after it has said that it is loaded. */
const REPLAY_QUIET_MS = 300;

interface Opening {
  agent: ClientContext;
  listener: Listener;
  start: Start;
  door: Door;
  workspace: string;
  /** The session of an earlier process of this attempt. */
  earlier: string | undefined;
}

export interface Session {
  id: string;
  isResumed: boolean;
}

/** Goes on with the earlier session where the agent can and still has it, and starts a new one otherwise. */
export async function openSession({ agent, listener, start, door, workspace, earlier }: Opening): Promise<Session> {
  // No fs and no terminal: the agent is inside the sandbox, and has the files and a shell at hand.
  const { protocolVersion, agentCapabilities: can } = await agent.request("initialize", {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
    clientInfo: { name: "belay", version: "1" },
  });
  if (protocolVersion !== PROTOCOL_VERSION) {
    throw protocolFault(`it speaks version ${Number(protocolVersion)}, and Belay speaks version ${PROTOCOL_VERSION}.`);
  }
  const headers = [{ name: "Authorization", value: `Bearer ${door.token}` }];
  const belay: McpServer = { type: "http", name: MCP_SERVER, url: `${door.url}/mcp`, headers };
  const place: NewSessionRequest = {
    cwd: workspace,
    mcpServers: can?.mcpCapabilities?.http ? [belay] : [],
    _meta: start.sessionMeta,
  };

  const resume = async (sessionId: string): Promise<string | undefined> => {
    if (can?.sessionCapabilities?.resume) await agent.request("session/resume", { ...place, sessionId });
    else if (!can?.loadSession) return undefined;
    else {
      await agent.request("session/load", { ...place, sessionId });
      do await sleep(REPLAY_QUIET_MS);
      while (Date.now() - listener.lastReplayAt < REPLAY_QUIET_MS);
    }
    return sessionId;
  };
  const resumed = earlier === undefined ? undefined : await resume(earlier).catch(unlessRefused);
  const id = resumed ?? (await agent.request("session/new", place)).sessionId;
  if (typeof id !== "string") throw protocolFault("its new session has no id.");
  if (start.mode) await agent.request("session/set_mode", { sessionId: id, modeId: start.mode });
  return { id, isResumed: resumed !== undefined };
}

function unlessRefused(error: unknown): undefined {
  if (!(error instanceof RequestError)) throw error;
  return undefined;
}
