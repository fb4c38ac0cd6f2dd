import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { describe, expect, it, onTestFinished } from "vitest";
import { openRemoteDoor } from "@/cli/remote-door";
import { parseContract } from "@/server/contract/parse";
import { forkRun } from "@/server/engine/fork";
import { FULL } from "@/server/machine/testing/full";
import { receiptMarkdown } from "@/server/receipt/markdown";
import { useEngine } from "./support/scenarios";
import {
  CALCULATOR,
  calculatorContract,
  call,
  finish,
  fix,
  HAS_SOURCE,
  shell,
  TESTS,
  write,
  wrongFix,
} from "./support/scripts";
import { git, newSite, processesUnder, until } from "./support/site";

const belay = useEngine();
const ONLY_IN_FULL = { skip: !FULL };
const ADDS = { name: "adds", run: "grep -q 'a + b' src/add.js" };
const QUICK = { acceptance: [HAS_SOURCE] };
const STEPS = [
  { id: "fix", text: "Fix add" },
  { id: "check", text: "Check it", needs: ["fix"] },
];
const plan = (steps, reason?) => call("update_plan", { steps, reason });
const job = (action, more = {}) => call("background_job", { action, id: "job-1", ...more });
const outputs = async (scenario) =>
  (await scenario.results()).map(({ output, notes = [] }) => [output, ...notes].join("\n"));
const answer = ({ pendingApprovals: [{ id }] }, decision = "approve", reason?) =>
  belay.api.approvals.decide.mutate({ id, decision, reason });
const settled = (runId) =>
  until(async () => {
    const view = await belay.api.runs.get.query({ runId });
    return ["finished", "waiting"].includes(view.status) && view;
  });

describe("a plan", () => {
  it("is revised after a failed verification, and goes on the receipt", async () => {
    const cycle = [{ ...STEPS[0], needs: ["check"] }, STEPS[1]];
    const revised = [{ id: "plus", text: "Use plus" }];
    const script = [plan(cycle), plan(STEPS), wrongFix, finish, plan(revised), plan(revised, "Times was wrong.")];
    const result = await belay.run([...script, fix, plan([{ id: "plus", status: "done" }]), finish], {
      acceptance: [ADDS],
    });
    const said = await outputs(result);
    expect(said[0]).toContain("fix needs check needs fix");
    expect(said[4]).toContain('Say why in "reason"');
    expect(JSON.stringify(result.requests()[4])).toContain("The work of this plan failed verification");
    expect(result.verdict).toBe("verified");
    expect(receiptMarkdown(result.receipt)).toMatch(
      /done\\\] plus: Use plus[^]*Revision 2, after a failed verification: Times/,
    );
  });

  it("holds every change until a person approves it, and asks again only for other steps", async () => {
    const early = [fix, shell("touch early"), finish, call("read_file", { path: "src/add.js" })];
    const late = [fix, plan([{ id: "fix", status: "done" }]), plan([...STEPS, "Rewrite it all"]), finish];
    const result = await belay.run([...early, plan(STEPS), ...late], { ...QUICK, approval_required: [{ plan: true }] });
    expect(result.pendingApprovals).toMatchObject([{ kind: "plan", args: { steps: STEPS } }]);
    expect((await outputs(result)).map((output) => output.includes("approve your plan"))).toEqual([
      true,
      true,
      true,
      false,
    ]);
    expect(await result.events("workspace.changed")).toEqual([]);
    await answer(result);
    await answer(await result.settled(), "deny", "Too much.");
    expect(await result.settled()).toMatchObject({
      verdict: "verified",
      receipt: {
        changed: [{ path: "src/add.js" }],
        plan: { steps: STEPS, revisions: [{ approvedBy: expect.any(String) }] },
      },
    });
  });

  it("covers the subagents of the run that it was approved for", ONLY_IN_FULL, async () => {
    const script = [plan(STEPS), call("delegate", { task: "Fix add." }), fix, finish, finish];
    const result = await belay.run(script, { acceptance: [ADDS], approval_required: [{ plan: true }] });
    await answer(result);
    expect(await result.settled()).toMatchObject({ verdict: "verified" });
  });

  it("cannot be required of an agent that Belay could not hold back", () => {
    expect(parseContract("objective: x\napproval_required: [plan: true]\nagent: { command: ./a }")).toMatchObject({
      problems: [{ message: expect.stringContaining("cannot be held with agent.command") }],
    });
  });
});

