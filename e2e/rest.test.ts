import { execFile } from "node:child_process";
import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { beforeAll, expect, it, vi } from "vitest";
import { createClient, everyItem, statusOf } from "@/server/api/client";
import { operations } from "@/server/api/rest/operations";
import { appRouter } from "@/server/api/router";
import { log } from "@/server/machine/log";
import { FULL } from "@/server/machine/testing/full";
import { useGate } from "./support/gate";
import { restAt } from "./support/rest";
import { useEngine } from "./support/scenarios";
import { finish, fix, HAS_SOURCE, shell } from "./support/scripts";
import { ROOT, until, writeFiles } from "./support/site";
import { visitorAt } from "./support/visitor";

const engine = useEngine();
const gate = useGate(engine);
let rest, runId;

const raw = (path, { headers = {}, ...init } = {}) =>
  fetch(`${gate.url}/api/v1/${path}`, {
    ...init,
    headers: { authorization: `Bearer ${gate.token}`, "content-type": "application/json", ...headers },
  });

beforeAll(async () => {
  rest = await restAt(gate.url, gate.token);
  const fields = { acceptance: [HAS_SOURCE], approval_required: [{ command: "tee" }] };
  ({ runId } = await engine.run([shell("tee"), fix, finish], fields));
  const [{ id }] = (await rest.call("approvals.list")).items;
  await rest.call("approvals.get", { id });
  await rest.call("approvals.decide", { id, decision: "approve" });
  await until(async () => (await rest.call("runs.get", { runId })).status === "finished");
});

it("gives each procedure a route of its own, with a described result", () => {
  const names = rest.routes.map(({ operationId }) => operationId);
  expect(names.toSorted()).toEqual(Object.keys(appRouter._def.procedures).toSorted());
  expect(rest.routes.filter(({ responses }) => JSON.stringify(responses[200]).includes('"schema":{}'))).toEqual([]);
  expect(rest.routes.map(({ operationId, method, path }) => `${operationId} ${method} ${path}`)).toEqual(
    expect.arrayContaining([
      "runs.start post /api/v1/runs",
      "runs.list get /api/v1/runs",
      "runs.get get /api/v1/runs/{runId}",
      "runs.events get /api/v1/runs/{runId}/events",
      "runs.requestChanges post /api/v1/runs/{runId}/request-changes",
      "approvals.decide post /api/v1/approvals/{id}/decide",
      "receipts.get get /api/v1/receipts/{runId}",
      "metrics.summary get /api/v1/metrics/summary",
    ]),
  );
  expect(rest.document.components.schemas.RunView.required).toEqual([
    "runId",
    "status",
    "verdict",
    "stopReason",
    "pendingApprovals",
    "receipt",
  ]);
});

it("answers every query about a run as its schema says, and as tRPC does", async () => {
  const queries = operations().filter(
    ({ type, fields }) => type === "query" && fields.required.every((name) => name === "runId"),
  );
  const answered = [];
  for (const { name, fields } of queries) {
    const { status } = await rest.send(name, "runId" in fields.properties ? { runId } : {});
    if (status === 200) answered.push(name);
  }
  expect(answered).toEqual(
    expect.arrayContaining(["runs.get", "runs.list", "runs.journal", "receipts.get", "metrics.summary"]),
  );
  expect(await rest.call("runs.get", { runId })).toEqual(await engine.api.runs.get.query({ runId }));
  expect((await rest.call("runs.list", { limit: 1, awaitingReview: true })).items).toMatchObject([{ runId }]);
  expect((await rest.call("memory.list", { status: ["active", "waiting"] })).items).toEqual([]);
});

it("refuses every route with no token, and to a role that is too weak", async () => {
  const { token: viewer } = await engine.api.tokens.create.mutate({ name: "viewer", role: "viewer" });
  for (const { operationId: name, path, method, "x-belay-role": role } of rest.routes) {
    const ask = (authorization) => raw(path.slice("/api/v1/".length), { method, headers: { authorization } });
    expect([name, (await ask("")).status]).toEqual([name, 401]);
    if (role !== "viewer") expect([name, (await ask(`Bearer ${viewer}`)).status]).toEqual([name, 403]);
  }
});

