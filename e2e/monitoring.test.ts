import { afterAll, beforeAll, describe, expect, it, vi } from "vitest";
import { appRouter } from "@/server/api/router";
import { openJournal } from "@/server/journal/journal";
import { readSettings } from "@/server/machine/settings";
import { spansOf } from "@/server/telemetry/traces/spans";
import { startHeartbeat } from "@/workers/heartbeat";
import { outline, startCollector } from "./support/collector";
import { useServer } from "./support/scenarios";
import { call, finish, fix, HAS_SOURCE, shell } from "./support/scripts";
import { until } from "./support/site";

const SCRAPER = "a-token-for-the-metrics-alone";
const PRIVATE = /Whisper|hush/i;

const collector = await startCollector();
const server = useServer({
  ...collector.env,
  OTEL_EXPORTER_OTLP_HEADERS: "x-tenant=blue",
  OTEL_RESOURCE_ATTRIBUTES: "deployment.environment.name=test",
  BELAY_METRICS_TOKEN: SCRAPER,
});
const get = (path, token?) => fetch(server.url + path, { headers: token ? { authorization: `Bearer ${token}` } : {} });

let run, spans, journal;

beforeAll(async () => {
  journal = await openJournal(readSettings(server.site.env));
  const script = [{ text: "Whisper.", ...shell("echo hush") }, call("hush hush", {}), fix, finish];
  const contract = { objective: "Whisper a sum.", acceptance: [HAS_SOURCE], approval_required: [{ command: "echo" }] };
  // Nothing that is committed meanwhile may be lost.
  collector.status = 401;
  run = await server.run(script, contract);
  await until(() => collector.refusals > 0, "a refused export");
  collector.status = 200;
  await server.api.approvals.decide.mutate({ id: run.pendingApprovals[0].id, decision: "approve" });
  spans = await until(() => collector.traceOf(run.runId), "the trace");
});
afterAll(async () => {
  collector.close();
  await journal.close();
});

describe("a trace", () => {
  it("has every step of the run, although the collector was away for the first", () => {
    expect(outline(spans)).toEqual([
      "invoke_agent",
      "  prepare_workspace",
      "  attempt",
      "    chat",
      "    await_approval run_command",
      "    execute_tool run_command",
      "    chat",
      "    execute_tool unknown (refused)",
      "    chat",
      "    execute_tool write_file",
      "    chat",
      "    execute_tool finish",
      "    verify",
      "      check",
    ]);
    expect(collector.spans).toHaveLength(spans.length);
    expect(collector.requests[0]).toMatchObject({ url: "/v1/traces", headers: { "x-tenant": "blue" } });
    expect(spans[0].resource).toMatchObject({ "service.name": "belay", "deployment.environment.name": "test" });
  });

  it("follows the GenAI conventions, with the tokens that the receipt counts", async () => {
    const { cost } = await server.api.receipts.get.query({ runId: run.runId });
    const chats = spans.filter(({ attributes }) => attributes["gen_ai.operation.name"] === "chat");
    const total = (name) => chats.reduce((sum, { attributes }) => sum + attributes[`gen_ai.usage.${name}`], 0);
    expect([total("input_tokens"), total("output_tokens")]).toEqual([cost.inputTokens, cost.outputTokens]);
    const model = run.model.split("/")[1];
    expect(chats[0]).toMatchObject({
      name: `chat ${model}`,
      kind: 3,
      attributes: {
        "gen_ai.provider.name": "anthropic",
        "gen_ai.request.model": model,
        "gen_ai.conversation.id": run.runId,
        "gen_ai.response.finish_reasons": ["tool_call"],
      },
    });
    expect(spans.find(({ name }) => name === "invoke_agent").attributes["belay.verdict"]).toBe("verified");
    expect(spans.find(({ name }) => name === "execute_tool unknown").status.code).toBe(2);
  });

  it("holds no text of the objective, the model or a tool, unless that is asked for", async () => {
    expect(JSON.stringify(spans)).not.toMatch(PRIVATE);
    const told = spansOf(undefined, await run.events(), true).spans.map(({ attributes }) => attributes);
    const [{ parts }] = JSON.parse(told.find((each) => each["gen_ai.output.messages"])["gen_ai.output.messages"]);
    expect(parts).toMatchObject([{ content: "Whisper." }, { type: "tool_call", arguments: { command: "echo hush" } }]);
    expect(told.find((each) => each["gen_ai.tool.name"] === "run_command")["gen_ai.tool.call.result"]).toMatch(/hush/);
  });

  it("is the same wherever its journal is cut into exports", async () => {
    const events = await run.events();
    let state;
    const singly = events.flatMap((event) => {
      const next = spansOf(state, [event], false);
      state = JSON.parse(JSON.stringify(next.state));
      return next.spans;
    });
    expect(singly).toEqual(spansOf(undefined, events, false).spans);
  });
});

