import { describe, expect, test } from "vitest";
import { readSettings } from "@/server/machine/settings";
import { ratesAt } from "@/server/models/allowance";
import { findPrice } from "@/server/models/prices";
import { splitId } from "@/server/models/providers";
import { encodeReply } from "@/server/models/testing/wire-replies";
import { countedUsage } from "@/server/models/usage";
import { dearestPrice } from "./bid";
import { InputGauge } from "./input-gauge";
import { operationOf } from "./operations";
import { outputLimitOf } from "./output-limit";
import { KeyScreen } from "./relay";
import { ReplyReader } from "./reply-reader";
import { wayAround } from "./ways-around";

const PARTS = [
  { type: "reasoning", text: "Hmm…" },
  { type: "text", text: "Héllo 😀" },
  { type: "call", name: "ls", args: { path: "." } },
];
const TOKENS = { inputTokens: 100, outputTokens: 20, cacheReadTokens: 60 };

function read(format, text) {
  const reader = new ReplyReader(format);
  for (const byte of Buffer.from(text)) reader.feed(Uint8Array.of(byte));
  const tally = reader.end();
  return { parts: tally.parts(), tokens: tally.tokens, ending: tally.ending, error: tally.error };
}

describe.each([
  ["messages", "anthropic"],
  ["chat", "compatible"],
  ["responses", "openai"],
  ["gemini", "google"],
])("a %s stream", (format, wire) => {
  const turn = { reasoning: "Hmm…", text: "Héllo 😀", calls: [{ tool: "ls", args: { path: "." } }], usage: TOKENS };
  const encode = (more) => encodeReply(wire, { ...turn, ...more }, { model: "any", serial: 0 });

  test.each(["complete", "cut_off", "refused"])("is read a byte at a time, with CRLF, when %s", (ending) => {
    const { content, finish } = encode({ ending });
    const stream = [...content, ...finish].join("").replaceAll("\n", "\r\n");
    expect(read(format, stream)).toMatchObject({ parts: PARTS, tokens: TOKENS, ending });
  });

  test("has no end when an error comes in its place", () => {
    const { content, error } = encode();
    expect(read(format, content.join("") + error)).toMatchObject({
      ending: undefined,
      error: { message: "Overloaded" },
    });
  });
});

const GEMINI = {
  candidates: [
    {
      content: {
        parts: [
          { text: "Hmm…", thought: true },
          { text: "Héllo 😀" },
          { functionCall: { name: "ls", args: { path: "." } } },
        ],
      },
      finishReason: "STOP",
    },
  ],
  usageMetadata: {
    promptTokenCount: 100,
    cachedContentTokenCount: 60,
    candidatesTokenCount: 5,
    thoughtsTokenCount: 15,
  },
};
const CALL = { name: "ls", arguments: '{"path":"."}' };

test.each([
  [
    "messages",
    {
      type: "message",
      content: [
        { type: "thinking", thinking: "Hmm…" },
        { type: "text", text: "Héllo 😀" },
        { type: "tool_use", name: "ls", input: { path: "." } },
      ],
      stop_reason: "tool_use",
      usage: { input_tokens: 30, cache_creation_input_tokens: 10, cache_read_input_tokens: 60, output_tokens: 20 },
    },
  ],
  [
    "chat",
    {
      choices: [
        {
          message: { reasoning: "Hmm…", content: "Héllo 😀", tool_calls: [{ function: CALL }] },
          finish_reason: "stop",
        },
      ],
      usage: {
        prompt_tokens: 100,
        prompt_tokens_details: { cached_tokens: 60 },
        completion_tokens: 5,
        total_tokens: 120,
      },
    },
  ],
  [
    "responses",
    {
      error: null,
      output: [
        { type: "reasoning", summary: [{ text: "Hmm…" }] },
        { type: "message", content: [{ type: "output_text", text: "Héllo 😀" }] },
        { type: "function_call", ...CALL },
      ],
      usage: { input_tokens: 100, input_tokens_details: { cached_tokens: 60 }, output_tokens: 20 },
    },
  ],
  ["gemini", GEMINI],
  ["gemini", [GEMINI]],
])("a whole %s reply is read like a stream", (format, body) => {
  expect(read(format, `\n${JSON.stringify(body)}`)).toMatchObject({ parts: PARTS, tokens: TOKENS, ending: "complete" });
});

