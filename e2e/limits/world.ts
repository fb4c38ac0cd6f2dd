import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { BelayError } from "@/server/base/errors";
import { finish } from "../support/scripts";
import { newSite, until } from "../support/site";
import { startService } from "./service";

const failure = (status, message) => (status < 500 ? new BelayError("bad_input", message) : new Error(message));

/** A real `belay up`, called as its operator. */
async function startServer(site) {
  const { url } = await site.up();
  const { token } = JSON.parse(readFileSync(join(site.home, "server.json"), "utf8"));
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  const send = (path, init) => fetch(url + path, { headers, ...init });

  async function answerOf(sent) {
    const response = await sent;
    const { result, error } = await response.json();
    if (response.ok) return result.data;
    throw failure(response.status, error.message);
  }
  const post = (name, input) => answerOf(send(`/api/trpc/${name}`, { method: "POST", body: JSON.stringify(input) }));
  const get = (name, input = {}) =>
    answerOf(send(`/api/trpc/${name}?input=${encodeURIComponent(JSON.stringify(input))}`));
  return { url, headers, send, post, get };
}

/** The same API and worker in this process, where a probe can move the clock, read the database and script a provider. */
async function startEngine(site, service) {
  const [{ connectAlone }, { readSettings }, { selectSandbox }, { startWorker }] = await Promise.all([
    import("@/cli/alone"),
    import("@/server/machine/settings"),
    import("@/server/sandbox/select"),
    import("@/workers/worker"),
  ]);
  const script = [];
  const { requests } = await site.model(() => script.shift() ?? { status: 400, body: "The script has ended." });
  const env = { ...site.env, OPENAI_BASE_URL: `${service}/slow/1500` };
  const { api, settings, journal } = await connectAlone(readSettings(env));
  const worker = await startWorker({ settings, journal, sandbox: await selectSandbox(settings) }, 8);
  const caller = (type) => (name, input) => {
    const [group, procedure] = name.split(".");
    return api[group][procedure][type](input).catch(({ data, message }) =>
      Promise.reject(failure(data?.httpStatus, message)),
    );
  };
  return {
    post: caller("mutate"),
    get: caller("query"),
    settings,
    journal,
    pool: journal.database.pool,
    /** The id of a model that gives these turns. `lastRequest` is the text that it was last sent. */
    provider: (turns) => (script.splice(0, Infinity, ...turns), "compatible/scripted"),
    lastRequest: () => JSON.stringify(requests.at(-1).body),
    stop: () => worker.stop().finally(() => journal.close()),
  };
}

/** A Belay for the probes of one kind, and a service on the loopback for its runs to call. */
export async function openWorld(kind) {
  const server = await startService();
  const host = `127.0.0.1:${server.address().port}`;
  const service = `http://${host}`;
  const site = newSite({ BELAY_ALLOW_HOSTS: host, BELAY_SEARCH_URL: `${service}/hits/{query}` });
  const stops = [];
  async function close() {
    for (const stop of stops) await stop?.();
    await site.remove().finally(() => server.close().closeAllConnections());
  }
  process.once("SIGTERM", () => close().finally(() => process.exit(1)));
  await site.withReadyDatabase();
  const belay = await (kind === "served" ? startServer(site) : startEngine(site, service));
  stops.push(belay.stop);
  const { post, get } = belay;

  let made = 0;
  function model(turns) {
    const file = join(site.folder, `turns-${++made}.json`);
    writeFileSync(file, JSON.stringify(turns));
    return `replay/${file}`;
  }

  async function run(turns, { files, workspace, approves, ...fields } = {}, more = {}) {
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
      const [asked] = now.pendingApprovals;
      if (asked && approves) return void (await post("approvals.decide", { id: asked.id, decision: "approve" }));
      return (asked || now.unknownEffects || now.status === "finished") && now;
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

  return { ...belay, host, service, site, model, run, check, shared, close };
}
