import { afterEach, describe, expect, test } from "vitest";
import { ACP_PRESETS } from "@/server/contract/agent";
import { FULL } from "@/server/machine/testing/full";
import { startWireServer } from "@/server/models/testing/wire-server";
import { REAL_AGENTS } from "./support/real-agents";
import { useEngine } from "./support/scenarios";
import { CALCULATOR } from "./support/scripts";
import { processesUnder, until } from "./support/site";

// The real programs, installed from npm as a user's run installs them. Only their model is scripted.

const ALL = FULL || process.env.BELAY_TEST_AGENTS === "1";
const INSTALL_MS = 600_000;
const HELD = { approval_required: [{ command: "git tag" }] };
const TAG = "git tag fixed && echo tagged-once";

/** Counts the environments, command lines and files that match. A pattern, so that the script does not hold the key. */
const count = (pattern) =>
  `$(grep -rlsaE -D skip --exclude-dir=node_modules '${pattern}' /proc/[0-9]*/environ /proc/[0-9]*/cmdline . ~ /tmp /run /etc | wc -l)`;
const SEARCH = `echo "keys=${count("dummy-[a-z]+-key")} tokens=${count("belay_run_[A-Za-z0-9_-]{32}")}"`;

const belay = useEngine();
let provider;
afterEach(() => provider?.close());

async function start(acp, turns, fields = {}) {
  provider = await startWireServer(() => turns.shift() ?? { text: "It adds now." });
  Object.assign(belay.settings.env, provider.env);
  const scenario = await belay.start(
    [],
    { ...fields, agent: { acp, model: REAL_AGENTS[acp].model } },
    { ...CALCULATOR, "search.sh": SEARCH },
  );
  // An install can take longer than one wait for a run.
  for (const end = Date.now() + INSTALL_MS; Date.now() < end;) {
    const hasLeftInstall = async () =>
      (await scenario.events()).some(({ type }) => /^(agent\.started|run\.finished)$/.test(type));
    if (await until(hasLeftInstall).catch(() => false)) break;
  }
  return scenario;
}

async function decide(scenario, decision, reason?) {
  const { pendingApprovals, receipt } = await scenario.settled();
  expect(pendingApprovals, JSON.stringify(receipt?.stop)).toMatchObject([
    { tool: "run_command", args: { command: TAG } },
  ]);
  await belay.api.approvals.decide.mutate({ id: pendingApprovals[0].id, decision, reason });
}

describe.each(ALL ? ACP_PRESETS.toReversed() : (["gemini"] as const))("%s", { timeout: INSTALL_MS }, (acp) => {
  const { model, read, fix, shell, belay: belayTool } = REAL_AGENTS[acp];

  test("fixes a bug with one approval, metered, and never holds the key", async () => {
    const remember = belayTool("remember", { kind: "decision", text: "Use plus." });
    const scenario = await start(acp, [read, shell("sh search.sh"), fix, shell(TAG), remember], HELD);
    await decide(scenario, "approve");
    const { verdict, receipt } = await scenario.settled();
    const requests = provider.requests.length;
    expect(verdict).toBe("verified");
    expect(receipt).toMatchObject({
      attempts: 1,
      changed: [{ path: "src/add.js" }],
      approvals: [{ tool: "run_command" }],
      decisions: [{ text: "Use plus." }],
      cost: { inputTokens: 100 * requests, outputTokens: 20 * requests, estimated: false },
    });
    expect(provider.requests.map((request) => request.model)).toEqual(Array(6).fill(model.split("/")[1]));
    expect(provider.requests[2].text).toMatch(/keys=0 tokens=[1-9]/);

    const results = await scenario.results();
    const reading = acp === "codex" ? "run_command" : "read_file";
    expect(results.map(({ tool, status }) => `${tool} ${status}`)).toEqual(
      [reading, "run_command", "edit_file", "run_command", "remember", "finish"].map((tool) => `${tool} ok`),
    );
    expect(results[3].output).toContain("tagged-once");
    expect(await scenario.events("agent.acted")).toEqual([]);
    expect(processesUnder(`/kit/${acp}/`)).toEqual([]);
  });

  test("is cut off by a spent budget", async () => {
    const costly = { ...read, usage: { inputTokens: 150_000, outputTokens: 30_000 } };
    const scenario = await start(acp, [costly, fix], { budget: { usd: 0.4 } });
    expect(await scenario.settled()).toMatchObject({ stopReason: "usd", receipt: { changed: [] } });
    expect(provider.requests).toHaveLength(1);
  });

  test.runIf(ALL)("hears why a call was denied, and goes on", async () => {
    const scenario = await start(acp, [read, shell(TAG), fix], HELD);
    await decide(scenario, "deny", "Releases are tagged by hand.");
    expect(await scenario.settled()).toMatchObject({ verdict: "verified", receipt: { attempts: 1 } });
    expect(provider.requests[2].text).toContain("Releases are tagged by hand.");
  });

  test.runIf(ALL)("goes on with its conversation when the approval comes after its process has gone", async () => {
    const scenario = await start(acp, [{ ...read, text: "The first words." }, fix, shell(TAG), shell(TAG)], HELD);
    const { runId } = scenario;
    await scenario.settled();
    await belay.api.runs.pause.mutate({ runId });
    await until(
      async () => (await scenario.events("run.paused")).length > 0 && processesUnder(`/kit/${acp}/`).length === 0,
    );
    await belay.api.approvals.decide.mutate({
      id: (await scenario.events("approval.requested"))[0].request.id,
      decision: "approve",
    });
    await belay.api.runs.resume.mutate({ runId });
    expect(await scenario.settled()).toMatchObject({
      verdict: "verified",
      receipt: { approvals: [{ tool: "run_command" }] },
    });
    expect((await scenario.events("agent.started")).map(({ resumed }) => resumed)).toEqual([undefined, true]);
    expect(provider.requests[3].text).toContain("The first words.");
    expect((await scenario.results()).filter(({ output }) => /^tagged-once/m.test(output))).toHaveLength(1);
  });
});
