import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { Redis } from "ioredis";
import { describe, expect, it, onTestFinished } from "vitest";
import { startPostgresServer, startRedisServer } from "@/server/database/testing/servers";
import { FULL } from "@/server/machine/testing/full";
import { CALCULATOR, calculatorContract, finish, fix, shell, write } from "./support/scripts";
import { newSite, processesUnder, until } from "./support/site";

function siteForTest(env = {}) {
  const site = newSite(env);
  onTestFinished(() => site.remove());
  return site;
}

const contractIn = (site, fields = {}) => site.contract(calculatorContract(site.repository(CALCULATOR), fields));

/** A command that hangs, and can be found by its marker. */
function hang(name) {
  const marker = `hang-${name}-${process.pid}`;
  return {
    marker,
    turn: shell(
      `echo half > half; tee </dev/null; node -e 'setInterval(() => {}, 1000)' ${marker.replace("-", '-""')}`,
    ),
  };
}

it.runIf(FULL)("runs several commands at once on one new BELAY_HOME, and leaves no process", async () => {
  const site = siteForTest();
  await site.model((request) => (request.toolResults.length === 0 ? fix : finish));
  const contract = contractIn(site);
  const results = await Promise.all([
    ...[1, 2, 3].map(() => site.belay("run", contract, "--json")),
    site.belay("runs"),
    site.belay("token", "create", "x"),
  ]);
  expect(results.map(({ code }) => code)).toEqual([0, 0, 0, 0, 0]);
  expect((await site.belay("runs", "--json")).json.map(({ verdict }) => verdict)).toEqual([
    "verified",
    "verified",
    "verified",
  ]);
  expect(processesUnder(site.home)).toEqual([]);
});

describe.each(FULL ? ["SIGINT", "SIGKILL"] : ["SIGKILL"])("after %s in the middle of an approved command", (signal) => {
  it("no process stays, and resume goes on from the checkpoint without repeating the command", async () => {
    const site = siteForTest();
    const { marker, turn } = hang(signal);
    const model = await site.model([fix, turn, finish]);
    const { runId, pendingApprovals } = (
      await site.belay("run", contractIn(site, { approval_required: [{ command: "tee" }] }), "--json")
    ).json;
    await site.belay("approve", pendingApprovals[0].id);

    const first = site.start(["resume", runId]);
    await until(() => processesUnder(marker).length > 0, "the command to start");
    await first.stop(signal);
    await until(() => processesUnder(marker).length + processesUnder(site.home).length === 0, "every process to end");

    const { code, json } = await site.belay("resume", runId, "--json");
    expect([code, json.receipt.changed]).toEqual([0, [{ path: "src/add.js", change: "modified" }]]);
    expect(model.requests).toHaveLength(3);
    expect(model.requests[2].toolResults[1]).toContain("interrupted");
    expect(model.requests[2].text).toContain("built again from your last checkpoint");
  });
});

it.runIf(FULL)("loses nothing when resume lacks the key, or the workspace is gone", async () => {
  const site = siteForTest();
  await site.model([fix, write("gated", "x"), finish]);
  const { runId, pendingApprovals } = (
    await site.belay("run", contractIn(site, { approval_required: [{ path: "gated" }] }), "--json")
  ).json;
  await site.belay("approve", pendingApprovals[0].id);
  expect(await site.start(["resume", runId], { ANTHROPIC_API_KEY: "" }).ended).toMatchObject({
    code: 4,
    stderr: expect.stringContaining("ANTHROPIC_API_KEY"),
  });

  execFileSync("rm", ["-rf", join(site.home, "workspaces")]);
  const { code, json } = await site.belay("resume", runId, "--json");
  expect([code, json.receipt.changed.map(({ path }) => path)]).toEqual([0, ["gated", "src/add.js"]]);
});

it.runIf(FULL)("names the run when the server dies under it, and resumes it alone", async () => {
  const site = siteForTest();
  const model = await site.model([fix, { fault: "silence" }, finish]);
  const server = await site.up();
  const run = site.start(["run", contractIn(site), "--json"]);
  await until(() => model.requests.length === 2, "the second request");
  await server.stop("SIGKILL");
  const [, runId] = await run.printed(/belay resume (\w+)/);
  expect((await run.ended).code).toBe(4);
  await until(() => processesUnder(site.home).length === 0, "Postgres to stop");
  expect((await site.belay("resume", runId, "--json")).json.verdict).toBe("verified");
});

it.runIf(FULL)(
  "runs web and workers apart on DATABASE_URL and REDIS_URL, and survives a lost queue and a killed worker",
  async () => {
    const [postgres, redisServer] = await Promise.all([startPostgresServer(), startRedisServer()]);
    const redis = new Redis(redisServer.url);
    onTestFinished(async () => {
      redis.disconnect();
      await Promise.all([postgres.stop(), redisServer.stop()]);
    });
    const site = siteForTest({ DATABASE_URL: postgres.url, REDIS_URL: redisServer.url });
    const model = await site.model([fix, { fault: "silence" }, finish]);
    await site.up("up", "--no-worker");
    const workerOn = (disk) => site.start(["worker"], { BELAY_HOME: join(site.folder, disk) });

    const first = workerOn("first");
    const run = site.start(["run", contractIn(site), "--json"]);
    await until(() => model.requests.length === 2, "the second request");
    expect(await redis.keys("bull:belay-runs:run_*")).not.toEqual([]);
    await first.stop("SIGKILL");
    await redis.flushall();
    workerOn("second");

    const { code, json } = await run.ended;
    expect([code, json.receipt.turns, json.receipt.changed]).toEqual([
      0,
      2,
      [{ path: "src/add.js", change: "modified" }],
    ]);
    expect(processesUnder(site.home)).toEqual([]);
  },
);
