import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { createMcpHandler, Server } from "@modelcontextprotocol/server";

/** An MCP server on loopback that lists `tools` as they stand, and notes each request's headers. */
export async function startCrm(tools) {
  const handler = createMcpHandler(() => {
    const mcp = new Server({ name: "crm", version: "1" }, { capabilities: { tools: {} } });
    mcp.setRequestHandler("tools/list", () => ({
      tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: "object" }, ...tools[name] })),
    }));
    return mcp;
  });
  const received = [];
  const server = createServer(async (request, response) => {
    const { method, headers } = request;
    received.push(headers);
    const reply = await handler.fetch(new Request(url, { method, headers, body: (await text(request)) || undefined }));
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const host = `127.0.0.1:${server.address().port}`;
  const url = `http://${host}/mcp`;
  return { host, url, received, close: () => server.close().closeAllConnections() };
}