test.each([
  ["anthropic", "POST", "/anthropic/v1/messages?beta=true", "/messages?beta=true"],
  ["anthropic", "POST", "/anthropic/messages/count_tokens", "/messages/count_tokens"],
  ["google", "POST", "/google/v1beta/models/a-2.5:generateContent?key=k&fields=x", "/models/a-2.5:generateContent"],
  ["openai", "GET", "/openai/v1/models", "/models"],
  ["anthropic", "POST", "/anthropic/v1/messages/batches", undefined],
  ["openai", "GET", "/openai/v1/models/../files", undefined],
  ["openai", "GET", "/openai/v1/models/%2e%2e", undefined],
  ["openai", "GET", "/openai/v1/chat/completions", undefined],
  ["openai", "GET", "/openai/v1/responses/resp_1", undefined],
  ["openai", "DELETE", "/openai/v1/models/tuned", undefined],
  ["google", "POST", "/google/v1beta/models/a:batchGenerateContent", undefined],
])("%s: %s %s goes to %s", (api, method, url, path) => {
  expect(operationOf(api, method, url)?.path).toBe(path);
});

test.each([
  ["messages", { type: "message", stop_reason: "pause_turn" }, "cut_off"],
  ["chat", { choices: [{ finish_reason: "model_length" }] }, "cut_off"],
  ["gemini", { candidates: [{ finishReason: "CONTINUATION" }] }, "cut_off"],
  ["gemini", { candidates: [{ finishReason: "LANGUAGE" }] }, "refused"],
])("the %s reply %j is %s", (format, body, ending) => {
  expect(read(format, JSON.stringify(body)).ending).toBe(ending);
});

test("reserves and charges the dearer rate for a cache write that lasts an hour", async () => {
  const price = await findPrice(splitId("anthropic/claude-sonnet-4-5"), readSettings({}));
  const written = { cache_creation_input_tokens: 30_000, cache_creation: { ephemeral_1h_input_tokens: 20_000 } };
  const { tokens } = read("messages", JSON.stringify({ type: "message", usage: { ...written, output_tokens: 1000 } }));
  expect(countedUsage(tokens, () => ({}), price).usd).toBeCloseTo(0.02 * 6 + 0.01 * 3.75 + 0.001 * 15, 9);
  const reserved = (ttl) => ratesAt(dearestPrice(price, { cache_control: { ttl } }), 100_000, 1).inputUsd;
  expect([reserved("5m"), reserved("1h")]).toEqual([expect.closeTo(0.375), expect.closeTo(0.6)]);
});

const saying = (part) => [{ role: "user", content: [part] }];
const ELSEWHERE = "https://elsewhere.invalid/a.png";

test.each([
  ["messages", { tools: [{ type: "web_fetch_20250910" }] }],
  ["messages", { mcp_servers: [{ url: ELSEWHERE }] }],
  ["messages", { messages: saying({ type: "tool_result", content: [{ source: { type: "url", url: ELSEWHERE } }] }) }],
  ["messages", { messages: saying({ type: "document", source: { type: "file", file_id: "f" } }) }],
  ["messages", { thread: { type: "continue", previous_message_id: "msg_1" } }],
  ["chat", { web_search_options: {} }],
  ["chat", { model: "gpt-4o-search-preview" }],
  ["chat", { messages: saying({ type: "image_url", image_url: { url: ELSEWHERE } }) }],
  ["responses", { tools: [{ type: "namespace", tools: [{ type: "mcp" }] }] }],
  ["responses", { tools: [{ type: "shell", environment: { type: "container_auto" } }] }],
  ["responses", { background: true }],
  ["responses", { input: saying({ type: "input_image", image_url: ELSEWHERE }) }],
  ["gemini", { tools: { google_search: {} } }],
  ["gemini", { tools: [{ functionDeclarations: [], urlContext: {} }] }],
  ["gemini", { cachedContent: "cachedContents/1" }],
  ["gemini", { contents: [{ parts: [{ fileData: { fileUri: ELSEWHERE } }] }] }],
])("refuses the %s request %j", (format, body) => {
  expect(wayAround(format, body.model ?? "any", body)).toBeTypeOf("string");
});

