import { expect, it, onTestFinished, vi } from "vitest";
import { Connection, LONGEST_CALL_MS } from "./connection";
import { wasTurnedDown } from "./failures";
import { modernServer, text } from "./testing/servers";

const never = new AbortController().signal;

async function connectTo({ url, host }) {
  const server = { name: "far", transport: { kind: "http", url, headers: {} } };
  const connection = await Connection.open(server, { settings: { env: {}, allowHosts: [host] } }, never);
  onTestFinished(() => (vi.useRealTimers(), connection.link.close()));
  return connection;
}

/** A call whose server moves only when the test says so, on a clock that the test turns. */
async function slowCall(timeoutMs) {
  let reached, finish;
  const isReached = new Promise((resolve) => (reached = resolve));
  const run = (_args, context) => (
    reached(context.mcpReq),
    new Promise((resolve) => (finish = () => resolve(text("done"))))
  );
  const connection = await connectTo(await modernServer({ slow: { run } }));

  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  const result = connection
    .callTool({ name: "slow", input: {}, args: {}, timeoutMs }, never)
    .catch((error) => error.message);
  const request = await isReached;
  const { transport } = connection.link;
  const receive = transport.onmessage;
  let progress = 0;
  async function progressAfter(ms) {
    vi.advanceTimersByTime(ms);
    const heard = new Promise((resolve) => (transport.onmessage = (message) => resolve(receive(message))));
    const params = { progressToken: request._meta.progressToken, progress: ++progress };
    await request.notify({ method: "notifications/progress", params });
    await heard;
    await new Promise(setImmediate);
  }
  return { result, progressAfter, finish: () => finish() };
}

it("finishes a call of 90 seconds that reports progress, under a timeout of 60", async () => {
  const { result, progressAfter, finish } = await slowCall(60_000);
  for (let step = 0; step < 3; step++) await progressAfter(30_000);
  finish();
  expect(await result).toMatchObject(text("done"));
});

it("waits as long as the tool's timeout says, and not the SDK's 60 seconds", async () => {
  const { result, finish } = await slowCall(120_000);
  vi.advanceTimersByTime(119_000);
  finish();
  expect(await result).toMatchObject(text("done"));
});

it("ends a call that reports progress for ever", async () => {
  const { result, progressAfter } = await slowCall(LONGEST_CALL_MS / 2);
  for (let step = 0; step < 2; step++) await progressAfter(LONGEST_CALL_MS / 3);
  vi.advanceTimersByTime(LONGEST_CALL_MS / 3);
  expect(await result).toBe("it was not done after 30 minutes");
});

const pageOf = (name, nextCursor?) => ({ tools: [{ name, inputSchema: { type: "object" } }], nextCursor });

it.each([
  ["leads on", (cursor) => (cursor === "" ? pageOf("b") : pageOf("a", "")), ["a", "b"]],
  ["is meant as the end", (cursor) => (cursor ? pageOf("b", "") : pageOf("a", "2")), ["a", "b"]],
])("lists each tool once when an empty cursor %s", async (_, list, names) => {
  const connection = await connectTo(await modernServer({}, list));
  expect((await connection.listTools(never)).map(({ name }) => name)).toEqual(names);
});

it("takes only the protocol's own refusals as proof that a call did nothing", async () => {
  const raw = (response, { id, params }) =>
    response
      .writeHead(200, { "content-type": "application/json" })
      .end(JSON.stringify({ jsonrpc: "2.0", id, error: { ...params.arguments, message: "No." } }));
  const connection = await connectTo(await modernServer({ pay: { raw } }));
  const answers = [-32_602, -32_601, -32_603, -32_001, -32_000, 0].map((code) =>
    connection.callTool({ name: "pay", input: {}, args: { code }, timeoutMs: 60_000 }, never).catch(wasTurnedDown),
  );
  expect(await Promise.all(answers)).toEqual([true, true, false, false, false, false]);
});
