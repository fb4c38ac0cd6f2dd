import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { appRouter } from "@/server/api/router";
import { operator } from "@/server/auth/caller";
import { createToken } from "@/server/auth/tokens";
import { openDatabase } from "@/server/database/connect";
import { readSettings } from "@/server/machine/settings";
import { useServer } from "./support/scenarios";
import { finish, fix, shell } from "./support/scripts";
import { git } from "./support/site";

const server = useServer();

function send(name, input, { token = server.token, headers = {} } = {}) {
  const options = {
    headers: { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }), ...headers },
  };
  const url = `${server.url}/api/trpc/${name}`;
  if (appRouter._def.procedures[name]._def.type === "mutation")
    return fetch(url, { ...options, method: "POST", body: JSON.stringify(input) });
  return fetch(input === undefined ? url : `${url}?input=${encodeURIComponent(JSON.stringify(input))}`, options);
}
const dataOf = async (name, input?) => (await (await send(name, input)).json()).result.data;
const eventIds = async (response) => [...(await response.text()).matchAll(/^id: (\d+)$/gm)].map(([, id]) => Number(id));
const sentences = (objective) =>
  stringify({ objective, agent: { model: `replay/${server.site.contract([{ text: "Done." }])}` } });

describe("with no token", () => {
  it.each(Object.keys(appRouter._def.procedures))("%s gives 401", async (name) => {
    for (const token of [null, "belay_wrong"]) expect((await send(name, {}, { token })).status).toBe(401);
  });

  it("health answers, and every page leads to the sign-in", async () => {
    expect((await fetch(`${server.url}/api/health`)).status).toBe(200);
    for (const path of ["/", "/runs", "/approvals", "/contracts/new", "/welcome?token=guess"]) {
      expect((await fetch(server.url + path, { redirect: "manual" })).headers.get("location")).toMatch(/^\/sign-in\?/);
    }
    expect((await fetch(`${server.url}/api/auth/sign-up/email`, { method: "POST" })).status).toBe(401);
  });

  it("a path that only begins like a public one is not public", async () => {
    const socket = connect(Number(new URL(server.url).port), "127.0.0.1");
    socket.write("GET /_next/static/../../runs HTTP/1.1\r\nHost: belay\r\nConnection: close\r\n\r\n");
    expect(await text(socket)).toContain("location: /sign-in?next=%2Fruns");
  });

  it("the server listens on loopback alone", () => {
    expect(new URL(server.url).hostname).toBe("127.0.0.1");
  });
});

it("takes a run from start to an accepted branch in plain JSON", async () => {
  const { runId, source } = await server.start([shell("git tag v1"), fix, finish], {
    approval_required: [{ command: "git tag" }],
  });
  const stream = await send("runs.events", { runId });
  expect(stream.headers.get("content-type")).toContain("text/event-stream");
  const ids = eventIds(stream);

  await expect
    .poll(() => dataOf("approvals.list"), { timeout: 60_000 })
    .toMatchObject({ items: [{ runId, tool: "run_command" }] });
  expect((await send("receipts.get", { runId })).status).toBe(409);
  const [{ id }] = (await dataOf("approvals.list")).items;
  expect((await send("approvals.decide", { id, decision: "approve" })).status).toBe(200);
  expect((await send("approvals.decide", { id, decision: "deny" })).status).toBe(409);

  const seen = await ids;
  expect(seen).toEqual(seen.map((_, index) => index + 1));
  expect(await eventIds(await send("runs.events", { runId, lastEventId: "5" }))).toEqual(seen.slice(5));
  expect(await eventIds(await send("runs.events", { runId }, { headers: { "last-event-id": "7" } }))).toEqual(
    seen.slice(7),
  );

  const view = await dataOf("runs.get", { runId });
  expect(view).toMatchObject({
    runId,
    status: "finished",
    verdict: "verified",
    stopReason: null,
    pendingApprovals: [],
  });
  expect(await dataOf("receipts.get", { runId })).toEqual(view.receipt);

  const answers = await Promise.all([send("runs.accept", { runId }), send("runs.accept", { runId })]);
  expect(answers.map(({ status }) => status).toSorted()).toEqual([200, 409]);
  expect(git(source, "rev-parse", `belay/${runId}^{tree}`)).toBe(view.receipt.resultTree);
  expect(await dataOf("metrics.summary")).toMatchObject({
    runs: 1,
    verdicts: { verified: 1 },
    accepted: 1,
    cost: { usd: view.receipt.cost.usd },
  });
});