describe("test-first work", () => {
  const FIELDS = { acceptance: [{ ...TESTS, test_first: true, canaries: false }] };
  const files = { ...CALCULATOR, "test/add.test.js": CALCULATOR["test/add.test.js"].replace("2, 3), 5", "0, 0), 0") };
  const testOf = (sum) =>
    write("test/sum.test.js", CALCULATOR["test/add.test.js"].replace("adds", "sums").replace("5", sum));
  const red = call("confirm_red", {});

  it("is verified once Belay has seen the test red, then green", async () => {
    const result = await belay.run([fix, testOf("5"), red, fix, finish], FIELDS, files);
    expect((await outputs(result))[0]).toContain("src/add.js is not a test");
    expect(result.verdict).toBe("verified");
    expect(receiptMarkdown(result.receipt)).toMatch(/seen red before the fix.*green now: sums/);
  });

  const byShell = shell("sed -i 's/a - b/a + b/' src/add.js");
  it.for([
    ["Belay never saw it red", [testOf("5"), shell("node --test"), byShell], /never asked to see it red/],
    // The file tools are free after the try, although nothing was run.
    ["the fix came first", [shell("echo > src/other.js"), testOf("5"), red, fix], /had changed when .*src\/other.js/],
    [
      "the fix came first and was put back",
      [byShell, shell("sed -i 's/a + b/a - b/' src/add.js"), testOf("5"), red, fix],
      /changed before a test/,
    ],
    ["the red test was rewritten", [testOf("99"), red, fix, testOf("5")], /as it was written then/],
  ] as const)("is not verified when %s", ONLY_IN_FULL, async ([, script, reason]) => {
    const { verdict, receipt } = await belay.run([...script, finish], FIELDS, files);
    expect(verdict).toBe("unverified");
    expect(receipt.notVerified[0].reason).toMatch(reason);
  });

  it("is not verified when the red test turns green with no fix", ONLY_IN_FULL, async () => {
    let isGreen = false;
    const flake = createServer((_, response) => response.writeHead(isGreen ? 200 : 500).end()).listen(0, "127.0.0.1");
    onTestFinished(() => void flake.close());
    await once(flake, "listening");
    const host = `127.0.0.1:${flake.address().port}`;
    belay.settings.allowHosts.push(host);
    const acceptance = [
      { name: "flake", run: `curl -sf --noproxy '' -x "$HTTP_PROXY" http://${host}/`, test_first: true },
    ];
    const turn = () => ((isGreen = true), [finish]);
    const { verdict, receipt } = await belay.run([red, turn], { acceptance, workspace: { network: [host] } });
    expect([verdict, receipt.notVerified[0]?.reason]).toEqual(["unverified", expect.stringContaining("no fix came")]);
  });

  it("keeps its red test in a follow-up, which must still pass it as written", ONLY_IN_FULL, async () => {
    const followUps = [write("notes.md", ""), finish, shell("rm test/sum.test.js"), finish];
    const first = await belay.run([testOf("5"), red, fix, finish, ...followUps], FIELDS, files);
    const sendBack = async ({ runId }) =>
      settled((await belay.api.runs.requestChanges.mutate({ runId, comments: [{ text: "More." }] })).followUp);
    const second = await sendBack(first);
    expect(second.verdict).toBe("verified");
    expect(JSON.stringify(second.receipt.risks)).toContain(`seen red in ${first.runId}`);
    expect((await sendBack(second)).receipt.notVerified[0].reason).toContain("no test that was seen red");
  });

  it("holds for a program in the sandbox, and says what Belay cannot see", ONLY_IN_FULL, async () => {
    const confirm = `curl -sf "$BELAY_MCP_URL" -H "authorization: Bearer $BELAY_RUN_TOKEN" -H 'content-type: application/json' -H 'accept: application/json, text/event-stream' -d '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"confirm_red","arguments":{}}}'`;
    const runOf = (first) =>
      belay.run([], { ...FIELDS, agent: { command: `${first}; sed -i 's/a - b/a + b/' src/add.js` } });
    const { verdict, receipt } = await runOf(confirm);
    expect(verdict).toBe("verified");
    expect(receiptMarkdown(receipt)).toContain("test first: the order of its own edits");
    expect((await runOf("true")).verdict).toBe("unverified");
  });
});

