import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { BelayError } from "@/server/base/errors";
import { finish } from "../support/scripts";
import { newSite, until } from "../support/site";

/** `/bytes/N` answers with that much text, `/deep/N` with a page that deep, and `/hops/N` after so many redirects. */
async function startService() {
  const server = createServer((request, response) => {
    const [, kind, count] = request.url.split(/[/?]/);
    const n = Number(count);
    if (kind === "hops" && n > 0) return response.writeHead(302, { location: `/hops/${n - 1}` }).end();
    response.setHeader("content-type", kind === "deep" ? "text/html" : "text/plain");
    response.end(kind === "deep" ? `${"<div>".repeat(n - 1)}innermost` : "x".repeat(n));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

/** A real `belay up`, called as its operator, and a service on the loopback for its runs to call. */
export async function openWorld() {
  const service = await startService();
  const host = `127.0.0.1:${service.address().port}`;
  const site = newSite({ BELAY_ALLOW_HOSTS: host });
  const close = () => site.remove().finally(() => service.close().closeAllConnections());
  process.once("SIGTERM", () => close().finally(() => process.exit(1)));
  await site.withReadyDatabase();
  const { url } = await site.up();
  const { token } = JSON.parse(readFileSync(join(site.home, "server.json"), "utf8"));
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const send = (path, init) => fetch(url + path, { headers, ...init });

  async function answerOf(sent) {
    const response = await sent;
    const { result, error } = await response.json();
    if (response.ok) return result.data;
    throw response.status < 500 ? new BelayError("bad_input", error.message) : new Error(error.message);
  }
  const post = (name, input) => answerOf(send(`/api/trpc/${name}`, { method: "POST", body: JSON.stringify(input) }));
  const get = (name, input = {}) =>
    answerOf(send(`/api/trpc/${name}?input=${encodeURIComponent(JSON.stringify(input))}`));

  let made = 0;
  function model(turns) {
    const file = join(site.folder, `turns-${++made}.json`);
    writeFileSync(file, JSON.stringify(turns));
    return `replay/${file}`;
  }

  async function run(turns, { files, workspace, ...fields } = {}, more = {}) {
    const contract = JSON.stringify({
      objective: "Reach a limit.",
      budget: { attempts: 1, turns: 1000 },
      agent: { model: model([...turns, finish]), context_tokens: 1_000_000 },
      workspace: { source: files && site.repository(files), ...workspace },
      ...fields,
    });
    const { runId } = await post("runs.start", { contract, ...more });
    const view = await until(async () => {
      const now = await get("runs.get", { runId });
      return ["finished", "waiting"].includes(now.status) && now;
    }, "the run to settle");
    const events = [];
    for (let page; page?.length !== 0; events.push(...page))
      page = (await get("runs.journal", { runId, afterSeq: events.length })).events;
    const calls = events.filter(({ type, tool }) => type === "call.finished" && tool !== "finish");
    return { ...view, events, calls, last: calls.at(-1), journal: JSON.stringify(events) };
  }

  /** Whether one acceptance item is verified on these files. */
  async function check(item, files = { a: "a" }) {
    const { verdict, receipt } = await run([], { files, acceptance: [item] });
    return { ok: verdict === "verified", why: receipt.notVerified };
  }

  const kept = new Map();
  /** What the probes of several rows share. */
  const shared = (name, make) => kept.get(name) ?? kept.set(name, make()).get(name);

  return { url, host, service: `http://${host}`, site, headers, send, post, get, model, run, check, shared, close };
}
