import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** A billing service on loopback, and the fields of a contract whose calls to it wait for a person. */
export async function startBilling() {
  const received = [];
  const server = createServer(async (request, response) => {
    const body = JSON.parse((await text(request)) || "{}");
    received.push({ path: request.url, body });
    const reply = request.url === "/preview" ? { preview: `Would bill ${body.amount}` } : { id: received.length };
    response.setHeader("content-type", "application/json").end(JSON.stringify(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const at = (path) => `http://127.0.0.1:${server.address().port}${path}`;
  const tool = (name, risk, path, more = {}) => ({
    name,
    risk,
    input: { type: "object" },
    http: { method: "POST", url: at(path) },
    ...more,
  });
  const tools = [
    tool("send_invoice", "external", "/invoices", {
      description: "Send one invoice.",
      input: {
        type: "object",
        properties: { to: { type: "string" }, amount: { type: "number" } },
        required: ["to", "amount"],
      },
      dry_run: { url: at("/preview") },
      undo: { tool: "void_invoice", args: { id: "${result.id}" } },
    }),
    tool("void_invoice", "external", "/void"),
    tool("close_account", "irreversible", "/close"),
    tool("read_notes", "read", "/notes", { http: { method: "GET", url: at("/notes") } }),
  ];
  return {
    contract: { tools, approval_required: [{ tool: "close_account" }] },
    bodiesAt: (path) => received.filter((each) => each.path === path).map(({ body }) => body),
    close() {
      server.close().closeAllConnections();
    },
  };
}