describe("a background job", () => {
  it("is listed, polled with no loop, and stopped with all that it started", async () => {
    const marker = randomUUID();
    const ticks = shell(`setsid sh -c 'sleep 600; : ${marker}' & while :; do echo tick; sleep 0.05; done`, {
      background: true,
    });
    const polls = Array.from({ length: 24 }, () => job("read", { until: "tick" }));
    let left;
    const look = () => ((left = processesUnder(marker)), [finish]);
    const result = await belay.run([ticks, ...polls, job("list"), job("stop"), job("read", { id: 7 }), look], QUICK);
    const said = await outputs(result);
    expect(said[1]).toContain("New output:\ntick");
    expect(said.join()).not.toContain("repeating");
    expect(said.slice(25, 28).join("\n")).toMatch(/job-1 is running[^]*job-1 was stopped[^]*There is no job "job-7"/);
    expect(left).toEqual([]);
  });

  it("ends when the run waits, and the agent is told", async () => {
    const marker = randomUUID();
    const server = shell(`echo up; sh -c 'sleep 600; : ${marker}'`, { background: true });
    const ask = call("ask_human", { question: "Go on?" });
    const result = await belay.run([server, job("read", { until: "up" }), ask, job("read"), finish], QUICK);
    await until(() => processesUnder(marker).length === 0);
    await answer(result, "approve", "Yes.");
    await result.settled();
    const said = await outputs(result);
    expect(said[2]).toContain("job-1 ended when its sandbox closed");
    expect(said[3]).toContain("What Belay kept of its output:\nup");
  });

  it("dies with a killed Belay, and the resumed agent is told", ONLY_IN_FULL, async () => {
    const site = newSite();
    onTestFinished(() => site.remove());
    const marker = randomUUID();
    const server = shell(`echo up; sh -c 'sleep 600; : ${marker}'`, { background: true });
    const turns = [server, job("read", { wait_s: 600 }), finish];
    const agent = { model: `replay/${site.contract(turns)}` };
    const killed = site.start([
      "run",
      site.contract(calculatorContract(site.repository(CALCULATOR), { ...QUICK, agent })),
    ]);
    const [runId] = await killed.printed(/run_\w+/);
    await killed.printed(/job-1 runs in the background/);
    await until(() => processesUnder(`sleep 600; : ${marker}`).length > 0);
    await killed.stop("SIGKILL");
    await until(() => processesUnder(marker).length === 0);
    expect((await site.belay("resume", runId)).code).toBe(0);
    expect(JSON.stringify(await site.trace(runId))).toContain("job-1 ended when Belay was interrupted");
  });
});

