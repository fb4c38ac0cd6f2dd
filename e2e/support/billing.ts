import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

const POLLS_UNTIL_SENT = 2;

/**
 * A service that counts what it does. An invoice's `ref` tells tests apart, and its `answer` says how the service
 * replies once it has done the work: a status, or "silence". Only /once/ honours the Idempotency-Key.
 */
export async function startBilling() {
  const requests = [];
  const invoices = [];
  const voided = [];
  const hooks = new Map();

  async function post(path, headers, body) {
    const key = headers["idempotency-key"];
    const request = { path, key, body, callbackUrl: headers["belay-callback-url"] };
    requests.push(request);
    if (path === "/voids") {
      const invoice = invoices.find(({ id }) => id === body.id);
      if (invoice) voided.push(invoice.ref);
      return invoice ? [invoice.voidAnswer ?? 200, {}] : [404, {}];
    }
    if (body.answer === 400) return [400, { error: "No such customer." }];
    const known = path === "/once/invoices" && invoices.find((invoice) => invoice.key === key);
    if (known) return [200, { id: known.id }];
    const id = `inv_${invoices.length + 1}`;
    invoices.push({ ...body, id, key, polls: 0 });
    await hooks.get(body.ref)?.(request);
    return body.answer === "silence" ? undefined : [body.answer ?? 201, { id }];
  }

  function get(path) {
    const wanted = path.split("/").at(-1);
    const invoice = invoices.find(({ id, key }) => id === wanted || key === wanted);
    if (!invoice) return [404, {}];
    const isPending = invoice.answer === 202 && ++invoice.polls <= POLLS_UNTIL_SENT;
    return [200, { id: invoice.id, status: isPending ? "queued" : (invoice.ends ?? "sent") }];
  }

  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const reply = method === "GET" ? get(url) : await post(url, headers, JSON.parse(await text(request)));
    if (reply) response.writeHead(reply[0], { "content-type": "application/json" }).end(JSON.stringify(reply[1]));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const tool = (name, path, fields) => ({ name, description: "Bills.", http: { url: url + path }, ...fields });

  return {
    /** Called with an invoice's request after the work and before the reply. */
    onInvoice: (ref, hook) => hooks.set(ref, hook),
    requestsFor: (ref) => requests.filter(({ body }) => body.ref === ref),
    invoicesFor: (ref) => invoices.filter((invoice) => invoice.ref === ref),
    voided,
    sendInvoice: (fields = {}) => tool("send_invoice", fields.idempotent ? "/once/invoices" : "/invoices", fields),
    voidInvoice: tool("void_invoice", "/voids"),
    sendMail: tool("send_mail", "/mail"),
    confirm: {
      url: `${url}/invoices/\${result.id}`,
      until: "body.status == 'sent'",
      failed: "body.status == 'bounced'",
    },
    reconcile: { url: `${url}/by-key/\${key}` },
    undo: { tool: "void_invoice", args: { id: "${result.id}" } },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** Passes at once, so that only its effects decide a run's verdict. */
export const FILE_IS_THERE = [{ file: "src/add.js" }];
