import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { createServer } from "node:http2";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { describe, expect, it, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { startPostgresServer, startRedisServer } from "@/server/database/testing/servers";
import { fromCondaForge } from "@/server/machine/testing/conda-forge";
import { FULL } from "@/server/machine/testing/full";
import { freePort } from "@/server/machine/testing/processes";
import { traceIdOf } from "@/server/telemetry/traces/ids";
import { outline, startCollector } from "./support/collector";
import { CALCULATOR, calculatorContract, finish, fix, HAS_SOURCE, shell } from "./support/scripts";
import { newSite, until } from "./support/site";

const SCRAPER = "a-token-for-the-metrics-alone";

function siteWith(env = {}) {
  const site = newSite(env);
  onTestFinished(site.remove);
  const contract = (turns, fields = {}) =>
    site.contract(
      calculatorContract(site.repository(CALCULATOR), {
        acceptance: [HAS_SOURCE],
        agent: { model: site.replay(turns) },
        ...fields,
      }),
    );
  const worker = async (moreEnv = {}) => {
    const started = site.start(["worker", "--port", "0"], moreEnv);
    const [, url] = await started.printed(/metrics are at (\S+)\n/);
    const failing = async () =>
      (await (await fetch(`${url}/api/ready`)).json()).checks.filter(({ ok }) => !ok).map(({ name }) => name);
    return { ...started, url, failing };
  };
  return { site, contract, worker };
}

async function collecting() {
  const collector = await startCollector();
  onTestFinished(collector.close);
  return collector;
}

describe.runIf(FULL)("traces", () => {
  it("are one for a run whose worker is killed, with its subagent inside", async () => {
    const collector = await collecting();
    const { site, contract, worker } = siteWith(collector.env);
    const { url } = await site.up("up", "--no-worker");
    expect((await fetch(`${url}/api/ready`)).status).toBe(503);
    expect((await fetch(`${url}/api/ready?exclude=queue,sandbox,worker`)).status).toBe(200);

    // It dies with all its spans unsent.
    const first = await worker({ BELAY_CRASH_AT: "call.after_intent:2", OTEL_BSP_SCHEDULE_DELAY: "600000" });
    const delegate = { calls: [{ tool: "delegate", args: { task: "Fix it." }, child: [fix, finish] }] };
    const running = site.start(["run", contract([shell("true"), shell("sleep 0"), delegate, finish]), "--json"]);
    await first.ended;
    expect((await site.belay("workers", "--json")).json.workers).toMatchObject([{ state: "lost", busy: 0 }]);
    await worker();
    const { runId } = (await running.ended).json;

    const isWhole = (spans) => spans?.filter(({ name }) => name === "invoke_agent").length === 2 && spans;
    const spans = await until(() => isWhole(collector.traceOf(runId)), "the trace");
    const names = outline(spans);
    expect(names).toHaveLength(collector.spans.length);
    expect(names).toEqual(
      expect.arrayContaining([
        "    execute_tool run_command",
        "    execute_tool run_command (interrupted)",
        "  invoke_agent",
        "      execute_tool write_file",
      ]),
    );
    expect(new Set(spans.map(({ attributes }) => attributes["belay.lease.epoch"])).size).toBeGreaterThan(2);
  });

  it("leave a command that works alone as protobuf by default, and as gRPC", async () => {
    const collector = await collecting();
    const calls = [];
    const grpc = createServer(async (request, response) => {
      calls.push({ path: request.url, body: await buffer(request) });
      response.setHeader("content-type", "application/grpc");
      response.addTrailers({ "grpc-status": "0" });
      response.end(Buffer.alloc(5));
    });
    await once(grpc.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void grpc.close());
    const { site, contract } = siteWith();
    const traceFrom = async (env) => {
      const { json, stderr } = await site.start(["run", contract([fix, finish]), "--json"], env).ended;
      expect(stderr).not.toContain('"level"');
      return Buffer.from(traceIdOf(json.runId), "hex");
    };

    const overHttp = await traceFrom({ OTEL_EXPORTER_OTLP_ENDPOINT: collector.env.OTEL_EXPORTER_OTLP_ENDPOINT });
    const { headers, body } = collector.requests.at(-1);
    expect(headers["content-type"]).toBe("application/x-protobuf");
    expect([body.includes(overHttp), body.includes("invoke_agent")]).toEqual([true, true]);

    const endpoint = `http://127.0.0.1:${grpc.address().port}`;
    const overGrpc = await traceFrom({ OTEL_EXPORTER_OTLP_ENDPOINT: endpoint, OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" });
    expect(calls.at(-1).path).toBe("/opentelemetry.proto.collector.trace.v1.TraceService/Export");
    expect(calls.at(-1).body.includes(overGrpc)).toBe(true);

    const sent = collector.requests.length;
    await traceFrom({ ...collector.env, OTEL_TRACES_SAMPLER: "traceidratio", OTEL_TRACES_SAMPLER_ARG: "0" });
    expect(collector.requests).toHaveLength(sent);
  });

  it("go on past a batch that a gRPC collector calls invalid", async () => {
    const grpc = createServer(async (request, response) => {
      await buffer(request);
      response.setHeader("content-type", "application/grpc");
      response.addTrailers({ "grpc-status": "3" });
      response.end(Buffer.alloc(5));
    });
    await once(grpc.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void grpc.close());
    const { site, contract } = siteWith({
      OTEL_EXPORTER_OTLP_ENDPOINT: `http://127.0.0.1:${grpc.address().port}`,
      OTEL_EXPORTER_OTLP_PROTOCOL: "grpc",
    });
    const { stderr } = await site.start(["run", contract([fix, finish]), "--json"]).ended;
    expect(stderr).toContain("which are dropped");
    expect(stderr).not.toContain("will try again");
  });

  it("load no exporter unless they are configured", async () => {
    const collector = await collecting();
    const { site, contract } = siteWith({ NODE_DEBUG: "esm" });
    const loads = async (env) =>
      /\/otlp-[A-Z0-9]+\.js|exporter-trace-otlp/.test(
        (await site.start(["run", contract([finish])], env).ended).stderr,
      );
    expect([await loads({}), await loads(collector.env)]).toEqual([false, true]);
  });
});

describe.runIf(FULL)("a worker alone", () => {
  it("is scraped by Prometheus, as a server is", async () => {
    const programs = await fromCondaForge("prometheus");
    const { site, contract, worker } = siteWith({ BELAY_METRICS_TOKEN: SCRAPER });
    const server = await site.up("up", "--no-worker");
    const alone = await worker();
    await site.belay("run", contract([fix, finish]));
    expect((await fetch(`${alone.url}/api/metrics`)).status).toBe(401);
    expect((await fetch(`${alone.url}/api/trpc/runs.list`)).status).toBe(404);

    const job = {
      job_name: "belay",
      scrape_interval: "5s",
      metrics_path: "/api/metrics",
      authorization: { credentials: SCRAPER },
      static_configs: [{ targets: [server.url, alone.url].map((url) => new URL(url).host) }],
    };
    writeFileSync(join(site.folder, "prometheus.yml"), stringify({ scrape_configs: [job] }));
    const address = `127.0.0.1:${await freePort()}`;
    const prometheus = spawn(join(programs, "prometheus"), [`--web.listen-address=${address}`], { cwd: site.folder });
    const ended = once(prometheus, "close");
    onTestFinished(async () => void (prometheus.kill(), await ended));
    let log = "";
    prometheus.stderr.on("data", (text) => (log += text));
    await until(() => log.includes("Server is ready"), "Prometheus");
    const valueOf = async (query) => {
      const answer = await fetch(`http://${address}/api/v1/query?${new URLSearchParams({ query })}`);
      return answer.ok && Number((await answer.json()).data.result[0]?.value[1]);
    };

    await until(async () => (await valueOf("sum(up)")) === 2, "both scrapes");
    const queries = ["sum(belay_runs_finished_total)", "max(belay_worker_slots)", "min(belay_ready)"];
    expect(await Promise.all(queries.map(valueOf))).toEqual([1, 8, 1]);
  });

  it("says which of its dependencies has failed, and shows as silent while it is frozen", async () => {
    const [postgres, redis] = await Promise.all([startPostgresServer(), startRedisServer()]);
    onTestFinished(() => Promise.all([postgres.stop(), redis.stop()]).then(() => {}));
    const servers = { DATABASE_URL: postgres.url, REDIS_URL: redis.url };
    const { site, worker } = siteWith({ ...servers, BELAY_LEASE_SECONDS: "3", BELAY_METRICS_TOKEN: SCRAPER });
    const scratch = join(site.folder, "scratch");
    mkdirSync(scratch);
    chmodSync(site.folder, 0o755);
    const alone = await worker({ TMPDIR: scratch });
    const fails = (...names) =>
      until(async () => String(await alone.failing()) === String(names), `the checks "${names}" to fail`);
    const states = async () => (await site.belay("workers", "--json")).json.workers.map(({ state }) => state);
    await fails();

    await postgres.restart({
      async meanwhile() {
        expect((await alone.failing())[0]).toBe("database");
        const metrics = await fetch(`${alone.url}/api/metrics`, { headers: { authorization: `Bearer ${SCRAPER}` } });
        expect(await metrics.text()).toContain('belay_ready{check="database"} 0');
      },
    });
    await fails();

    process.kill(alone.pid, "SIGSTOP");
    await until(async () => (await states())[0] === "silent").finally(() => process.kill(alone.pid, "SIGCONT"));

    // A sandbox needs a folder there.
    renameSync(scratch, `${scratch}-away`);
    await fails("sandbox");
    renameSync(`${scratch}-away`, scratch);
    await redis.stop();
    await fails("queue");

    expect((await alone.stop()).code).toBe(0);
    expect(await states()).toEqual([]);
  });

  it.each([
    ["BELAY_LOG_LEVEL", "loud"],
    ["BELAY_METRICS_TOKEN", "short"],
  ])("refuses %s=%s at its start", async (name, value) => {
    const { code, stderr } = await siteWith({ [name]: value }).site.belay("worker");
    expect([code, stderr]).toEqual([4, expect.stringContaining(`${name} must be`)]);
  });
});
