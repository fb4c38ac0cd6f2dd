import { describe, expect, test } from "vitest";
import { MAX_STREAM_BYTES } from "./exchange";
import { MAX_QUOTE_CHARACTERS } from "./failures";
import { MAX_RETRY_AFTER_MS, retryAfterMs } from "./retry-after";
import { MAX_REPLY_CALLS, MAX_REPLY_CHARACTERS } from "./streamed";
import { failureOf, MODEL_IDS, open, scripted, serve } from "./testing/harness";

const halfReply = { text: "Deleting.", calls: [{ tool: "run_command", args: { command: "rm a" } }] };

describe.each(MODEL_IDS)("%s", (id) => {
  test.each([
    [401, "auth", false],
    [402, "no_credit", false],
    [403, "auth", false],
    [404, "unknown_model", false],
    [400, "rejected", false],
    [413, "too_long", false],
    [408, "unavailable", true],
    [429, "rate_limit", true],
    [500, "unavailable", true],
    [529, "unavailable", true],
  ])("reads status %i as %s, after one request", async (status, kind, retryable) => {
    const { model, server } = await scripted(id, () => ({ status }));
    expect(await failureOf(model)).toEqual({ kind, retryable, message: expect.stringContaining(`HTTP ${status}`) });
    expect(server.requests).toHaveLength(1);
  });

  test("passes on how long to wait", async () => {
    const { model } = await scripted(id, [{ status: 429, headers: { "retry-after": "7" } }]);
    expect(await failureOf(model)).toMatchObject({ kind: "rate_limit", retryAfterMs: 7000 });
  });

  test.each(["reset", "early_end", "error_event"] as const)("gives no half reply after the fault %s", async (fault) => {
    const { model } = await scripted(id, [{ ...halfReply, fault }, { fault }]);
    const expected = { kind: "unavailable", retryable: true };
    for (const failure of [await failureOf(model), await failureOf(model)]) {
      expect(failure).toMatchObject(expected);
      if (fault === "error_event") expect(failure.message).toMatch(/[( ]Overloaded\)/);
    }
  });

  test.each([
    ["midway", () => ({ ...halfReply, fault: "silence" as const })],
    ["before its headers", () => new Promise<never>(() => {})],
  ])("gives up on a server that goes silent %s", async (_, script) => {
    const { model } = await scripted(id, script, { BELAY_MODEL_IDLE_SECONDS: "0.2" });
    expect(await failureOf(model)).toMatchObject({ retryable: true, message: expect.stringContaining("IDLE_SECONDS") });
  });

  test("names the server that refuses the connection", async () => {
    const { model, server } = await scripted(id, []);
    await server.close();
    const failure = await failureOf(model);
    expect(failure).toMatchObject({ kind: "unavailable", retryable: true });
    expect(failure.message).toMatch(/Cannot reach http:\/\/127.0.0.1.*ECONNREFUSED.*BASE_URL/);
  });

  test.each(["<html>\nSign in</html>", { choices: [] }])("says that a 200 of %j is not a stream", async (body) => {
    const { model } = await scripted(id, [{ status: 200, body }]);
    expect(await failureOf(model)).toMatchObject({ retryable: false, message: expect.stringMatching(/stream.*_URL/) });
  });

  test.each([
    { status: 200, body: "data: {broken\n\n", headers: { "content-type": "text/event-stream" } },
    { status: 200, body: "" },
    { status: 204 },
  ])("fails on the unreadable answer %j", async (turn) => {
    const { model } = await scripted(id, [turn]);
    expect(await failureOf(model)).toMatchObject({ retryable: true, message: expect.stringMatching(/^.+$/) });
  });

  test("names the key's variable and never the key", async () => {
    const keys = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "BELAY_COMPATIBLE_API_KEY"];
    const { model } = await scripted(id, [], Object.fromEntries(keys.map((name) => [name, 'se"cret-123'])));
    const { kind, message } = await failureOf(model);
    expect(kind).toBe("auth");
    expect(message).toContain(keys[MODEL_IDS.indexOf(id)]);
    expect(message).not.toContain("cret-123");
  });

  test("does not follow a redirect with the key", async () => {
    const other = await serve([{}]);
    const { model } = await scripted(id, [{ status: 307, headers: { location: `${other.url}/v1/messages` } }]);
    expect(await failureOf(model)).toMatchObject({ retryable: false, message: expect.stringContaining("redirects") });
    expect(other.requests).toEqual([]);
  });

  test("refuses a reply that is too long, or has too many calls", async () => {
    const calls = Array.from({ length: MAX_REPLY_CALLS + 1 }, () => ({ tool: "read_file" }));
    const { model } = await scripted(id, [{ text: "a".repeat(MAX_REPLY_CHARACTERS + 1) }, { calls }]);
    expect(await failureOf(model)).toMatchObject({ retryable: false, message: expect.stringContaining("characters") });
    expect(await failureOf(model)).toMatchObject({ retryable: false, message: expect.stringContaining("calls") });
  });
});

