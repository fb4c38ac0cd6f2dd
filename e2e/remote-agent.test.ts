import { setTimeout as sleep } from "node:timers/promises";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { openRemoteDoor } from "@/cli/remote-door";
import { withSignals } from "@/server/journal/signals";
import { log } from "@/server/machine/log";
import { FULL } from "@/server/machine/testing/full";
import { startBilling } from "./support/billing";
import { useEngine } from "./support/scenarios";
import { CALCULATOR, calculatorContract, HAS_SOURCE } from "./support/scripts";
import { newSite, until } from "./support/site";

const ADDS = { name: "adds", run: "grep -q 'a + b' src/add.js || { echo it-subtracts; exit 1; }" };
const FIX = { path: "src/add.js", old: "a - b", new: "a + b" };
const belay = useEngine({ BELAY_ALLOW_HOSTS: "127.0.0.1" });
let door;
beforeAll(async () => void (door = await openRemoteDoor(belay.settings, belay.journal)));
afterAll(() => door.close());

async function clientAt(url, token, options = {}) {
  const client = new Client({ name: "an editor", version: "1" }, options);
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
  onTestFinished(() => client.close());
  async function call(name, args = {}) {
    const { content, isError } = await client.callTool({ name, arguments: args });
    return { text: content[0].text, isError };
  }
  return { client, call };
}

async function take(fields = {}, agent = {}, options = {}) {
  const scenario = await belay.start([], { acceptance: [HAS_SOURCE], ...fields, agent: { remote: true, ...agent } });
  const { path, token } = await belay.api.runs.connect.mutate({ runId: scenario.runId });
  return { ...scenario, token, url: door.origin + path, ...(await clientAt(door.origin + path, token, options)) };
}

test("the official client takes a run through a failed attempt and an approved effect to verified", async () => {
  const billing = await startBilling();
  onTestFinished(() => billing.close());
  const tools = [billing.sendInvoice()];
  const modern = { versionNegotiation: { mode: "auto" } };
  const { client, call, runId, settled } = await take({ acceptance: [ADDS], tools, scope: ["src/**"] }, {}, modern);

  const names = (await client.listTools()).tools.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(["read_brief", "edit_file", "send_invoice", "verify", "finish"]));
  expect(names).not.toContain("delegate");
  expect((await call("read_brief")).text).toContain("add adds.");
  expect(await call("write_file", { path: "other.txt", content: "" })).toMatchObject({ isError: true });
  expect(await call("finish")).toEqual({
    isError: true,
    text: expect.stringMatching(/attempt 2 of 3[^]*it-subtracts/),
  });

  expect((await call("send_invoice", { ref: "a" })).text).toMatch(/^No result yet. A person has to answer apr_/);
  expect((await call("send_invoice", { ref: "a" })).text).toMatch(/^The call was not made/);
  const { pendingApprovals } = await settled();
  await belay.api.approvals.decide.mutate({ id: pendingApprovals[0].id, decision: "approve" });
  expect(await call("wait")).toMatchObject({ isError: false, text: expect.stringContaining("inv_1") });
  expect(billing.requestsFor("a")).toHaveLength(1);

  await belay.api.runs.message.mutate({ runId, message: "Mind the sign." });
  const both = await Promise.all([call("edit_file", FIX), call("run_command", { command: "echo hello" })]);
  expect(both.map(({ text }) => text).join()).toMatch(/hello/);
  expect(both.map(({ text }) => text).join()).toMatch(/Mind the sign/);
  expect((await call("finish", { summary: "Done." })).text).toContain("Verdict: verified.");
  expect(await settled()).toMatchObject({
    verdict: "verified",
    receipt: { agent: { kind: "remote" }, attempts: 2, cost: { usd: null }, effects: [{ tool: "send_invoice" }] },
  });
  expect((await call("read_file", { path: "src/add.js" })).text).toMatch(/^The run has finished/);
});

