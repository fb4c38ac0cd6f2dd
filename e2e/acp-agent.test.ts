import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { receiptMarkdown } from "@/server/receipt/markdown";
import { quote } from "@/server/sandbox/inside/quote.mjs";
import { useEngine } from "./support/scenarios";
import { CALCULATOR, calculatorContract, HAS_SOURCE } from "./support/scripts";
import { newSite, processesUnder, ROOT, until } from "./support/site";

const belay = useEngine();
const entryPoints = [join(ROOT, "server/agents/acp/testing/agent.mjs")];
const [bundle] = buildSync({
  entryPoints,
  bundle: true,
  minify: true,
  platform: "node",
  format: "esm",
  write: false,
}).outputFiles;
const FILES = { ...CALCULATOR, "agent.mjs": bundle.text };

const FIX = "sed -i 's/a - b/a + b/' src/add.js";
const HELD = { approval_required: [{ command: "touch" }] };
const shell = (command, more = {}) => ({ call: { kind: "execute", rawInput: { command }, script: command, ...more } });
const edit = (script = FIX) => ({
  call: { kind: "edit", content: [{ type: "diff", path: "src/add.js", oldText: "a - b", newText: "a + b" }], script },
});
const acpOf = (play) => `node agent.mjs ${quote(JSON.stringify(play))}`;
const startLine = (acp, fields = {}, agent = {}) =>
  belay.start([], { acceptance: [HAS_SOURCE], ...fields, agent: { acp, ...agent } }, FILES);
const start = (turns, fields = {}, play = {}) => startLine(acpOf({ turns, ...play }), fields);
const saidIn = (events, channel = "message") =>
  events.flatMap((event) => (event.type === "agent.said" && event.channel === channel ? [event.text] : [])).join("");

async function decide(scenario, answer) {
  const { pendingApprovals } = await scenario.settled();
  await belay.api.approvals.decide.mutate({ id: pendingApprovals[0].id, ...answer });
  return pendingApprovals[0];
}

test("journals an agent's words, plan and calls, and puts its requests to policy and to a person", async () => {
  const opening = [{ think: "Look first." }, { plan: { "Fix add": "in_progress" } }, { say: "Fixing." }];
  const scenario = await start([[...opening, edit(), shell("touch a && echo made"), { say: "It adds." }]], {
    approval_required: [{ command: "touch" }, { path: "src/**" }],
  });
  expect(await decide(scenario, { decision: "approve" })).toMatchObject({
    tool: "edit_file",
    args: { path: "src/add.js" },
  });
  expect(await decide(scenario, { decision: "approve" })).toMatchObject({ args: { command: "touch a && echo made" } });
  expect(await scenario.settled()).toMatchObject({
    verdict: "verified",
    receipt: { agent: { kind: "acp" }, changed: [{ path: "a" }, { path: "src/add.js" }] },
  });

  expect(await scenario.events("plan.updated")).toMatchObject([
    { steps: [{ text: "Fix add", status: "in_progress" }] },
  ]);
  expect((await scenario.results())[1]).toMatchObject({ tool: "run_command", status: "ok", output: "made\n" });
  expect(saidIn(await scenario.events(), "thought")).toBe("Look first.");
  const { stdout } = await belay.site.belay("trace", scenario.runId);
  expect(stdout).toMatch(/Fix add[^]*Fixing\.[^]*edit_file src\/add\.js[^]*run_command touch a[^]*It adds\./);
});

test("tells the agent why a call was refused or denied, and runs a reviewer's edit in its place", async () => {
  const turns = [[shell("rm -r src")], [{ echo: 1 }, shell("touch a")], [{ echo: 1 }, shell("touch b")], [{ echo: 1 }]];
  const scenario = await start(turns, { ...HELD, policy: [{ command: "rm", then: "deny", reason: "Keep files." }] });
  await decide(scenario, { decision: "deny", reason: "Not that one." });
  await decide(scenario, { decision: "approve", args: { command: "touch c" } });
  expect((await scenario.settled()).receipt.changed).toMatchObject([{ path: "c" }]);
  expect(saidIn(await scenario.events())).toMatch(/Keep files\.[^]*Not that one\.[^]*made by Belay in your place/);
});

test("names a call that the agent never asked about, and asks again when an edit is not the approved one", async () => {
  const turns = [[shell("touch a", { unasked: true }), edit("echo other > src/add.js")]];
  const scenario = await start(turns, { approval_required: [{ command: "touch" }, { path: "src/**" }] });
  await decide(scenario, { decision: "approve" });
  expect(await decide(scenario, { decision: "approve" })).toMatchObject({ kind: "result" });
  expect(receiptMarkdown((await scenario.settled()).receipt)).toMatch(/never asked about.*touch a/);
});

test("passes a cancel on, and keeps the work", async () => {
  const marker = randomUUID();
  const scenario = await start([[edit(), { say: `${marker}\n` }, { hang: 1 }]]);
  await until(async () => saidIn(await scenario.events()).includes(marker));
  await belay.api.runs.cancel.mutate({ runId: scenario.runId });
  expect(await scenario.settled()).toMatchObject({
    stopReason: "cancelled",
    receipt: { changed: [{ path: "src/add.js" }] },
  });
  expect(saidIn(await scenario.events(), "stderr")).toContain("Heard the cancel.");
  expect(processesUnder(marker)).toEqual([]);
});

