import { expect, test } from "vitest";
import { MODEL_IDS, replyOf, scripted } from "./testing/harness";

const usage = { inputTokens: 100_000, cacheReadTokens: 60_000, outputTokens: 1000 };

test.each([
  ["anthropic/claude-sonnet-4-5", 0.04 * 3 + 0.06 * 0.3 + 0.001 * 15],
  ["openai/gpt-5", 0.04 * 1.25 + 0.06 * 0.125 + 0.001 * 10],
  ["google/gemini-2.5-pro", 0.04 * 1.25 + 0.06 * 0.125 + 0.001 * 10],
])("counts and prices the cached tokens of %s once", async (id, usd) => {
  const { model } = await scripted(id, [{ text: "Hi.", usage }]);
  const expected = { ...usage, cacheWriteTokens: 0, estimated: false, usd: expect.closeTo(usd, 9) };
  expect((await replyOf(model)).usage).toEqual(expected);
});

test("prices cache writes at their own rate", async () => {
  const { model } = await scripted("anthropic/claude-sonnet-4-5", [{ usage: { ...usage, cacheWriteTokens: 40_000 } }]);
  const usd = expect.closeTo(0.04 * 3.75 + 0.06 * 0.3 + 0.001 * 15, 9);
  expect((await replyOf(model)).usage).toMatchObject({ inputTokens: 100_000, cacheWriteTokens: 40_000, usd });
});

test.each(MODEL_IDS)("estimates and marks the usage when %s reports none", async (id) => {
  const { model } = await scripted(id, [{ text: "word ".repeat(80), usage: null }]);
  const { inputTokens, outputTokens, estimated, usd } = (await replyOf(model)).usage;
  expect(estimated).toBe(true);
  expect(inputTokens).toBeGreaterThan(20);
  expect(outputTokens).toBeCloseTo(100, -1);
  expect(usd).not.toBe(0);
});

test.each(["anthropic/unheard-of", "openai/unheard-of", "google/gemma-3", "compatible/gpt-5"])(
  "never shows %s, whose price is unknown, as free",
  async (id) => {
    const { model } = await scripted(id, [{ text: "Hi.", usage }]);
    expect((await replyOf(model)).usage).toMatchObject({ ...usage, estimated: false, usd: null });
  },
);

test.each([
  ["compatible/x", { input: 1, output: 2 }, 0.102],
  ["compatible/x", { input: 0, output: 0 }, 0],
  ["openai/gpt-5", { input: 1, output: 2, cache_read: 0.5 }, 0.072],
])("prices %s at the operator's %j", async (id, rates, usd) => {
  const { model } = await scripted(id, [{ usage }], { BELAY_PRICES: JSON.stringify({ [id]: rates }) });
  expect((await replyOf(model)).usage.usd).toBeCloseTo(usd, 9);
});

test("prices a reply that reports more cached tokens than input", async () => {
  const { model } = await scripted("openai/gpt-5", [{ usage: { ...usage, inputTokens: 10 } }]);
  expect((await replyOf(model)).usage).toMatchObject({ inputTokens: 60_000, usd: expect.closeTo(0.0175, 9) });
});

test("counts a chat server's cache writes, and reasoning that is only in its total", async () => {
  const counts = { prompt_tokens: 100, completion_tokens: 5, total_tokens: 150 };
  const chunk = {
    choices: [{ delta: { content: "Hi." }, finish_reason: "stop" }],
    usage: { ...counts, prompt_tokens_details: { cache_write_tokens: 40 } },
  };
  const { model } = await scripted("compatible/m", [{ status: 200, body: `data: ${JSON.stringify(chunk)}\n\n` }]);
  expect((await replyOf(model)).usage).toMatchObject({ inputTokens: 100, outputTokens: 50, cacheWriteTokens: 40 });
});