it("logs a run's course as JSON, with its ids and none of its text", () => {
  const lines = server.output.stderr.split("\n").flatMap((line) => (line.startsWith("{") ? JSON.parse(line) : []));
  const own = lines.filter(({ runId }) => runId === run.runId);
  expect(own.at(0)).toMatchObject({ level: 30, event: "run.leased", workerId: expect.stringMatching(/^wrk_/) });
  expect(own.at(-1)).toMatchObject({ event: "run.finished", verdict: "verified", traceId: spans[0].traceId });
  expect(lines.filter(({ msg }) => msg.startsWith("Could not export traces"))).toHaveLength(1);
  expect(JSON.stringify(lines)).not.toMatch(PRIVATE);
});

describe("the metrics", () => {
  it("are for their own token, and for those who run the installation", async () => {
    const owners = (await server.site.belay("token", "create", "scraper", "--role", "owner")).stdout.trim();
    const statuses = [undefined, "wrong", server.token, owners, SCRAPER].map((token) => get("/api/metrics", token));
    expect((await Promise.all(statuses)).map(({ status }) => status)).toEqual([401, 401, 403, 200, 200]);
    expect((await get("/api/trpc/runs.list", SCRAPER)).status).toBe(401);
  });

  it("count what the run did", async () => {
    const { cost } = await server.api.receipts.get.query({ runId: run.runId });
    const text = await (await get("/api/metrics", SCRAPER)).text();
    const labels = `provider="anthropic",model="${run.model.split("/")[1]}"`;
    expect(text.split("\n")).toEqual(
      expect.arrayContaining([
        'belay_runs_finished_total{verdict="verified"} 1',
        `belay_model_requests_total{${labels},outcome="ok"} 4`,
        `belay_model_tokens_total{${labels},type="input"} ${cost.inputTokens}`,
        'belay_tool_calls_total{tool="run_command",status="ok"} 1',
        'belay_tool_calls_total{tool="unknown",status="refused"} 1',
        'belay_http_request_duration_seconds_count{route="metrics",code="401"} 2',
        'belay_inbox_items{kind="receipt"} 1',
        'belay_workers{state="up"} 1',
        'belay_ready{check="queue"} 1',
      ]),
    );
    expect(text).not.toMatch(PRIVATE);
  });
});

it("is ready until the database has a migration that it does not know, and healthy all along", async () => {
  const { pool } = journal.database;
  const { checks } = await (await get("/api/ready")).json();
  expect(checks.map(({ name, ok }) => ok && name)).toEqual(["database", "migrations", "queue", "sandbox", "worker"]);
  await pool.query(
    "INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at) VALUES ('x', '', '9999_next', now())",
  );
  const paths = ["/api/ready", "/api/ready?exclude=migrations,worker", "/api/ready?exclude=disk", "/api/health"];
  const answers = await Promise.all(paths.map((path) => get(path)));
  await pool.query("DELETE FROM _prisma_migrations WHERE id = 'x'");
  expect(answers.map(({ status }) => status)).toEqual([503, 200, 400, 200]);
  expect((await answers[0].json()).checks[1].detail).toContain("A newer Belay");
  expect(await answers[3].json()).toEqual({ status: "ok" });
});

it("beats on after heartbeats that failed for lack of file descriptors", async () => {
  const outOfFiles = () => {
    throw Object.assign(new Error("EMFILE: too many open files"), { code: "EMFILE" });
  };
  const rss = vi
    .spyOn(process.memoryUsage, "rss")
    .mockImplementationOnce(outOfFiles)
    .mockImplementationOnce(outOfFiles);
  const engine = { settings: {}, journal: { ...journal, leaseMs: 600 }, sandbox: { facts: {} } };
  const stop = await startHeartbeat(engine, { id: "wrk_short", slots: 1, queue: { backlog: async () => 0 } });
  await until(() => journal.database.prisma.worker.count({ where: { id: "wrk_short" } }), "a heartbeat");
  await stop();
  expect(rss.mock.calls.length).toBeGreaterThan(2);
  rss.mockRestore();
});

it("shows a worker's runs to their own organisation alone, and its machine to the operator alone", async () => {
  let resolve;
  const turn = new Promise((given) => (resolve = given));
  const { runId } = await server.start([turn], { name: "in-hand", acceptance: [] });
  const own = await until(async () => {
    const status = await server.api.workers.status.query();
    return status.workers[0].busy === 1 && status.queues[0].running === 1 && status;
  });
  expect(own.workers).toMatchObject([{ state: "up", slots: 8, runs: [{ runId, name: "in-hand" }], machine: null }]);

  const caller = { organisationId: "org_other", role: "owner", actor: { kind: "person", id: "usr_x", name: "Owner" } };
  const theirs = await appRouter
    .createCaller({ settings: readSettings(server.site.env), journal, caller })
    .workers.status();
  expect(theirs).toMatchObject({ workers: [{ busy: 1, runs: [], machine: null }], queues: [] });
  expect((await server.site.belay("workers")).stdout).toMatch(/up +1 of 8 .* \d+ on .*in-hand.*Default +1/s);
  resolve(finish);
});
