import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { serve } from "@/server/outbound/testing/serve";
import { useEngine } from "./support/scenarios";
import { call, finish, shell, together, write } from "./support/scripts";

const belay = useEngine();
const QUICK = { acceptance: [], scope: [] };
const current = async () => (await belay.api.policies.get.query()).version;
const save = async (text) => belay.api.policies.save.mutate({ text, basedOn: await current() });
async function approveAll(run) {
  const { items } = await belay.api.approvals.list.query({ runId: run.runId });
  for (const { id } of items) await belay.api.approvals.decide.mutate({ id, decision: "approve" });
  return run.settled();
}

it("refuses a broken policy with its line, and the second of two edits of one version", async () => {
  await expect(save("rules:\n  - { then: denny }")).rejects.toThrow('policy:2:13 rules.then: "denny" is unknown');
  const edit = () => belay.api.policies.save.mutate({ level: "organisation", text: "rules: []", basedOn: 0 });
  const results = await Promise.allSettled([edit(), edit()]);
  expect(results.map(({ status }) => status).toSorted()).toEqual(["fulfilled", "rejected"]);
  expect((await belay.api.policies.history.query({ level: "organisation" })).items).toMatchObject([{ version: 1 }]);
});

it("holds saved path rules against file tools and commands, and replays a draft over the run", async () => {
  const text = "rules:\n  - { name: no env, path: .env, then: deny }\n  - { path: db/**, then: ask, once: true }";
  const { version } = await save(text);
  const first = together(write(".env", "a"), write("db/1.sql", "a"), shell("echo a > .env"));
  const run = await belay.run([first, finish, shell("rm .env"), finish], QUICK);
  const refused = (await run.results()).filter(({ status }) => status === "refused");
  expect(refused.map(({ tool, decision }) => `${tool} ${decision.rule}`)).toEqual([
    "write_file project: no env",
    "finish project: no env",
  ]);
  expect(JSON.stringify(run.requests()[0])).toContain("deny changes to .env");
  const { receipt } = await approveAll(run);
  expect(receipt.changed).toMatchObject([{ path: "db/1.sql" }]);
  expect(receipt.policy).toContainEqual({ level: "project", version });

  expect((await belay.api.policies.replay.mutate({ text })).totals).toMatchObject({ calls: 6, changed: 0 });
  const { changes } = await belay.api.policies.replay.mutate({ text: "rules: [{ command: rm, then: ask }]" });
  expect(
    changes.map(({ tool, before, after, answer }) => [tool, before.outcome, after.outcome, answer?.decision]),
  ).toEqual([
    ["write_file", "deny", "allow", undefined],
    ["finish", "deny", "allow", undefined],
    ["run_command", "allow", "ask", undefined],
    ["finish", "ask", "allow", "approved"],
  ]);
});

it("suggests a narrow change after five plain approvals, and not again once it is saved", async () => {
  await save("# Ours.\nrules:\n  - { name: echoes, command: echo, then: ask }");
  const echoes = [1, 2, 1, 2, 1].map((word) => shell(`echo ${word}`));
  const held = await belay.run([together(...echoes), finish], QUICK);
  expect((await belay.api.policies.suggestions.query()).items).toEqual([]);
  await approveAll(held);

  const { items } = await belay.api.policies.suggestions.query({ runs: 1 });
  expect(items).toMatchObject([{ rule: "project: echoes", approvals: 5, replay: { totals: { looser: 5 } } }]);
  expect(items[0].draft.text).toContain("# Ours.");
  await belay.api.policies.save.mutate(items[0].draft);
  expect((await belay.api.policies.suggestions.query()).items).toEqual([]);
  const next = await belay.run([together(shell("echo 2"), shell("echo 3")), finish], QUICK);
  expect(next.pendingApprovals).toMatchObject([{ args: { command: "echo 3" } }]);
});

it("tests a draft from the command line, and exits 2 on a broken one", async () => {
  const file = join(
    belay.site.repository({ "good.yaml": "rules: [{ command: echo, then: deny }]", "bad.yaml": "rule: []" }),
    "good.yaml",
  );
  const tested = await belay.site.belay("policy", "test", file, "--runs", "1");
  expect(tested).toMatchObject({ code: 0, stdout: expect.stringContaining("2 would change: 2 stricter") });
  const refused = await belay.site.belay("policy", "save", file.replace("good", "bad"));
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('bad.yaml:1:1 unknown key "rule"') });
});