test("repeats a refused prompt, parts messages, and cancels a turn before it answers that it has", async () => {
  const messages = [
    ["1", "One"],
    ["1", "."],
    ["2", "Two."],
  ].map((message) => ({ message }));
  const turns = [[{ stop: "refusal" }], [{ echo: 1 }, shell("touch a", { offers: ["allow_always"] })], messages];
  const scenario = await start(turns, { objective: "Keep this in mind." });
  expect((await scenario.settled()).receipt.changed).toEqual([]);
  expect(saidIn(await scenario.events())).toMatch(/Keep this in mind[^]*was refused by the model[^]*One\.\n\nTwo\./);
});

const playing = (step) => acpOf({ turns: [[step]] });
const BAD_AGENTS = [
  ["is missing", "no-such-agent", "agent_missing", /not found.*claude-code/],
  ["crashes", playing({ exit: 3 }), "agent_crashed", /exit code 3/],
  ["hangs", "trap '' TERM; sleep 600", "agent_silent", /no sign of life/],
  ["prints noise", playing({ quietly: "echo Welcome to Agent 2" }), "agent_protocol", /"Welcome to Agent 2" on stdout/],
  ["asks to log in", acpOf({ login: true }), "agent_login", /asks to log in/],
];
const MORE_BAD_AGENTS = [
  ["asks to log in on stdout", "echo Please log in at example.invalid; sleep 600", "agent_login", /asks to log in/],
  ["exits at once", "true", "agent_crashed", /exit code 0/],
  ["prints JSON that is no message", "echo null; sleep 600", "agent_protocol", /"null" on stdout/],
  ["prints an endless line", "cat /dev/zero", "agent_protocol", /more than 16 MiB/],
  ["gives an empty reply", `echo '{"jsonrpc":"2.0","id":0,"result":null}'; sleep 600`, "agent_protocol", /wrong shape/],
  [
    "speaks another version",
    `echo '{"jsonrpc":"2.0","id":0,"result":{"protocolVersion":9}}'; sleep 600`,
    "agent_protocol",
    /version 9/,
  ],
  ["is refused turn after turn", acpOf({ turns: Array(9).fill([{ stop: "refusal" }]) }), "model_error", /"refusal"/],
];

test.each(FULL ? [...BAD_AGENTS, ...MORE_BAD_AGENTS] : BAD_AGENTS)(
  "an agent that %s stops the run by name, with its work kept and no process left",
  async (_, program, reason, detail) => {
    const marker = randomUUID();
    const line = `${FIX}; setsid sh -c 'sleep 600; : ${marker}' >/dev/null & echo last words >&2; ${program}`;
    const scenario = await startLine(line, {}, reason === "agent_silent" ? { idle_timeout: "3s" } : {});
    const { stopReason, receipt } = await scenario.settled();
    expect(stopReason).toBe(reason);
    expect(receipt).toMatchObject({ verdict: "stopped", changed: [{ path: "src/add.js" }] });
    expect(receipt.stop.detail).toMatch(detail);
    expect(receipt.stop.stderr).toContain("last words");
    expect(processesUnder(marker)).toEqual([]);
  },
);

test.runIf(FULL)("keeps an approval for the next process, which may use it once", async () => {
  const once = shell("touch a; echo x >> a");
  const turns = [[once], [{ echo: 1 }, once, once], [{ say: "Very well." }]];
  const site = newSite();
  try {
    const agent = { acp: acpOf({ turns, resumes: true }) };
    const contract = site.contract(
      calculatorContract(site.repository(FILES), { acceptance: [HAS_SOURCE], ...HELD, agent }),
    );
    const { runId, pendingApprovals } = (await site.belay("run", contract, "--json")).json;
    await site.belay("approve", pendingApprovals[0].id);
    expect((await site.belay("resume", runId, "--json")).json.pendingApprovals).toHaveLength(1);
    const events = await site.trace(runId);
    expect(events.filter(({ type }) => type === "agent.started").map(({ resumed }) => resumed)).toEqual([
      undefined,
      true,
    ]);
    expect(events.filter(({ type }) => type === "call.finished").map(({ status }) => status)).toEqual([
      "interrupted",
      "ok",
    ]);
    expect(saidIn(events)).toContain("make exactly this call again");
    expect(saidIn(events)).not.toContain("Replayed history.");
  } finally {
    await site.remove();
  }
});

test.runIf(FULL).each([true, false])(
  "goes on from the checkpoint after a kill, when resuming is %s",
  async (resumes) => {
    const site = newSite();
    try {
      const marker = randomUUID();
      const agent = { acp: acpOf({ turns: [[edit(), { say: `${marker}\n` }, { hang: 1 }], [{ echo: 1 }]], resumes }) };
      const first = site.start(["run", site.contract(calculatorContract(site.repository(FILES), { agent }))]);
      await first.printed(new RegExp(`edit_file[^]*${marker}`));
      await first.stop("SIGKILL");
      await until(() => processesUnder(marker).length === 0, "the agent to end with its worker");
      const [{ id }] = (await site.belay("runs", "--json")).json;
      expect((await site.belay("resume", id, "--json")).json).toMatchObject({ verdict: "verified" });
      const events = await site.trace(id);
      expect(events.findLast(({ type }) => type === "agent.started").resumed).toBe(resumes || undefined);
      expect(saidIn(events)).toMatch(/# Objective[^]*You were started again/);
    } finally {
      await site.remove();
    }
  },
);