it("starts one run for one idempotency key, and refuses the key for another contract", async () => {
  const input = { contract: sentences("Once."), idempotencyKey: "key" };
  const [first, second] = await Promise.all([dataOf("runs.start", input), dataOf("runs.start", input)]);
  expect(second).toEqual(first);
  expect((await send("runs.start", { ...input, contract: sentences("Twice.") })).status).toBe(409);
});

it("lists runs newest first, a page at a time", async () => {
  for (const objective of ["One.", "Two.", "Three."]) await dataOf("runs.start", { contract: sentences(objective) });
  const first = await dataOf("runs.list", { limit: 2 });
  const second = await dataOf("runs.list", { limit: 1, cursor: first.nextCursor });
  expect([...first.items, ...second.items].map(({ name }) => name)).toEqual(["Three.", "Two.", "One."]);
  expect((await dataOf("runs.list")).nextCursor).toBeNull();
});

it("shows another organisation nothing", async () => {
  const { runId, pendingApprovals } = await server.run([shell("tee")], { approval_required: [{ command: "tee" }] });
  const database = await openDatabase(readSettings(server.site.env));
  await database.prisma.organisation.create({ data: { id: "org_other", name: "Other" } });
  const { token } = await createToken(database, { ...operator(), organisationId: "org_other" }, "other");
  await database.close();

  for (const name of [
    "runs.get",
    "runs.events",
    "runs.journal",
    "runs.diff",
    "runs.contract",
    "runs.resume",
    "runs.accept",
    "receipts.get",
    "receipts.evidence",
  ]) {
    expect([name, (await send(name, { runId }, { token })).status]).toEqual([name, 404]);
  }
  expect((await send("approvals.decide", { id: pendingApprovals[0].id, decision: "approve" }, { token })).status).toBe(
    404,
  );
  for (const name of ["runs.list", "approvals.list"])
    expect((await (await send(name, {}, { token })).json()).result.data.items).toEqual([]);
});

it.each([
  [
    "runs.start",
    { contract: "objective: x\nacceptence: []" },
    400,
    'contract:2:1 unknown key "acceptence". Did you mean "acceptance"?',
  ],
  ["runs.start", { contract: "objective: x\0" }, 400, "NUL"],
  ["runs.start", { contract: "objective: x" }, 400, "names no model"],
  [
    "runs.start",
    { contract: "objective: x\nworkspace: { source: . }\nagent: { model: anthropic/m }" },
    400,
    "absolute path",
  ],
  ["runs.start", { contract: "x".repeat(5 * 2 ** 20) }, 413, ""],
  ["runs.get", { runId: "run_none" }, 404, "no run"],
  ["runs.get", { runId: "\0" }, 400, "runId"],
  ["runs.list", { cursor: "abc" }, 400, "cursor"],
  ["runs.list", { cursor: "1".repeat(17_000) }, 431, "Shorten the query"],
])("refuses bad input to %s clearly (%#)", async (name, input, status, message) => {
  const response = await send(name, input);
  const { error } = await response.json();
  expect([response.status, error.message]).toEqual([status, expect.stringContaining(message)]);
  expect(error.data.stack).toBeUndefined();
});

it("refuses a request that another site's page made", async () => {
  expect((await send("tokens.create", { name: "x" }, { headers: { origin: "http://elsewhere.invalid" } })).status).toBe(
    403,
  );
});

it("serves a command line that has only BELAY_URL and BELAY_TOKEN", async () => {
  const remote = { BELAY_HOME: `${server.site.folder}/unused`, BELAY_URL: server.url };
  const result = await server.site.start(["run", server.site.contract(sentences("Remote.")), "--json"], {
    ...remote,
    BELAY_TOKEN: server.token,
  }).ended;
  expect([result.code, result.json.verdict]).toEqual([1, "unverified"]);
  expect(await server.site.start(["runs"], { ...remote, BELAY_TOKEN: "wrong" }).ended).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("token"),
  });
});
