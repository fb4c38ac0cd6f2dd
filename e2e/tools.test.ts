import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { createTRPCClient, localLink } from "@trpc/client";
import { expect, it, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { appRouter } from "@/server/api/router";
import { FULL } from "@/server/machine/testing/full";
import { serve } from "@/server/outbound/testing/serve";
import { useEngine } from "./support/scenarios";
import { call, finish, together } from "./support/scripts";
import { ROOT, until } from "./support/site";

const TOKEN = "tok_4f9a1c77e2b04d6f";
const belay = useEngine({ BELAY_SECRET_CRM: TOKEN });
const save = (...tools) => belay.api.tools.save.mutate({ text: stringify(tools) });
const at = (name, url, more = {}) => ({ name, http: { url }, ...more });

function* endless() {
  for (;;) yield "a".repeat(2 ** 16);
}

it("answers each bad call and each bad reply with a short error, and goes on", async () => {
  const service = await serve(({ url, headers }, response) => {
    if (url === "/huge") Readable.from(endless()).pipe(response);
    else if (url === "/dies") response.destroy();
    else if (url === "/missing") response.writeHead(404).end("No such record.");
    else response.end(url === "/binary" ? "a\0b" : `You sent ${headers.authorization}`);
  });
  belay.settings.allowHosts.push(service.host);
  const lookUp = {
    name: "look_up",
    risk: "read",
    input: { properties: { id: { type: "string" } }, required: ["id"] },
    http: { method: "GET", url: `${service.url}/\${args.id}`, headers: { Authorization: "${secrets.CRM}" } },
  };
  const ids = [7, "..", "huge", "dies", "missing", "binary", "echo"];
  const script = [
    { calls: [{ tool: "look_up", rawArgs: '{"id": "a' }] },
    together(call("lookup", {}), ...ids.map((id) => call("look_up", { id }))),
    finish,
  ];
  const run = await belay.run(script, { tools: [lookUp], acceptance: [{ file: "src/add.js" }] });
  const results = await run.results();
  const told = results.map(({ status, output, notes = [] }) => [status, output, ...notes].join(" "));
  expect(told.slice(0, -1)).toEqual(
    [
      /^refused .*not valid JSON/,
      /^refused There is no tool "lookup"/,
      /^refused .*id: must be string/,
      /^error The call was not sent/,
      /^ok .*over 1 MiB/,
      /^error .*got no answer/,
      /^error No such record. The service answered 404/,
      /^ok .*not text/,
      /^ok You sent /,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(Math.max(...told.map(({ length }) => length))).toBeLessThan(300);
  expect(results.at(-2).untrusted).toBe("look_up");
  expect(service.seen.map(({ headers }) => headers.authorization)).toEqual(Array(5).fill(TOKEN));
  expect(JSON.stringify([await run.events(), run.requests()])).not.toContain(TOKEN);
  expect(run.verdict).toBe("verified");
});

it("offers only the registered tools that a contract names, as they were when the run began", async () => {
  const service = await serve((_, response) => response.end("{}"));
  belay.settings.allowHosts.push(service.host);
  await save(at("notify", `${service.url}/first`), at("unnamed", service.url));
  const script = [together(call("unnamed", {}), call("notify", { to: "a" })), finish];
  const run = await belay.run(script, { tools: ["notify"], acceptance: [] });
  expect(await save(at("notify", `${service.url}/second`))).toEqual({ saved: [{ name: "notify", replaced: true }] });

  await belay.api.approvals.decide.mutate({ id: run.pendingApprovals[0].id, decision: "approve" });
  expect((await run.settled()).receipt.effects).toMatchObject([{ tool: "notify", state: "verified" }]);
  expect((await run.results())[0].output).toContain('no tool "unnamed"');
  expect(service.seen).toMatchObject([{ url: "/first", body: '{"to":"a"}' }]);
});

it("refuses to start a contract that misnames a registered tool, or would get round one", async () => {
  const pay = at("pay", "https://billing.example/pay", { risk: "irreversible", undo: { tool: "refund" } });
  await save(pay, at("refund", "https://billing.example/refund"), { name: "db", mcp: { command: "serve --db x" } });
  const refusals = [
    ["refnd", /Did you mean "refund"/],
    ["db__query", /Name its server, "db"/],
    ["read_file", /built_in_tools/],
    ["pay", /The undo of pay: "refund"/],
    [at("Pay", "https://other.example"), /The project has a tool "pay"/],
    [at("mine", "http://BILLING.example./pay", { risk: "read" }), /reaches billing.example/],
    [at("mine", "https://other.example", { dry_run: { url: "https://billing.example/pay" } }), /reaches billing/],
    [{ name: "mine", mcp: { command: "serve  --db 'x'" } }, /reaches the command/],
    [{ name: "mine", mcp: { command: "own", network: ["*.example"] } }, /network of mine opens billing.example:443/],
    [at("mine", (await serve(() => {})).url), /BELAY_ALLOW_HOSTS/],
  ];
  for (const [tool, message] of refusals) {
    const contract = stringify({ objective: "x", agent: { model: "anthropic/any" }, tools: [tool] });
    await expect(belay.api.runs.start.mutate({ contract })).rejects.toThrow(message);
  }
  await expect(belay.api.tools.remove.mutate({ name: "refund" })).rejects.toThrow("refund undoes pay");
});

it("keeps commands and fetch_url from a registered tool's service, unless only a secret opens it", async () => {
  const service = await serve((_request, response) => response.end("{}"));
  belay.settings.allowHosts.push(service.host);
  const headers = { Authorization: "${secrets.CRM}" };
  await save(
    ...Object.entries({ near: service.url, far: "https://far.example" }).map(([name, url]) => ({
      name,
      http: { url, headers },
    })),
  );
  const listing = (host) => ({ acceptance: [], workspace: { network: [host] } });
  for (const host of [service.host, "localhost"]) {
    await expect(belay.start([], listing(host))).rejects.toThrow(/^workspace.network opens .* tool "near"/);
  }
  expect((await belay.run([finish], listing("far.example"))).status).toBe("finished");
  const run = await belay.run([call("fetch_url", { url: service.url }), finish], { acceptance: [] });
  expect((await run.results())[0].output).toContain('tool "near", which this run was not given');
  expect(service.seen).toEqual([]);
});

it("saves a list whole or not at all, and keeps it from other organisations", async () => {
  const { settings, journal } = belay;
  const names = async (api) => (await api.tools.list.query()).items.map(({ name }) => name);
  await expect(save(at("good", "https://a.example"), at("bad", "ftp://a.example"))).rejects.toThrow(/^tools:6:10 /);
  expect(await names(belay.api)).not.toContain("good");

  await save(at("ours", "https://ours.example"));
  await journal.database.pool.query(`INSERT INTO organisations (id, name) VALUES ('org_b', 'B');
    INSERT INTO projects (id, organisation_id, name) VALUES ('prj_b', 'org_b', 'B')`);
  const caller = { organisationId: "org_b", role: "owner", actor: { kind: "token", id: "b", name: "b" } };
  const createContext = async () => ({ settings, journal, caller });
  const stranger = createTRPCClient({ links: [localLink({ router: appRouter, createContext })] });
  expect(await names(stranger)).toEqual([]);
  await expect(stranger.tools.remove.mutate({ name: "ours" })).rejects.toThrow("is registered");
  await belay.api.tools.remove.mutate({ name: "ours" });
  expect(await names(belay.api)).not.toContain("ours");
});

it.runIf(FULL)("adds and lists tools from the command line, and names a faulty line", async () => {
  const { site } = belay;
  const text = 'name: mail\nhttp: { url: "https://mail.example/${secrets.MAIL}" }\n';
  const faulty = site.contract(`${text}risk: low`);
  expect(await site.belay("tools", "add", faulty)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`${faulty}:3:7 tools.risk`),
  });
  expect((await site.belay("tools", "add", site.contract(text))).stdout).toBe("Registered mail.\n");
  expect((await site.belay("tools")).stdout).toMatch(/^mail +http +external +MAIL +POST https:/m);
});

it("runs the example: a dry run, an approval, then a 202 that is confirmed", async () => {
  const directory = join(ROOT, "examples/send-invoice");
  const service = spawn(process.execPath, ["billing.mjs"], { cwd: directory, env: { PORT: "0" } });
  onTestFinished(() => void service.kill());
  const host = String(await once(service.stdout, "data")).trim();
  belay.settings.allowHosts.push(host);
  const contract = readFileSync(join(directory, "contract.yaml"), "utf8").replaceAll("127.0.0.1:4500", host);
  const { runId } = await belay.api.runs.start.mutate({ contract, directory });

  const { id } = await until(async () => (await belay.api.runs.get.query({ runId })).pendingApprovals[0]);
  expect(JSON.stringify(await belay.api.runs.journal.query({ runId }))).toContain('\\"total\\":576');
  await belay.api.approvals.decide.mutate({ id, decision: "approve" });
  const receipt = await until(async () => (await belay.api.runs.get.query({ runId })).receipt);
  expect(receipt).toMatchObject({ verdict: "verified", effects: [{ tool: "send_invoice", state: "verified" }] });
});
