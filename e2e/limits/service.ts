import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

/** An MCP server's answer. It lists `tools` tools on the last of `pages` pages, in at least `size` characters. */
export function mcpAnswer({ id, method, params }, { tools = 1, pages = 1, size = 0 } = {}) {
  const info = { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "a", version: "1" } };
  if (method === "initialize") return { jsonrpc: "2.0", id, result: info };
  if (method !== "tools/list") return { jsonrpc: "2.0", id, error: { code: -32_601, message: "No such method." } };
  const at = Number(params?.cursor ?? 1);
  if (at < pages) return { jsonrpc: "2.0", id, result: { tools: [], nextCursor: `${at + 1}` } };
  const list = Array.from({ length: tools }, (_, n) => ({ name: `t${n}`, description: "", inputSchema: {} }));
  list.at(-1).description = "x".repeat(Math.max(0, size - JSON.stringify(list).length));
  return { jsonrpc: "2.0", id, result: { tools: list } };
}

/** What runs and probes call, at `/KIND/N` on the loopback. */
export async function startService() {
  const tries = new Map();
  const mcp =
    (field) =>
    ({ n, body, response }) => {
      const message = JSON.parse(body || "{}");
      response.setHeader("content-type", "application/json");
      if (message.id !== undefined) return JSON.stringify(mcpAnswer(message, { tools: 2, [field]: n }));
      response.statusCode = body ? 202 : 405;
      return "";
    };
  const KINDS = {
    bytes: ({ n }) => "x".repeat(n),
    json: ({ n }) => JSON.stringify("x".repeat(n - 2)),
    deep: ({ n, response }) => response.setHeader("content-type", "text/html") && `${"<div>".repeat(n - 1)}innermost`,
    hops: ({ n, response }) => void (n > 0 && response.writeHead(302, { location: `/hops/${n - 1}` })),
    slow: ({ n }) => sleep(n, "{}"),
    until: ({ n }) => sleep(Math.max(0, n - Date.now()), "{}"),
    pages: ({ n, url, response }) => {
      if (url.searchParams.get("page") < n) response.setHeader("x-next-page", "more");
      return "[1]";
    },
    /** Each address fails until its Nth request. */
    fails: ({ n, url, response }) => {
      tries.set(url.href, (tries.get(url.href) ?? 0) + 1);
      response.statusCode = tries.get(url.href) < n ? 500 : 200;
      return "{}";
    },
    /** Answers once N requests are open together, and fails those that have waited too long for that. */
    crowd: async ({ n, response }) => {
      tries.set(n, (tries.get(n) ?? 0) + 1);
      for (const end = Date.now() + 4000; tries.get(n) < n && Date.now() < end;) await sleep(50);
      response.statusCode = tries.get(n) < n ? 500 : 200;
      return "{}";
    },
    /** A GitHub with N issues. */
    issues: ({ n, url, response }) => {
      if (url.pathname.endsWith("/user")) return '{"login":"a"}';
      const [page, size] = ["page", "per_page"].map((name) => Number(url.searchParams.get(name)));
      if (page * size < n) response.setHeader("x-next-page", "more");
      const issue = (_, at) => ({ number: n - at, title: "a", body: `<${n - at}>`, html_url: "https://a.example/1" });
      return JSON.stringify(Array.from({ length: n }, issue).slice((page - 1) * size, page * size));
    },
    hits: ({ n }) =>
      JSON.stringify({
        results: Array.from({ length: n }, (_, at) => ({ title: "a", url: `https://a.example/${at + 1}` })),
      }),
    "mcp-tools": mcp("tools"),
    "mcp-pages": mcp("pages"),
    "mcp-size": mcp("size"),
  };
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, "http://service");
    const [, kind, count] = url.pathname.split("/");
    const body = await text(request).catch(() => "");
    response.setHeader("content-type", "text/plain");
    response.end(await KINDS[kind]({ n: Number(count), url, body, response }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}
