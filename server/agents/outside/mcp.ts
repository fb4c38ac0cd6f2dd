import type { IncomingMessage, ServerResponse } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, Server, type CallToolResult, type Tool } from "@modelcontextprotocol/server";
import type { BlobStore } from "@/server/base/blobs";
import type { ToolDescription } from "@/server/models/model";
import type { Answer } from "./answer";

const MAX_BODY_BYTES = 4 * 1024 * 1024;
/** Some clients give a silent call up after a minute. */
const PROGRESS_MS = 10_000;

/** What one agent can have of Belay over MCP. */
export interface Counter {
  instructions: string;
  blobs: BlobStore;
  tools(signal: AbortSignal): Promise<ToolDescription[]>;
  call(name: string, args: unknown, signal: AbortSignal): Promise<Answer>;
}

/** Answers one Streamable HTTP request, of any revision. It keeps no session, so any process can answer the next. */
export function serveMcp(counter: Counter, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const limit = { maxRequestBodySize: MAX_BODY_BYTES };
  const handler = createMcpHandler(() => serverFor(counter), { ...limit, responseMode: "sse" });
  return toNodeHandler(handler, limit)(request as Parameters<ReturnType<typeof toNodeHandler>>[0], response);
}

function serverFor(counter: Counter): Server {
  const { instructions, blobs } = counter;
  const server = new Server({ name: "belay", version: "1" }, { capabilities: { tools: {} }, instructions });
  server.setRequestHandler("tools/list", async (_request, { mcpReq }) => ({
    tools: (await counter.tools(mcpReq.signal)).map(({ name, description, input }) => ({
      name,
      description,
      inputSchema: { ...input, type: "object" } as Tool["inputSchema"],
    })),
  }));
  server.setRequestHandler("tools/call", async ({ params }, { mcpReq }) => {
    const progressToken = params["_meta"]?.progressToken;
    let progress = 0;
    const tick = (): void => {
      if (progressToken === undefined) return;
      const notice = { method: "notifications/progress", params: { progressToken, progress: ++progress } } as const;
      // A client that has left is found out by the answer.
      mcpReq.notify(notice).catch(() => {});
    };
    const timer = setInterval(tick, PROGRESS_MS);
    try {
      return await resultOf(await counter.call(params.name, params.arguments ?? {}, mcpReq.signal), blobs);
    } finally {
      clearInterval(timer);
    }
  });
  return server;
}

async function resultOf({ text, isError = false, images = [] }: Answer, blobs: BlobStore): Promise<CallToolResult> {
  const pictures = images.map(async ({ blob, mediaType }) => ({
    type: "image" as const,
    mimeType: mediaType,
    data: Buffer.from(await blobs.get(blob)).toString("base64"),
  }));
  return { isError, content: [{ type: "text", text }, ...(await Promise.all(pictures))] };
}