test.each([
  ["messages", { tools: [{ name: "WebSearch", input_schema: {} }, { type: "bash_20250124" }], mcp_servers: [] }],
  ["messages", { messages: saying({ type: "tool_use", input: { url: ELSEWHERE, file_id: "f" } }) }],
  ["chat", { messages: saying({ type: "image_url", image_url: { url: "data:image/png;base64,AA" } }) }],
  ["responses", { tools: [{ type: "function" }, { type: "custom" }], background: false, input: ELSEWHERE }],
  ["gemini", { contents: [{ parts: [{ functionCall: { args: { url: ELSEWHERE } } }] }] }],
])("lets the %s request %j pass", (format, body) => {
  expect(wayAround(format, "any", body)).toBeUndefined();
});

test.each([
  [
    ["messages", "anthropic", { max_tokens: 9000, thinking: { budget_tokens: 8999 } }],
    [9000, 1, { max_tokens: 2000, thinking: { budget_tokens: 1999 } }],
  ],
  [
    ["chat", "openai", { n: 3 }],
    [undefined, 3, { n: 3, max_completion_tokens: 2000 }],
  ],
  [
    ["chat", "compatible", { max_tokens: -1, max_completion_tokens: 5 }],
    [undefined, 1, { max_tokens: 2000, max_completion_tokens: 2000 }],
  ],
  [
    ["gemini", "google", { generation_config: { max_output_tokens: "9000" } }],
    [9000, 1, { generation_config: { max_output_tokens: 2000 } }],
  ],
])("reads and lowers the output limit of %j", (request, expected) => {
  const { tokens, replies, loweredTo } = outputLimitOf(...request);
  expect([tokens, replies, loweredTo(2000)]).toEqual(expected);
});

test("bounds a conversation by what the provider has counted of it, and by the bytes of the rest", () => {
  const gauge = new InputGauge();
  const most = (body, model = "a") => gauge.mostTokens(gauge.measure(model, body));
  const long = { content: "x".repeat(100_000) };
  const first = { messages: [{ ...long, cache_control: {} }] };
  expect(most(first)).toBeGreaterThan(100_000);
  gauge.learn(gauge.measure("a", first), { inputTokens: 25_000, outputTokens: 0 }, "resp_1");

  expect(most({ messages: [long, { content: "More" }] })).toBeCloseTo(25_600, -2);
  expect(most({ messages: [long, long] })).toBeGreaterThan(125_000);
  expect(most(first, "b")).toBeGreaterThan(100_000);
  expect(most({ previous_response_id: "resp_1" })).toBeGreaterThan(25_000);
  expect(gauge.measure("a", { previous_response_id: "resp_of_another" })).toBeUndefined();
  expect(most({ messages: [{ media_type: "image/png", data: "A".repeat(1e6) }] })).toBeLessThan(6000);
});

test("takes the key out wherever a chunk ends, and holds nothing else back", () => {
  const key = "sk-0123456789/abc";
  const text = `a ${key} b ${encodeURIComponent(key)} sk-01`;
  for (let cut = 0; cut <= text.length; cut++) {
    const screen = new KeyScreen(key);
    expect(screen.pass(text.slice(0, cut)) + screen.pass(text.slice(cut)) + screen.whole("")).toBe("a *** b *** sk-01");
  }
  expect(new KeyScreen(key).pass("data: {}\n\n")).toBe("data: {}\n\n");
});
