import { once } from "node:events";
import { get } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { Lease } from "@/server/journal/lease";
import { findExecutable } from "@/server/machine/program-search";
import { readSettings } from "@/server/machine/settings";
import { FULL } from "@/server/machine/testing/full";
import { useGate } from "./support/gate";
import { startNginx, startProxy } from "./support/idle-proxy";
import { useEngine } from "./support/scenarios";
import { call, finish, fix, HAS_SOURCE, shell, write, wrongFix } from "./support/scripts";
import { until } from "./support/site";

const IDLE_MS = 8000;
const NGINX = findExecutable("nginx", readSettings(process.env));
const QUICK = { acceptance: [HAS_SOURCE] };

// The gate runs in this process, so that a test can count its listeners and what it has read.
const belay = useEngine();
const gate = useGate(belay);
let url, server, headers;

beforeAll(() => {
  ({ url, server } = gate);
  headers = { authorization: `Bearer ${gate.token}` };
});

const urlOf = (base, name, input) => `${base}/api/trpc/${name}?input=${encodeURIComponent(JSON.stringify(input))}`;
const upTo = (count) => Array.from({ length: count }, (_, index) => index + 1);
const listeners = () => belay.journal.presence.listenerCount("appended");

/** Reads a stream into `seen` until it ends or breaks, as a browser's EventSource does. */
async function follow(base, runId, seen, onEvent = () => {}, signal?) {
  const resume = seen.length > 0 && { "last-event-id": String(seen.at(-1)) };
  const { body } = await fetch(urlOf(base, "runs.events", { runId }), { headers: { ...headers, ...resume }, signal });
  for await (const { id, event } of body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())) {
    if (event === "return") return "ended";
    if (event !== undefined) continue;
    seen.push(Number(id));
    onEvent();
  }
  return "broken";
}

async function waitingRun() {
  const run = await belay.run([shell("git tag v1"), finish], { ...QUICK, approval_required: [{ command: "git tag" }] });
  const approve = () => belay.api.approvals.decide.mutate({ id: run.pendingApprovals[0].id, decision: "approve" });
  return { ...run, approve };
}

describe("a stream", () => {
  it("gives a reader whose connection keeps breaking every event once, in order", async () => {
    const proxy = await startProxy(url);
    onTestFinished(proxy.close);
    const notes = upTo(12).map((step) => call("remember", { kind: "progress", text: `Step ${step}.` }));
    const { runId, events } = await belay.start([...notes, finish], QUICK);
    const seen = [];
    let connections = 0;
    const cutNowAndThen = () => {
      if (seen.length % 7 !== 0) return;
      proxy.cutAll();
      throw new Error("What was on its way is lost.");
    };
    await until(async () => {
      connections += 1;
      return (await follow(proxy.url, runId, seen, cutNowAndThen).catch(() => "broken")) === "ended";
    });
    expect(seen).toEqual(upTo((await events()).length));
    expect(connections).toBeGreaterThan(7);
  });

  async function outlastsSilence(proxy) {
    onTestFinished(proxy.close);
    const { runId, events, approve } = await waitingRun();
    const seen = [];
    const stream = follow(proxy.url, runId, seen);
    const { length } = await events();
    await until(() => seen.length >= length, "the events so far");
    // A connection that falls silent after the stream did shows when the proxy's patience has run out.
    await once(connect(Number(new URL(proxy.url).port), "127.0.0.1").resume(), "close");
    await approve();
    expect(await stream).toBe("ended");
    expect(seen).toEqual(upTo((await events()).length));
  }

  it("survives a proxy that cuts idle connections", async () => outlastsSilence(await startProxy(url, IDLE_MS)));

  it.runIf(FULL && NGINX)("survives nginx, with its buffering and its read timeout", async () =>
    outlastsSilence(await startNginx(NGINX, join(belay.site.folder, "nginx"), url, IDLE_MS)),
  );

  it("holds no database connection, so thirty leave other requests answered, and each frees its listener", async () => {
    const { runId } = await waitingRun();
    const before = listeners();
    const closing = new AbortController();
    const tabs = upTo(30).map(() => []);
    const streams = tabs.map((seen) => follow(url, runId, seen, undefined, closing.signal).catch(() => "closed"));
    await until(() => tabs.every((seen) => seen.length > 0), "every stream to begin");
    expect(listeners()).toBe(before + 30);

    const { pool } = belay.journal.database;
    await until(() => pool.idleCount === pool.totalCount, "every database connection to be free");
    expect((await fetch(urlOf(url, "runs.get", { runId }), { headers })).status).toBe(200);

    closing.abort();
    expect(new Set(await Promise.all(streams))).toEqual(new Set(["closed"]));
    await until(() => listeners() === before, "the listeners to go");
  });

  it("reads no further ahead than a slow reader takes, and frees its listener when that one leaves", async () => {
    const { runId } = await belay.run([finish], QUICK);
    const lease = await until(() => Lease.take(belay.journal, runId, "finished"));
    const text = "x".repeat(100_000);
    for (const _ of upTo(300)) lease.record({ type: "agent.said", channel: "stdout", text });
    await lease.commit();
    await lease.release(null);

    const { pool } = belay.journal.database;
    const [before, query] = [listeners(), pool.query];
    let bytesRead = 0;
    pool.query = async (...args) => {
      const result = await query.apply(pool, args);
      for (const row of result.rows) if (row.type === "agent.said") bytesRead += row.body.length;
      return result;
    };
    onTestFinished(() => delete pool.query);

    const served = once(server, "request");
    const request = get(urlOf(url, "runs.events", { runId }), { headers });
    const [[, response], [reader]] = await Promise.all([served, once(request, "response")]);
    const held = () => bytesRead - (response.socket.bytesWritten - response.writableLength);
    const stall = async () => {
      await until(() => response.writableNeedDrain, "the socket to fill");
      // Each of these waits behind whatever the stream may still ask of the database.
      for (const _ of upTo(20)) await belay.api.runs.journal.query({ runId, afterSeq: lease.run.head.seq });
      expect(held()).toBeLessThan(1_500_000);
    };
    await stall();
    const firstRead = bytesRead;
    expect(firstRead).toBeGreaterThan(0);

    reader.on("data", () => bytesRead > firstRead + 2_000_000 && reader.pause());
    await until(() => reader.isPaused(), "the reader to take a little more");
    await stall();
    expect(bytesRead).toBeLessThan(300 * text.length);

    reader.on("error", () => {});
    request.destroy();
    await until(() => listeners() === before, "the listener to go");
  });
});

