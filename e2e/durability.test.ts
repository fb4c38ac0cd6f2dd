import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { connectAlone } from "@/cli/alone";
import { postmasterIn, startPostgresServer } from "@/server/database/testing/servers";
import { openJournal } from "@/server/journal/journal";
import { Lease } from "@/server/journal/lease";
import { readSettings } from "@/server/machine/settings";
import { FULL } from "@/server/machine/testing/full";
import { selectSandbox } from "@/server/sandbox/select";
import { workSolo } from "@/workers/solo";
import { FILE_IS_THERE, startBilling } from "./support/billing";
import { startLossyLink } from "./support/lossy-link";
import { call, CALCULATOR, calculatorContract, finish, fix, shell, together, write } from "./support/scripts";
import { BELAY, newSite, until } from "./support/site";

const site = newSite({ BELAY_ALLOW_HOSTS: "127.0.0.1" });
const scripts = new Map();
const SHORT_LEASE = { BELAY_LEASE_SECONDS: "2" };
let postgres, billing, provider, source, api, engine;

beforeAll(async () => {
  [postgres, billing] = await Promise.all([startPostgresServer(), startBilling()]);
  site.env.DATABASE_URL = postgres.url;
  source = site.repository(CALCULATOR);
  provider = await site.model(async ({ model, body, text }) => {
    const script = scripts.get(model);
    const replies = body.messages.filter(({ role }) => role === "assistant").length;
    const turn = (text.includes("You are a judge") ? script.judge : script)[replies];
    return typeof turn === "function" ? turn() : turn;
  });
  const { api: own, settings, journal } = await connectAlone(readSettings(site.env));
  api = own;
  engine = { settings, journal, sandbox: await selectSandbox(settings) };
});
afterAll(async () => {
  billing.close();
  await engine.journal.close();
  await site.remove();
  await postgres.stop();
});

function contractFor(name, script, fields = {}) {
  scripts.set(name, script);
  const agent = { model: `compatible/${name}` };
  return calculatorContract(source, { acceptance: FILE_IS_THERE, agent, ...fields });
}

const start = async (...terms) => (await api.runs.start.mutate({ contract: stringify(contractFor(...terms)) })).runId;
const requestsOf = (name) => provider.requests.filter(({ model }) => model === name);
const eventsOf = async (runId, wanted) =>
  (await api.runs.journal.query({ runId, afterSeq: 0 })).events.filter(({ type }) => !wanted || type === wanted);
const isFrozen = ({ pid }) => /\) T /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));

/** A process of its own that works on this run alone. */
const workerFor = (runId, env) => site.start(["resume", runId, "--json"], env);

async function frozenAt(point, runId) {
  const worker = workerFor(runId, { ...SHORT_LEASE, BELAY_CRASH_AT: point, BELAY_CRASH_WITH: "SIGSTOP" });
  await until(() => isFrozen(worker), "the worker to freeze");
  return worker;
}

/** Works in this process until `isEnough`, by default until the run finishes or needs a person. */
async function workOn(runId, isEnough = ({ status }) => status === "waiting" || status === "finished") {
  const stop = new AbortController();
  const working = workSolo(engine, runId, stop.signal);
  const view = await until(async () => {
    const now = await api.runs.get.query({ runId });
    return (await isEnough(now)) && now;
  });
  stop.abort();
  await working;
  return view;
}

async function approvedBill(ref) {
  const runId = await start(ref, [call("send_invoice", { ref }), finish], { tools: [billing.sendInvoice()] });
  const [{ id }] = (await workOn(runId)).pendingApprovals;
  await api.approvals.decide.mutate({ id, decision: "approve" });
  return runId;
}