describe("a request for changes", () => {
  const comments = [{ text: "Say why.", path: "./src/add.js", line: 1 }, { text: "Add notes." }];
  const request = (runId, given: object[] = comments) =>
    belay.api.runs.requestChanges.mutate({ runId, comments: given });

  it("goes on from the result, once, and accepting delivers the whole", async () => {
    const look = call("read_file", { path: "src/add.js" });
    const script = [fix, look, look, finish, look, look, write("notes.md", "Sums.\n"), finish];
    const first = await belay.run(script, { acceptance: [ADDS] });
    await expect(request(first.runId, [])).rejects.toThrow(/at least one comment/);
    await expect(request(first.runId, [{ text: "x", line: 1 }])).rejects.toThrow(/a line needs a path/);
    await expect(request(first.runId, [{ text: "x", path: "../x" }])).rejects.toThrow(/in the workspace/);

    const both = await Promise.allSettled([request(first.runId), request(first.runId)]);
    expect(both.map(({ status }) => status).toSorted()).toEqual(["fulfilled", "rejected"]);
    const { review } = await belay.api.receipts.get.query({ runId: first.runId });
    const runId = review.followUp;
    const { verdict, receipt } = await settled(runId);
    expect(verdict).toBe("verified");
    expect(receipt).toMatchObject({ base: first.receipt.base, followUpOf: { runId: first.runId } });
    expect(JSON.stringify(first.requests()[4])).toContain("- src/add.js:1: Say why.");
    expect(JSON.stringify(first.requests().at(-1))).not.toContain("You are repeating");
    await expect(belay.api.runs.accept.mutate({ runId: first.runId })).rejects.toThrow(`its follow-up, ${runId}`);

    const { delivery } = await belay.api.runs.accept.mutate({ runId });
    expect(git(first.source, "diff", "--name-only", "HEAD", delivery.branch).trim()).toBe("notes.md\nsrc/add.js");
  });

  it("is verified afresh, so a follow-up that breaks the work fails", ONLY_IN_FULL, async () => {
    const first = await belay.run([fix, finish, wrongFix, finish], { acceptance: [ADDS], budget: { attempts: 1 } });
    expect(await settled((await request(first.runId)).followUp)).toMatchObject({ verdict: "failed" });
  });

  it("stands when a crash came between the follow-up and the review", ONLY_IN_FULL, async () => {
    const { runId, events } = await belay.run([fix, finish], { acceptance: [ADDS], budget: { turns: 1 } });
    // All that a request does before it records the review.
    const row = await belay.journal.database.prisma.run.findUniqueOrThrow({ where: { id: runId } });
    const [{ author }] = await events("run.created");
    const followUp = await forkRun(belay.settings, belay.journal, row, {
      author,
      review: { runId, by: author, comments },
    });

    await expect(belay.api.runs.raise.mutate({ runId, turns: 5 })).rejects.toThrow("was sent back for changes");
    await expect(request(runId)).rejects.toThrow(`its follow-up, ${followUp}`);
    expect((await belay.api.runs.forks.query({ runId })).items).toHaveLength(1);
    expect(JSON.stringify((await settled(followUp)).receipt.risks)).toContain(`still those of ${runId}`);
    expect((await belay.api.metrics.summary.query()).changesRequested).toBeGreaterThan(0);
  });

  it("reaches a program, from the command line", ONLY_IN_FULL, async () => {
    const first = await belay.run([], { ...QUICK, agent: { command: "grep 'Say why' >> asked.txt; true" } });
    const { code, json } = await belay.site.belay(
      "request-changes",
      first.runId,
      "--comment",
      "src/add.js:1: Say why.",
      "--json",
    );
    expect(code).toBe(0);
    expect(json.receipt.followUpOf.comments).toEqual([{ path: "src/add.js", line: 1, text: "Say why." }]);
    expect((await belay.api.runs.diff.query({ runId: json.runId })).patch).toContain("+- src/add.js:1: Say why.");
    expect((await belay.site.belay("request-changes", first.runId, "--comment", "More.")).code).toBe(2);
  });

  it("reaches an ACP agent", ONLY_IN_FULL, async () => {
    const program = `require("readline").createInterface(process.stdin).on("line", (line) => {
      const { id, method, params } = JSON.parse(line);
      if (method === "session/prompt") require("fs").writeFileSync("prompt.txt", params.prompt[0].text);
      console.log(JSON.stringify({ jsonrpc: "2.0", id, result: { protocolVersion: 1, sessionId: "s", stopReason: "end_turn" } }));
    });`;
    const first = await belay.run(
      [],
      { ...QUICK, agent: { acp: "node agent.js" } },
      { ...CALCULATOR, "agent.js": program },
    );
    const { runId, verdict } = await settled((await request(first.runId)).followUp);
    expect(verdict).toBe("verified");
    expect((await belay.api.runs.diff.query({ runId })).patch).toContain("+- src/add.js:1: Say why.");
  });

  it("reaches a remote agent", ONLY_IN_FULL, async () => {
    const door = await openRemoteDoor(belay.settings, belay.journal);
    onTestFinished(() => door.close());
    async function work(runId) {
      const { path, token } = await belay.api.runs.connect.mutate({ runId });
      const client = new Client({ name: "an editor", version: "1" });
      const requestInit = { headers: { authorization: `Bearer ${token}` } };
      await client.connect(new StreamableHTTPClientTransport(new URL(door.origin + path), { requestInit }));
      const { content } = await client.callTool({ name: "read_brief", arguments: {} });
      await client.callTool({ name: "finish", arguments: {} });
      await client.close();
      await until(async () => (await belay.api.runs.get.query({ runId })).verdict === "verified");
      return content[0].text;
    }
    const { runId } = await belay.start([], { ...QUICK, agent: { remote: true } });
    await work(runId);
    expect(await work((await request(runId)).followUp)).toContain("- src/add.js:1: Say why.");
  });
});