describe("the diff at a checkpoint", () => {
  let runId, seqs;
  const diff = async (range) => (await belay.api.runs.diff.query({ runId, ...range })).patch;
  const linesOf = (patch) => patch.split("\n").filter((line) => /^[+-](?![+-])/.test(line));

  beforeAll(async () => {
    ({ runId } = await belay.run(
      [wrongFix, write("scratch.txt", "tried\n"), fix, shell("rm scratch.txt"), finish],
      QUICK,
    ));
    seqs = (await belay.api.runs.checkpoints.query({ runId })).items.map(({ seq }) => seq);
  });

  it("shows the files as they were, with one that is gone by the end", async () => {
    expect(await diff({ at: seqs[0] })).toBe("");
    expect(linesOf(await diff({ at: seqs[2] }))).toEqual([
      "+tried",
      "-exports.add = (a, b) => a - b;",
      "+exports.add = (a, b) => a * b;",
    ]);
    expect(await diff({ at: seqs[2] + 1 })).toBe(await diff({ at: seqs[2] }));
    expect(await diff({ at: seqs.at(-1) })).toBe(await diff({}));
  });

  it("shows what changed between two", async () => {
    expect(linesOf(await diff({ since: seqs[3] }))).toEqual(["-tried"]);
    const { stdout } = await belay.site.belay("diff", runId, "--since", String(seqs[2]), "--at", String(seqs[3]));
    expect(linesOf(stdout)).toEqual(["-exports.add = (a, b) => a * b;", "+exports.add = (a, b) => a + b;"]);
  });

  it.each([
    [{ at: 9999 }, "no event 9999"],
    [{ since: 9999 }, "no event 9999"],
    [{ at: 0 }, "at: "],
    [{ since: 5, at: 2 }, "Swap them"],
    [{ at: 2, attempt: 1 }, "not both"],
  ])("refuses %o", async (range, message) => {
    await expect(diff(range)).rejects.toMatchObject({
      message: expect.stringContaining(message),
      data: { httpStatus: 400 },
    });
  });
});

it("gives each page a fresh nonce and nothing unsafe, and lets no other answer run or load anything", async () => {
  const policyOf = async (path) => (await fetch(url + path, { headers })).headers.get("content-security-policy");
  const [page, again] = [await policyOf("/runs"), await policyOf("/runs")];
  expect(page).toMatch(/^default-src 'none'; script-src 'nonce-[\w+/=]{24}' 'strict-dynamic';/);
  expect(page).not.toMatch(/unsafe|\*|https?:/);
  expect(again).not.toBe(page);
  for (const path of ["/api/health", "/api/trpc/runs.list", "/api/nothing"])
    expect(await policyOf(path)).toMatch(/^default-src 'none'; base-uri/);
});
