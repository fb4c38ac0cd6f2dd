import { randomUUID } from "node:crypto";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { receiptMarkdown } from "@/server/receipt/markdown";
import { useEngine } from "./support/scenarios";
import { CALCULATOR, HAS_SOURCE } from "./support/scripts";
import { processesUnder, until, writeFiles } from "./support/site";

const belay = useEngine();
const FIX = "sed -i 's/a - b/a + b/' src/add.js";
const ADDS = { name: "adds", run: "grep -q 'a + b' src/add.js || { echo it-subtracts; exit 1; }" };
const start = (command, fields = {}, agent = {}, files = CALCULATOR) =>
  belay.start([], { acceptance: [HAS_SOURCE], ...fields, agent: { command, ...agent } }, files);
const run = async (...args: Parameters<typeof start>) => {
  const scenario = await start(...args);
  return { ...scenario, ...(await scenario.settled()) };
};
const said = async ({ events }, channel) =>
  (await events("agent.said")).flatMap((event) => (event.channel === channel ? [event.text] : [])).join("");

test("starts a fresh process with the contract and the last evidence until the work is verified", async () => {
  const command = `brief=$(cat); echo "$brief"; echo careful >&2; case "$brief" in *"failed verification"*) ${FIX};; esac`;
  const result = await run(command, { acceptance: [ADDS], approval_required: [{ command: "git push" }] });
  expect(result).toMatchObject({
    verdict: "verified",
    receipt: { agent: { kind: "command" }, model: null, attempts: 2, unsupportedClaims: 1 },
  });
  const [, first, second] = (await said(result, "stdout")).split("# Objective");
  expect(first).not.toContain("<output>\nit-subtracts");
  expect(second).toContain("<output>\nit-subtracts");
  expect(await said(result, "stderr")).toBe("careful\ncareful\n");

  expect(result.receipt.clauses).toContainEqual(
    expect.objectContaining({ text: "command git push", hold: "advisory" }),
  );
  const markdown = receiptMarkdown(result.receipt);
  expect(markdown).toContain("- commands: only by the sandbox");
  expect(markdown).toContain("these did not hold for them: approval_required: command git push.");
});

test("stops a program that never gets there at the budget", async () => {
  const result = await run("date +%N > notes.txt", { acceptance: [ADDS], budget: { turns: 1 } });
  expect(result).toMatchObject({ verdict: "failed", stopReason: "turns" });
});

test.each([
  ["is missing", "no-such-agent", "agent_missing", /no-such-agent: .*not found/],
  ["crashes", "echo out of luck >&2; kill -9 $$", "agent_crashed", /out of luck/],
  ["asks to log in", "echo 'Not logged in. Please run /login' >&2; exit 1", "agent_login", /Not logged in/],
  ["hangs", "echo thinking >&2; trap '' TERM; wait", "agent_silent", /thinking/],
])("a program that %s stops the run by name, with its work kept and no process left", async (_, then, reason, line) => {
  const marker = randomUUID();
  const command = `${FIX}; setsid sh -c 'sleep 600; : ${marker}' & ${then}`;
  const { stopReason, receipt } = await run(command, {}, reason === "agent_silent" ? { idle_timeout: "3s" } : {});
  expect(stopReason).toBe(reason);
  expect(receipt).toMatchObject({ verdict: "stopped", changed: [{ path: "src/add.js" }] });
  expect(receipt.stop.stderr.join("\n")).toMatch(line);
  expect(receiptMarkdown(receipt)).toMatch(line);
  expect(processesUnder(marker)).toEqual([]);
});

test("streams a program's output while it works, and a cancel ends it", async () => {
  const marker = randomUUID();
  const scenario = await start(`${FIX}; echo working; sh -c 'sleep 600; : ${marker}'`);
  await until(async () => (await said(scenario, "stdout")) === "working\n");
  await belay.api.runs.cancel.mutate({ runId: scenario.runId });
  expect(await scenario.settled()).toMatchObject({
    stopReason: "cancelled",
    receipt: { changed: [{ path: "src/add.js" }] },
  });
  expect(processesUnder(marker)).toEqual([]);
});

