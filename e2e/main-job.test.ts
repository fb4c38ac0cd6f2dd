import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, it } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { CALCULATOR, calculatorContract, call, finish, fix, shell, wrongFix } from "./support/scripts";
import { commitAll, git, newSite, processesUnder, writeFiles } from "./support/site";

const site = newSite();
afterAll(() => site.remove());

const npm = (cwd, ...args) => execFileSync("npm", args, { cwd, env: site.env, encoding: "utf8", stdio: "pipe" });

it("fixes a real package on the second attempt, and accept leaves a branch that passes its own tests", async () => {
  npm(site.folder, "pack", "deep-is@0.1.4");
  execFileSync("tar", ["xzf", "deep-is-0.1.4.tgz"], { cwd: site.folder });
  const checkout = join(site.folder, "package");
  const [right, bug, wrong] = [
    "return isNumberNaN(expected);",
    "return actual === expected; // bug",
    "return actual == expected; // wrong",
  ];
  writeFiles(checkout, { "index.js": readFileSync(join(checkout, "index.js"), "utf8").replace(right, bug) });
  commitAll(checkout);
  writeFiles(checkout, { "notes.txt": "uncommitted" });
  const state = () => [
    git(checkout, "status", "--porcelain", "--branch", "--ignored"),
    git(checkout, "rev-parse", "HEAD"),
  ];
  const before = state();

  const edit = (old, text) => call("edit_file", { path: "index.js", old, new: text });
  const model = await site.model([shell("npm test"), edit(bug, wrong), finish, edit(wrong, right), finish]);
  const contract = site.contract({
    objective: "NaN is deeply equal to NaN.",
    workspace: { source: "package", setup: "npm install" },
    scope: ["index.js"],
    constraints: [{ protect: ["test/**", "package.json"] }],
    acceptance: [{ name: "tests", run: "npm test", report: "tap" }],
    agent: { model: "anthropic/claude-sonnet-4-5" },
  });
  const { code, json, stderr } = await site.belay("run", contract, "--json");
  expect(stderr).toContain("uncommitted");
  expect(json.receipt).toMatchObject({
    verdict: "verified",
    attempts: 2,
    changed: [{ path: "index.js", change: "modified" }],
  });
  expect(code).toBe(0);
  expect(model.requests[1].toolResults[0]).toContain("not ok");
  expect(model.requests[3].text).toContain("Attempt 1 failed verification");
  expect(processesUnder(site.home)).toEqual([]);
  expect(readdirSync(join(site.home, "workspaces"))).toEqual([]);

  const branch = `belay/${json.runId}`;
  expect(await site.belay("accept", json.runId)).toMatchObject({ code: 0, stdout: expect.stringContaining(branch) });
  expect(state()).toEqual(before);
  git(site.folder, "clone", "--branch", branch, checkout, "delivered");
  npm(join(site.folder, "delivered"), "install");
  expect(npm(join(site.folder, "delivered"), "test")).toContain(`# pass  ${json.receipt.verified[0].tests.passed}\n`);
});

it.runIf(FULL).each(["openai/gpt-5", "google/gemini-2.5-pro", "compatible/local"])(
  "runs the whole loop on %s",
  async (model) => {
    await site.model([{ reasoning: "Think.", ...wrongFix }, finish, fix, { text: "Done." }]);
    const { code, json } = await site.belay(
      "run",
      site.contract(calculatorContract(site.repository(CALCULATOR), { agent: { model } })),
      "--json",
    );
    expect([code, json.receipt.attempts, json.receipt.cost.inputTokens]).toEqual([0, 2, 400]);
    expect(json.receipt.cost.usd).toEqual(model.startsWith("compatible") ? null : expect.any(Number));
  },
);

it("stops for a person with exit code 3, takes one answer, and resumes", async () => {
  await site.model([shell("git tag v1"), fix, finish]);
  const contract = site.contract(
    calculatorContract(site.repository(CALCULATOR), { approval_required: [{ command: "git tag" }] }),
  );
  const { code, json } = await site.belay("run", contract, "--json");
  const { runId, pendingApprovals } = json;
  expect(code).toBe(3);
  expect(json).toMatchObject({ status: "waiting", verdict: null, stopReason: null, receipt: null });
  expect(pendingApprovals).toMatchObject([
    { tool: "run_command", args: { command: "git tag v1" }, reason: expect.stringContaining("git tag") },
  ]);
  const [{ id }] = pendingApprovals;

  const [resumed, approvals, runs, early] = await Promise.all([
    site.belay("resume", runId),
    site.belay("approvals", "--json"),
    site.belay("runs", "--json"),
    site.belay("accept", runId),
  ]);
  expect(resumed).toMatchObject({ code: 3, stdout: expect.stringContaining(`belay approve ${id}`) });
  expect([approvals.json[0].id, runs.json[0].id, early.code]).toEqual([id, runId, 2]);

  expect((await site.belay("approve", id)).code).toBe(0);
  expect(await site.belay("deny", id, "--reason", "Late.")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("already approved"),
  });
  const finished = await site.belay("resume", runId);
  expect(finished).toMatchObject({ code: 0, stderr: expect.stringContaining("tests: 1 passed") });
  expect(finished.stdout).toMatch(
    /OBJECTIVE.*CHANGED.*## VERIFIED.*NOT VERIFIED.*DECISIONS.*RISKS.*APPROVAL REQUIRED.*approved.*COST/s,
  );

  expect((await site.belay("reject", runId, "--reason", "Not this week.")).code).toBe(0);
  expect((await site.belay("accept", runId)).code).toBe(2);
  expect((await site.belay("receipt", runId, "--json")).json.review).toMatchObject({
    decision: "rejected",
    reason: "Not this week.",
  });
  const events = await site.trace(runId);
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_, index) => index + 1));
  expect(events.slice(1).map(({ prev }) => prev)).toEqual(events.slice(0, -1).map(({ hash }) => hash));
});

it.runIf(FULL)("works on a plain folder, and its diff applies there", async () => {
  const folder = join(site.folder, "plain");
  writeFiles(folder, CALCULATOR);
  await site.model([fix, finish]);
  const { json } = await site.belay("run", site.contract(calculatorContract(folder)), "--json");
  expect((await site.belay("accept", json.runId)).stdout).toContain("git apply");
  expect(readdirSync(folder)).toEqual(["src", "test"]);
  execFileSync("git", ["apply"], { cwd: folder, input: (await site.belay("diff", json.runId)).stdout });
  expect(readFileSync(join(folder, "src/add.js"), "utf8")).toContain("a + b");
});

it.runIf(FULL)("runs the demo with no key: one failed verification, one approval, then verified", async () => {
  const fresh = newSite();
  try {
    const demo = await fresh.up("demo");
    await demo.printed(/\/welcome\?token=\S+/);
    const [, id] = await demo.printed(/waits for approval (\w+)/);
    expect((await fresh.belay("approve", id)).code).toBe(0);
    const [, runId] = await demo.printed(/verdict is verified.*\/runs\/(\w+)\/receipt/);
    const { json: receipt } = await fresh.belay("receipt", runId, "--json");
    expect(receipt).toMatchObject({ attempts: 2, approvals: [{ decision: "approved" }], model: { scripted: true } });
    expect(receipt.risks[0].text).toContain("scripted");
    expect((await fresh.belay("accept", runId)).stdout).toContain(`belay/${runId}`);
    expect((await demo.stop("SIGINT")).code).toBe(0);
    expect(processesUnder(fresh.home)).toEqual([]);
  } finally {
    await fresh.remove();
  }
});