test.each([
  ["openai", 429, { code: "insufficient_quota", message: "You exceeded your current quota." }, "no_credit"],
  ["openai", 400, { code: "context_length_exceeded", message: "Your input is over the maximum." }, "too_long"],
  ["openai", 400, { code: "model_not_found", message: "The requested model does not exist." }, "unknown_model"],
  ["anthropic", 400, { message: "Your credit balance is too low to access the Anthropic API." }, "no_credit"],
  ["anthropic", 400, { message: "prompt is too long: 210000 tokens > 200000 maximum" }, "too_long"],
  ["anthropic", 429, { type: "rate_limit_error", message: "Reduce the context length." }, "rate_limit"],
  ["google", 400, { message: "API key not valid. Please pass a valid API key." }, "auth"],
  ["google", 400, { message: "The input token count (1200000) exceeds the maximum number of tokens" }, "too_long"],
  ["google", 429, { message: "You exceeded your current quota, please check your plan and billing" }, "rate_limit"],
  ["compatible", 400, { message: "the request exceeds the available context size" }, "too_long"],
  ["compatible", 400, { message: "m is not a valid model ID" }, "unknown_model"],
  [
    "openai",
    429,
    { message: "Request too large for m in organization o on tokens per min (TPM): Limit 9" },
    "too_long",
  ],
  [
    "compatible",
    413,
    { code: "rate_limit_exceeded", message: "Request too large for m on tokens per minute" },
    "too_long",
  ],
  ["compatible", 200, { code: 402, message: "Pay first." }, "no_credit"],
])("reads %s's %i %j as %s", async (provider, status, error, kind) => {
  const { model } = await scripted(`${provider}/m`, [{ status, body: { error } }]);
  expect(await failureOf(model)).toMatchObject({ kind, message: expect.stringContaining(error.message) });
});

test.each([
  ["openai", { type: "error", sequence_number: 1, error: { type: "x", code: "insufficient_quota", message: "No." } }],
  ["anthropic", { type: "error", error: { type: "billing_error", message: "No." } }],
  ["compatible", { error: { code: 402, message: "No." } }],
])("does not retry when %s reports no credit inside the stream", async (provider, event) => {
  const { model } = await scripted(`${provider}/m`, [{ status: 200, body: `data: ${JSON.stringify(event)}\n\n` }]);
  expect(await failureOf(model)).toMatchObject({ kind: "no_credit", retryable: false });
});

const failed = (code) => ({
  type: "response.failed",
  sequence_number: 1,
  response: { error: { code, message: "No." } },
});

test.each([
  ["anthropic", { type: "error", error: { type: "invalid_request_error", message: "No." } }, "rejected"],
  ["anthropic", { type: "error", error: { type: "timeout_error", message: "No." } }, "unavailable"],
  ["compatible", { error: { type: "invalid_request_error", message: "No." } }, "rejected"],
  ["openai", failed("bio_policy"), "rejected"],
  ["openai", failed("data_residency_mismatch"), "rejected"],
  ["openai", failed("image_too_large"), "rejected"],
  ["openai", failed("server_error"), "unavailable"],
])("reads %s's %j inside a stream as %s", async (provider, event, kind) => {
  const { model } = await scripted(`${provider}/m`, [{ status: 200, body: `data: ${JSON.stringify(event)}\n\n` }]);
  expect(await failureOf(model)).toMatchObject({ kind, message: expect.stringContaining("No.") });
});

test.each([
  [500, false],
  [429, false],
  [400, true],
])("obeys a %i with x-should-retry: %s", async (status, retryable) => {
  const { model } = await scripted("anthropic/m", [{ status, headers: { "x-should-retry": String(retryable) } }]);
  expect(await failureOf(model)).toMatchObject({ retryable });
});

test("keeps a huge error to one short line, with no piece of the key", async () => {
  const body = `${"x".repeat(MAX_QUOTE_CHARACTERS - 8)}dummy-openai-key${"\u001b[2J\n".repeat(500_000)}`;
  const { model } = await scripted("openai/m", [{ status: 502, body }]);
  const { message, retryable } = await failureOf(model);
  expect(retryable).toBe(true);
  expect(message).toMatch(/^\P{C}{300,500}$/u);
  expect(message).not.toContain("dummy");
});

test("stops reading a stream that never ends its line", async () => {
  const { model } = await scripted("compatible/m", [{ status: 200, body: `data: ${"a".repeat(MAX_STREAM_BYTES)}` }]);
  expect(await failureOf(model)).toMatchObject({ retryable: false, message: expect.stringContaining("MiB") });
});

test("does not retry https on a server that speaks http", async () => {
  const server = await serve([]);
  const model = await open("compatible/m", { BELAY_COMPATIBLE_BASE_URL: server.url.replace("http", "https") });
  expect(await failureOf(model)).toMatchObject({ retryable: false, message: expect.stringMatching(/^No secure.*$/) });
});

test.each([
  [{ "retry-after": "1.5" }, "", 1500],
  [{ "retry-after": "0" }, "", 0],
  [{ "retry-after": "9", "retry-after-ms": "250" }, "", 250],
  [{ "retry-after": "Thu, 01 Jan 2026 00:00:30 GMT" }, "", 30_000],
  [{ "retry-after": "Wed, 01 Jan 2025 00:00:00 GMT" }, "", 0],
  [{ "retry-after": "99999999999" }, "", MAX_RETRY_AFTER_MS],
  [{ "retry-after": "-5" }, "", undefined],
  [{ "retry-after": "soon" }, "", undefined],
  [{}, '{"details": [{"retryDelay": "12s"}]}', 12_000],
  [{}, "Please try again in 1m4.5s.", 64_500],
  [{}, "Please try again in 20ms.", 20],
  [{}, "Please try again in 7h12m0s.", 3_600_000],
  [{}, "Rate limit is exceeded. Try again in 35 seconds.", 35_000],
  [{}, "Please retry after 1 second.", 1000],
])("reads the wait in %j %s as %s ms", (headers, body, expected) => {
  expect(retryAfterMs(new Headers(headers), body, Date.UTC(2026, 0, 1))).toBe(expected);
});
