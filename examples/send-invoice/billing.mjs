// A billing service in small. It takes an invoice at once, and sends it a moment later.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const invoices = new Map();

async function answer(request) {
  const { pathname, searchParams } = new URL(request.url, "http://localhost");
  if (request.method === "GET") {
    const invoice = invoices.get(pathname.replace("/invoices/", ""));
    return invoice ? [200, invoice] : [404, { error: "No such invoice." }];
  }
  const { customer, amount } = await json(request);
  if (searchParams.has("preview")) return [200, { customer, amount, total: Math.round(amount * 120) / 100 }];
  const id = request.headers["idempotency-key"];
  if (!invoices.has(id)) {
    const invoice = { id, customer, amount, status: "queued" };
    invoices.set(id, invoice);
    setTimeout(() => (invoice.status = "sent"), 200);
  }
  return [202, invoices.get(id)];
}

const server = createServer(async (request, response) => {
  const [status, body] = await answer(request).catch(() => [400, { error: "Send JSON." }]);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
});
server.listen(process.env.PORT ?? 4500, "127.0.0.1", () => console.log(`127.0.0.1:${server.address().port}`));