test("puts a held path that the program changed to a person", async () => {
  const { pendingApprovals, settled } = await run(FIX, { approval_required: [{ path: "src/**" }] });
  expect(pendingApprovals).toMatchObject([{ kind: "result", preview: expect.stringContaining("+exports.add") }]);
  await belay.api.approvals.decide.mutate({ id: pendingApprovals[0].id, decision: "approve" });
  expect(await settled()).toMatchObject({ verdict: "verified" });
});

const MCP_AGENT = `
import { writeFileSync } from "node:fs";
const post = (method, params, token = process.env.BELAY_RUN_TOKEN) => fetch(process.env.BELAY_MCP_URL, {
  method: "POST",
  headers: { authorization: "Bearer " + token, "content-type": "application/json", accept: "application/json, text/event-stream" },
  body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params }),
});
const ask = async (...args) => JSON.parse(/^data: (.+)$/m.exec(await (await post(...args)).text())[1]).result;
const call = async (name, args) => (await ask("tools/call", { name, arguments: args })).content[0].text;
const seen = { stranger: (await post("tools/list", {}, "another")).status };
seen.tools = (await ask("tools/list", {})).tools.map(({ name }) => name);
seen.finish = await call("finish");
seen.before = await call("verify");
seen.answer = await call("ask_human", { question: "Plus?" });
await call("remember", { kind: "decision", text: "Use plus." });
writeFileSync("src/add.js", "exports.add = (a, b) => a + b;\\n");
seen.after = await call("verify");
console.log(JSON.stringify(seen));
`;

test("offers Belay's tools over MCP, and tries only the visible checks", async () => {
  const hidden = mkdtempSync(join(belay.site.folder, "hidden-"));
  writeFiles(hidden, { "secret.sh": "grep -q 'a + b' src/add.js" });
  const acceptance = [ADDS, { name: "unseen", run: "sh hidden/secret.sh", hidden: { hidden } }];
  const asked = await run("node agent.mjs", { acceptance }, {}, { ...CALCULATOR, "agent.mjs": MCP_AGENT });
  await belay.api.approvals.decide.mutate({ id: asked.pendingApprovals[0].id, decision: "approve", reason: "Plus." });
  expect(await asked.settled()).toMatchObject({
    verdict: "verified",
    receipt: { attempts: 1, unsupportedClaims: 0, decisions: [{ text: "Use plus." }] },
  });

  const seen = JSON.parse(await said(asked, "stdout"));
  expect(seen).toMatchObject({
    stranger: 401,
    tools: expect.arrayContaining(["remember", "recall", "ask_human", "verify"]),
    finish: expect.stringContaining("does not offer"),
    before: expect.stringMatching(/"adds" failed[^]*it-subtracts/),
    answer: expect.stringContaining("Plus."),
    after: expect.stringContaining('"adds" passed'),
  });
  expect(seen.tools).not.toContain("run_command");
  expect(seen.before + seen.after).not.toContain("unseen");
});

test.each([
  [{ model: "anthropic/claude-sonnet-4-5" }, "commands: per call", "enforced"],
  [{ acp: "codex" }, "commands and edits: when it asks", "enforced"],
  [{ acp: "./mine" }, "commands and edits: when it asks", "advisory"],
  [{ command: "./mine" }, "commands: only by the sandbox", "advisory"],
  [{ remote: true }, "commands: per call", "enforced"],
])("says what holds the agent %j", async (agent, commands, hold) => {
  const policy = [
    { name: "no push", command: "git push", then: "deny" },
    { name: "no schema", path: "db/**", then: "deny" },
  ];
  const { clauses } = await belay.api.contracts.check.mutate({
    contract: stringify({ objective: "x", agent, policy }),
  });
  expect(clauses.find(({ section }) => section === "agent").text).toBe(commands);
  expect(clauses.filter(({ section }) => section === "policy").map((each) => each.hold)).toEqual([hold, "enforced"]);
});
