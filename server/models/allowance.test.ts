import fc from "fast-check";
import { expect, test } from "vitest";
import { readSettings } from "@/server/machine/settings";
import { quoteFor, reservationWithin } from "./allowance";
import { findPrice } from "./prices";
import { splitId } from "./providers";
import { answered, MODEL_IDS, open, requestOf, scripted, serve, TASK } from "./testing/harness";

const SONNET = "anthropic/claude-sonnet-4-5";
const never = new AbortController().signal;

async function quoter(model = SONNET) {
  const price = await findPrice(splitId(model), readSettings({}));
  const quote = (messages, last?) => quoteFor({ model, price, outputLimit: 64_000 }, price, requestOf(messages), last);
  const after = (inputTokens, output, { ending = "complete", outputTokens = 10, by = model } = {}) => {
    const parts = [{ type: "call", id: "1", name: "read_file", args: {} }];
    const reservation = { ...reservationWithin(quote([TASK]), Infinity), model: by };
    const reply = { parts, ending, usage: { inputTokens, outputTokens } };
    return quote([TASK, ...answered(parts, output)], { reply, reservation });
  };
  return { price, quote, after };
}

test.each(MODEL_IDS.slice(0, 3))("no reply of %s within its reservation's tokens costs more than it", async (id) => {
  const { price, after } = await quoter(id);
  const share = fc.double({ min: 0, max: 1, noNaN: true });
  const left = fc.double({ min: 0, max: 5, noNaN: true });
  const holds = fc.property(fc.nat(400_000), left, share, share, (before, leftUsd, read, written) => {
    const reservation = reservationWithin(after(before, "ok"), leftUsd);
    if (!reservation) return;
    const { inputTokens, outputTokens, usd } = reservation;
    const cacheReadTokens = Math.floor(inputTokens * read);
    const cacheWriteTokens = Math.floor((inputTokens - cacheReadTokens) * written);
    expect(usd).toBeLessThanOrEqual(leftUsd);
    expect(price({ inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens })).toBeLessThanOrEqual(usd + 1e-9);
  });
  fc.assert(holds, { seed: 5, numRuns: 60 });
});

test("bounds the input by the last usage plus a token for each new byte, and doubles another model's count", async () => {
  const { after } = await quoter();
  expect(after(50_000, "語".repeat(1000)).inputTokens).toBeGreaterThan(53_000);
  expect(after(50_000, "語".repeat(1000)).inputTokens).toBeLessThan(53_200);
  expect(after(50_000, "", { by: "openai/gpt-5" }).inputTokens).toBeGreaterThan(100_000);
});

test("does not ask again with a limit that has just cut a reply off", async () => {
  const { after } = await quoter();
  expect(reservationWithin(after(100, "", { outputTokens: 2000 }), 0.05)).toBeDefined();
  expect(reservationWithin(after(100, "", { outputTokens: 2000, ending: "cut_off" }), 0.05)).toBeUndefined();
});

test.each(MODEL_IDS)("sends the output limit to %s", async (id) => {
  const { model, server } = await scripted(id, [{ text: "Hi." }]);
  await model.reply({ ...requestOf(), maxOutputTokens: 777 }, never);
  expect(server.requests[0].text).toMatch(/"(max_tokens|max_output_tokens|maxOutputTokens)":777\b/);
});

test.each([
  [{ status: 429 }, false],
  [{ status: 401 }, false],
  [{ status: 529 }, false],
  [{ status: 504 }, true],
  [{ text: "Half", fault: "reset" }, true],
  [{ text: "Half", fault: "error_event" }, true],
])("says whether %j may have been billed", async (turn, mayBeBilled) => {
  const { model } = await scripted(SONNET, [turn]);
  expect(await model.reply(requestOf(), never)).toMatchObject({ ok: false, mayBeBilled });
});

test("a server that is not there bills nothing", async () => {
  const server = await serve([]);
  await server.close();
  expect(await (await open(SONNET, server.env)).reply(requestOf(), never)).toMatchObject({ mayBeBilled: false });
});