it("streams a run's events from the last one seen", async () => {
  const stream = await (await raw(`runs/${runId}/events`, { headers: { "last-event-id": "3" } })).text();
  const { events } = await rest.call("runs.journal", { runId, afterSeq: 3 });
  expect([...stream.matchAll(/^data: (\{"seq".*)$/gm)].map(([, data]) => JSON.parse(data))).toEqual(events);
});

const post = (body, headers?) => ({ method: "POST", body, headers });
it.each([
  ["runs?cursor=abc", {}, 400, "cursor: must be the nextCursor"],
  ["secrets?cursor=12", {}, 400, "cursor: must be the nextCursor"],
  ["runs?limit=many", {}, 400, "limit"],
  ["runs?limit=1&limit=2", {}, 400, "limit: give it once"],
  ["runs?statu=queued", {}, 400, 'no field "statu". It takes cursor, limit, status'],
  ["runs/%00", {}, 400, "runId"],
  ["runs/%ff", {}, 400, "percent-encoded"],
  ["runs/run_none", {}, 404, "no run"],
  ["runs/run_none/events", {}, 404, "no run"],
  ["deliveries/msg_none/redeliver", post(), 404, "no delivery"],
  ["nothing", {}, 404, "/api/openapi.json"],
  ["runs", { method: "DELETE" }, 405, "POST or GET"],
  ["runs", post("{"), 400, "not JSON"],
  ["runs", post("[]"), 400, "JSON object"],
  ["runs", post('{"__proto__": {}}'), 400, 'no field "__proto__"'],
  ["runs", post('{"contract": "objective: x\\nacceptence: []"}'), 400, 'Did you mean "acceptance"?'],
  ["runs/run_a/cancel", post('{"runId": "run_b"}'), 400, "in the path alone"],
  ["runs", post("contract=x", { "content-type": "text/plain" }), 415, "application/json"],
  ["runs", post("{}", { origin: "http://elsewhere.invalid" }), 403, "other sites"],
  ["runs", post(JSON.stringify({ contract: "x".repeat(5 * 2 ** 20) })), 413, "larger than"],
])("refuses %s clearly (%#)", async (path, init, status, message) => {
  const response = await raw(path, init);
  expect([response.status, (await response.json()).message]).toEqual([status, expect.stringContaining(message)]);
});

it("pages a list that is whole by default, also while its items are removed", async () => {
  const belay = createClient({ url: `${gate.url}/`, token: gate.token });
  const names = ["A", "B", "C", "a", "b"];
  for (const name of names) await belay.secrets.set.mutate({ name, value: `the value of ${name}` });
  expect(await belay.secrets.list.query()).toMatchObject({ items: { length: 5 }, nextCursor: null });
  const removed = [];
  for await (const { name } of everyItem((cursor) => belay.secrets.list.query({ cursor, limit: 2 }))) {
    removed.push((await belay.secrets.remove.mutate({ name })).name);
  }
  expect(removed).toEqual(names);

  const points = [];
  for await (const point of everyItem((cursor) => belay.runs.checkpoints.query({ runId, cursor, limit: 1 })))
    points.push(point);
  expect(points.length).toBeGreaterThan(1);
  expect(points).toEqual((await belay.runs.checkpoints.query({ runId })).items);
  expect(statusOf(await belay.runs.get.query({ runId: "run_none" }).catch((error) => error))).toBe(404);
});

it.runIf(FULL)("gives another project a typed client, with none of the server's source", async () => {
  const project = join(engine.site.folder, "integration");
  const installed = join(project, "node_modules", "belay");
  const compilerOptions = { strict: true, module: "nodenext", target: "es2022", lib: ["esnext", "dom"], types: [] };
  writeFiles(project, {
    "package.json": '{ "type": "module" }',
    "tsconfig.json": JSON.stringify({ compilerOptions, files: ["main.ts"] }),
    "main.ts": `
      import { createClient, everyItem, type Inputs, type Receipt } from "belay/client";
      const belay = createClient(${JSON.stringify({ url: gate.url, token: gate.token })});
      const types: string[] = [];
      for await (const { runId } of everyItem((cursor) => belay.runs.list.query({ cursor }))) {
        const receipt: Receipt = await belay.receipts.get.query({ runId });
        await new Promise<void>((onComplete, onError) =>
          belay.runs.events.subscribe({ runId }, { onData: ({ data }) => types.push(data.type), onComplete, onError }));
        console.log(receipt.verdict, types[0], types.at(-1));
        // @ts-expect-error
        void receipt.verdikt;
      }
      // @ts-expect-error
      const answer: Inputs["approvals"]["decide"] = { id: "a", decision: "maybe" };`,
  });
  mkdirSync(installed, { recursive: true });
  for (const path of ["package.json", "dist/client"])
    cpSync(join(ROOT, path), join(installed, path), { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), join(installed, "node_modules"));
  const run = (program, ...args) => promisify(execFile)(program, args, { cwd: project }).catch((error) => error);
  expect((await run(join(ROOT, "node_modules/.bin/tsc"))).stdout).toBe("");
  expect(await run(process.execPath, "main.js")).toMatchObject({ stdout: "verified run.created run.finished\n" });
});

it("tells a caller only the reference of an unexpected error, and the log its cause", async ({ onTestFinished }) => {
  const { pool } = engine.journal.database;
  const logged = vi.spyOn(log, "error").mockImplementation(() => {});
  await pool.query("ALTER TABLE projects ADD CONSTRAINT inner_detail CHECK (name <> 'unlucky')");
  onTestFinished(async () => {
    logged.mockRestore();
    await pool.query("ALTER TABLE projects DROP CONSTRAINT inner_detail");
  });
  const input = { name: "unlucky" };
  for (const path of ["/api/trpc/projects.create", "/api/v1/projects"]) {
    logged.mockClear();
    const response = await visitorAt(gate.url, gate.token).post(path, input);
    const text = await response.text();
    const [[{ err, reference }]] = logged.mock.calls;
    expect([response.status, err.message]).toEqual([500, expect.stringContaining("inner_detail")]);
    expect(text).toContain(`Its log has the cause, under ${reference}.`);
    expect(text).not.toContain("inner_detail");
  }
  await expect(engine.api.projects.create.mutate(input), "the operator").rejects.toThrow("inner_detail");
});