describe.concurrent("a worker", () => {
  it("killed in a call, a checkpoint and a verdict leaves the next, with an empty disk, all that was paid for", async () => {
    const citations = [{ source: "file", name: "src/add.js", quote: "exports.add = (a, b) => a + b" }];
    const judge = [
      call("read_file", { path: "log" }),
      call("rule", { sentence: 1, decision: "holds", reason: "As quoted.", citations }),
    ];
    const script = Object.assign([together(shell("echo once >> log"), fix), finish], { judge });
    const runId = await start("killed", script, { acceptance: [...FILE_IS_THERE, "It adds."], judge: true });
    for (const point of ["call.after_run", "checkpoint.after_save:2", "verification.before_verdict"]) {
      const env = { BELAY_CRASH_AT: point, BELAY_HOME: join(site.folder, point.split(":")[0]) };
      expect((await workerFor(runId, env).ended).code, point).toBeNull();
    }

    expect((await workOn(runId)).verdict).toBe("verified");
    expect(JSON.stringify(await api.runs.diff.query({ runId })).match(/\+once/g)).toHaveLength(1);
    // The agent's two turns, the judge's two, and the judge's last again, whose reply died uncommitted.
    expect(requestsOf("killed").map(({ toolResults }) => toolResults.length)).toEqual([0, 2, 0, 1, 1]);
  });

  it("that froze after committing to an effect does not send it once another has taken over", async () => {
    const runId = await approvedBill("frozen");
    const frozen = await frozenAt("effect.after_intent", runId);
    const [{ id }] = (await workOn(runId)).unknownEffects;
    await api.effects.settle.mutate({ id, happened: false, reason: "It is not in the books." });
    await workOn(runId);
    const journal = await eventsOf(runId);

    await frozen.stop("SIGCONT");
    expect(billing.requestsFor("frozen")).toEqual([]);
    expect(await eventsOf(runId)).toEqual(journal);
  });

  it.runIf(FULL)("that froze before it made its folder leaves the new holder's alone", async () => {
    const gated = { approval_required: [{ path: "gated" }] };
    const runId = await start("folders", [fix, write("gated", "x"), finish], gated);
    const frozen = await frozenAt("lease.after_take", runId);
    const [{ id }] = (await workOn(runId)).pendingApprovals;
    expect((await frozen.stop("SIGCONT")).code).toBe(3);

    await api.approvals.decide.mutate({ id, decision: "approve" });
    expect((await workOn(runId)).verdict).toBe("verified");
    expect(await eventsOf(runId, "workspace.prepared")).toHaveLength(1);
  });

  it("that froze with the run's row locked holds nobody up for longer than its lease", async () => {
    const runId = await start("locked", [fix, finish], { approval_required: [{ path: "src/**" }] });
    const frozen = await frozenAt("release.in_transaction", runId);
    const [{ id }] = (await api.runs.get.query({ runId })).pendingApprovals;
    await api.approvals.decide.mutate({ id, decision: "approve" });
    expect((await workOn(runId)).verdict).toBe("verified");
    await frozen.stop("SIGCONT");
    expect((await api.runs.get.query({ runId })).status).toBe("finished");
  });

  it("that is told to stop sees its effect to the end, and hands the run over", async () => {
    const runId = await approvedBill("terminated");
    const worker = workerFor(runId);
    billing.onInvoice("terminated", async () => {
      void worker.stop("SIGTERM");
      // Long enough for a worker that gave no grace to hang up.
      await Promise.race([worker.ended, new Promise((resolve) => setTimeout(resolve, 300))]);
    });
    await worker.ended;
    const row = await engine.journal.database.prisma.run.findUnique({ where: { id: runId } });
    expect(row).toMatchObject({ status: "queued", leaseHolder: null });
    expect((await workOn(runId)).receipt).toMatchObject({ verdict: "verified", effects: [{ state: "verified" }] });
    expect(billing.requestsFor("terminated")).toHaveLength(1);
  });

  it.runIf(FULL)("whose commits were stored but not answered goes on, and stores nothing twice", async () => {
    const runId = await start("unanswered", [fix, finish]);
    const link = await startLossyLink(postgres.url, ['"model.replied"', '"verification.started"', '"run.finished"']);
    const { code } = await workerFor(runId, { DATABASE_URL: link.url }).ended;
    link.close();
    expect([code, link.left.size, requestsOf("unanswered").length]).toEqual([0, 0, 2]);
    expect(await eventsOf(runId, "run.leased")).toHaveLength(1);
  });

  it.runIf(FULL)("alone at the command line outlasts a crash of the embedded Postgres", async () => {
    const home = join(site.folder, "alone");
    const crash = () => {
      process.kill(postmasterIn(join(home, "postgres")), "SIGQUIT");
      return finish;
    };
    const contract = site.contract(contractFor("alone", [fix, crash]));
    const { code } = await site.start(["run", contract, "--json"], { BELAY_HOME: home, DATABASE_URL: "" }).ended;
    expect([code, requestsOf("alone").length]).toEqual([0, 2]);
  });

  const canMount = spawnSync("unshare", ["--mount", "mount", "-t", "tmpfs", "tmpfs", site.folder]).status === 0;
  it.runIf(FULL && canMount)(
    "on a full disk stops with the cause, and goes on once there is room (needs root)",
    async () => {
      const home = join(site.folder, "small");
      mkdirSync(home);
      const script = `mount -t tmpfs -o size=8m tmpfs "$BELAY_HOME" || exit
      "$0" resume "$1"; echo "exit $?"; rm "$BELAY_HOME/filler"; "$0" resume "$1" --json`;
      const fill = () => {
        spawnSync("dd", ["if=/dev/zero", "bs=64k", "count=200", `of=/proc/${shellProcess.pid}/root${home}/filler`]);
        return write("src/more.js", "x");
      };
      const runId = await start("full", [fix, fill, finish]);
      const env = { ...site.env, BELAY_HOME: home };
      const shellProcess = spawn("unshare", ["--mount", "sh", "-c", script, BELAY, runId], { env });
      let output = "";
      for (const stream of [shellProcess.stdout, shellProcess.stderr]) stream.on("data", (text) => (output += text));
      const [code] = await once(shellProcess, "close");

      expect(output).toMatch(/The disk that holds \S+ is full\. Make room on it\..*\nexit 4/);
      expect([code, requestsOf("full").length]).toEqual([0, 3]);
      expect(await eventsOf(runId, "call.finished")).toMatchObject(Array(3).fill({ status: "ok" }));
    },
  );
});

it("keeps a reply that came while Postgres was down, and nobody takes the run from its live worker", async () => {
  const other = await openJournal(engine.settings);
  onTestFinished(() => other.close());
  const restart = () =>
    new Promise((reply) => {
      void postgres.restart({ crash: true, meanwhile: async () => reply(finish) });
    });
  const runId = await start("restart", [fix, restart]);
  const worker = workerFor(runId);
  let hasEnded = false;
  void worker.ended.then(() => (hasEnded = true));
  await until(() => requestsOf("restart").length === 2);
  await until(async () => hasEnded || (await Lease.take(other, runId, "due").catch(() => undefined)));

  expect([hasEnded, (await worker.ended).code, requestsOf("restart").length]).toEqual([true, 0, 2]);
  expect(await eventsOf(runId, "run.leased")).toHaveLength(1);
});