it("stops a run's payments at the project's total, whatever the contract allows, and replays a lower one", async () => {
  let received = 0;
  const server = createServer((_, response) => response.end(JSON.stringify({ id: ++received }))).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const host = `127.0.0.1:${server.address().port}`;
  belay.settings.allowHosts.push(host);
  const capAt = (most) => `rules: [{ tool: pay, when: "run.total('pay', 'amount') > ${most}", then: deny }]`;
  await save(capAt(100));

  const http = { method: "POST", url: `http://${host}/` };
  const tools = [{ name: "pay", description: "Pays.", risk: "external", input: { type: "object" }, http }];
  const payments = together(...[60, 40, 1].map((amount) => call("pay", { amount })));
  const run = await belay.run([payments, finish], { ...QUICK, tools, policy: [{ tool: "pay", then: "allow" }] });
  expect((await run.results()).map(({ status }) => status)).toEqual(["ok", "ok", "refused", "ok"]);
  expect(received).toBe(2);
  const { changes } = await belay.api.policies.replay.mutate({ text: capAt(60), runs: 1 });
  expect(changes).toMatchObject([{ args: { amount: 40 }, before: { outcome: "allow" }, after: { outcome: "deny" } }]);
});

const service = async (answer = (_, response) => response.end("{}")) => {
  const server = await serve(answer);
  belay.settings.allowHosts.push(server.host);
  return server;
};
const tool = (name, server, more = {}) => ({ name, http: { url: `${server.url}/${name}` }, ...more });
async function edit(run, args) {
  const [{ id }] = (await run.settled()).pendingApprovals;
  await belay.api.approvals.decide.mutate({ id, decision: "approve", args });
  return run.settled();
}

it("holds files that were changed before their rule was saved, and asks about none twice", async () => {
  await save("rules: [{ path: db/**, then: ask }]");
  const run = await belay.run([together(write("keys/a", "a"), write("db/1.sql", "a")), finish], QUICK);
  await save("rules: [{ path: db/**, then: ask, reason: Reworded. }, { path: keys/**, then: ask }]");
  const { pendingApprovals } = await approveAll(run);
  expect(pendingApprovals).toMatchObject([{ kind: "result", reason: expect.stringContaining("approval: keys/a. ") }]);
  expect((await approveAll(run)).status).toBe("finished");
});

it("keeps a reviewer's edit when the call is asked about again, as it is when the edit names a link", async () => {
  await save("rules: [{ path: db/**, then: ask }]");
  const run = await belay.run([together(shell("ln -s db/other link"), write("db/1.sql", "agent's"))], QUICK);
  const again = await edit(run, { path: "link", content: "reviewer's" });
  expect(again.pendingApprovals).toMatchObject([{ args: { path: "db/other", content: "reviewer's" } }]);
  expect((await approveAll(run)).receipt.changed.map(({ path }) => path)).toEqual(["db/other", "link"]);
});

it("sends no dry run of a contract's own making for a call that the project holds", async () => {
  await save("rules: [{ tool: pay, then: ask }]");
  const server = await service();
  const tools = ["pay", "mail"].map((name) => tool(name, server, { dry_run: { headers: { ignored: "yes" } } }));
  const run = await belay.run([together(call("pay", {}), call("mail", {}))], { ...QUICK, tools });
  expect(run.pendingApprovals.map(({ dryRun }) => dryRun.output)).toEqual([expect.stringMatching(/^No dry run/), "{}"]);
  expect(server.seen).toMatchObject([{ url: "/mail" }]);
});

it("warns before a repeat of an unconfirmed call, although it was approved along with the first", async () => {
  await save("rules: []");
  const server = await service((_, response) => response.writeHead(500).end());
  const tools = [tool("pay", server)];
  const run = await belay.run([together(call("pay", {}), call("pay", {}))], { ...QUICK, tools });
  expect((await approveAll(run)).pendingApprovals).toMatchObject([{ rule: "repeat of an unconfirmed effect" }]);
  expect(server.seen).toHaveLength(1);
});

it("sends a call that the project classes as irreversible once, although the contract calls it idempotent", async () => {
  await save("risks: { wipe: irreversible }\nrules: [{ tool: wipe, then: ask }]");
  const server = await service((_, response) => response.writeHead(500).end());
  const run = await belay.run([call("wipe", {})], { ...QUICK, tools: [tool("wipe", server, { idempotent: true })] });
  const second = belay.as({ kind: "token", id: "tok_second", name: "second" });
  await second.approvals.decide.mutate({ id: run.pendingApprovals[0].id, decision: "approve" });
  expect((await run.settled()).receipt.effects).toMatchObject([{ state: "unknown", sends: 1 }]);
});
