import { Readable } from "node:stream";
import { asAgent } from "../../probes";
import { inside, nested, padded, page, refused, row, slow } from "../../row";

const proxied = (body) =>
  slow(async (n) => {
    const { readRequestBody } = await import("@/server/agents/proxy/request-body");
    const request = Object.assign(Readable.from([Buffer.from(body(n))]), { headers: {} });
    return readRequestBody(request).catch(({ message }) => ({ ok: false, message }));
  });

export const PROXY_ROWS = page("proxy", "Model proxy", [
  row(
    "A request to the proxy, also once unpacked from gzip, deflate or br",
    "agents/proxy/request-body#MAX_REQUEST_BYTES",
    "bytes",
    "413",
    proxied((n) => padded('{"a":"', n, '"}')),
  ),
  refused(
    "Its nesting",
    "agents/proxy/request-body#MAX_REQUEST_DEPTH",
    "levels",
    proxied((n) => JSON.stringify(nested(n))),
  ),
  row(
    "Open requests of one process",
    "agents/proxy/routes#MAX_OPEN_REQUESTS",
    "",
    "429",
    asAgent(async (n) => {
      const headers = { authorization: `Bearer ${process.env.OPENAI_API_KEY}` };
      const answers = await Promise.all(
        Array.from({ length: n }, () => fetch(`${process.env.OPENAI_BASE_URL}/models`, { headers })),
      );
      return answers.every(({ ok }) => ok);
    }),
  ),
  row(
    "The proxy's different refusals on a receipt",
    "agents/proxy/routes#MAX_RECORDED_REFUSALS",
    "",
    "The rest are left out",
    inside(async (n, { run }) => {
      const script = `const headers = { authorization: "Bearer " + process.env.OPENAI_API_KEY };
          for (let n = 0; n < ${n}; n++) await fetch(process.env.OPENAI_BASE_URL + "/absent" + n, { method: "POST", headers });`;
      const { events } = await run([], { files: { "agent.mjs": script }, agent: { command: "node agent.mjs" } });
      return events.filter(({ type }) => type === "proxy.refused").length === n;
    }),
  ),
]);