test("a token opens one run, until it is replaced, and a run makes no more calls than it has turns", async () => {
  const { url, token, runId, settled } = await take({ budget: { turns: 2 } });
  expect(await belay.api.runs.connect.mutate({ runId, replace: false })).toMatchObject({ token: null });
  const next = await belay.api.runs.connect.mutate({ runId });
  const post = (bearer) => fetch(url, { method: "POST", headers: { authorization: `Bearer ${bearer}` } });
  expect((await post(token)).status).toBe(401);
  expect((await post((await belay.api.tokens.create.mutate({ name: "api" })).token)).status).toBe(401);

  const { call } = await clientAt(url, next.token);
  const deep = Array.from({ length: 500 }).reduce((inner) => ({ inner }), {});
  expect(await call("read_file", deep)).toMatchObject({ isError: true });
  await Promise.all([1, 2, 3, 4].map((n) => call("write_file", { path: `${n}.txt`, content: "" })));
  expect(await settled()).toMatchObject({ stopReason: "turns", receipt: { turns: 2, changed: [{ change: "added" }] } });
  await expect(belay.api.runs.connect.mutate({ runId })).rejects.toThrow("has finished");
});

test.runIf(FULL)("wait passes over a call that was refused behind a finish", async () => {
  const { call, runId, events } = await take({ acceptance: [ADDS] });
  await call("read_brief");
  await withSignals(belay.journal, runId, async ({ send }) => {
    for (const [id, name] of Object.entries({ call_1: "finish", call_2: "list_directory" })) {
      await send(id, { type: "agent.called", call: { id, name, args: {} } });
      // Signals are taken in the order of their times.
      await sleep(5);
    }
  });
  await until(async () => (await events("verification.started")).length > 0);
  expect((await call("wait")).text).toMatch(/^Verification failed/);
  expect((await call("wait", { call: "call_2" })).text).toMatch(/no such call/);
});

test("a silent agent times out", async () => {
  const { stopReason } = await belay.run([], { agent: { remote: true, idle_timeout: "1s" } });
  expect(stopReason).toBe("agent_silent");
});

test.runIf(FULL)("belay run alone opens the endpoint, and the agent's token still holds after a resume", async () => {
  const site = newSite();
  onTestFinished(() => site.remove());
  const fields = { agent: { remote: true }, acceptance: [HAS_SOURCE], approval_required: [{ path: "src/**" }] };
  const first = site.start(["run", site.contract(calculatorContract(site.repository(CALCULATOR), fields)), "--json"]);
  const [, url, token] = await first.printed(/URL: +(\S+)\n +Token: +(\S+)/);
  expect((await (await clientAt(url, token)).call("edit_file", FIX)).text).toMatch(/^No result yet/);
  const { code, json } = await first.ended;
  expect(code).toBe(3);

  await site.belay("approve", json.pendingApprovals[0].id);
  const second = site.start(["resume", json.runId, "--json"]);
  const { call } = await clientAt((await second.printed(/URL: +(\S+)\n +Its token still holds/))[1], token);
  await until(async () => !(await call("wait")).text.startsWith("No result"));
  expect((await call("finish")).text).toContain("Verdict: verified.");
  expect(await second.ended).toMatchObject({ code: 0, json: { verdict: "verified" } });
});

test("an agent is told only the reference of an unexpected error", async () => {
  const { call } = await take();
  await call("read_brief");
  const { pool } = belay.journal.database;
  const logged = vi.spyOn(log, "error").mockImplementation(() => {});
  await pool.query("ALTER TABLE signals ADD CONSTRAINT inner_detail CHECK (false) NOT VALID");
  onTestFinished(async () => {
    logged.mockRestore();
    await pool.query("ALTER TABLE signals DROP CONSTRAINT inner_detail");
  });
  const { message } = await call("read_file", { path: "src/add.js" }).catch((error) => error);
  const [{ err, reference }] = logged.mock.lastCall;
  expect(err.message).toContain("inner_detail");
  expect(message).toContain(reference);
  expect(message).not.toContain("inner_detail");
});
