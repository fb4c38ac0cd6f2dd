import fc from "fast-check";
import { expect, it } from "vitest";
import { compileContext } from "@/server/context/compile";
import { after, replied, REVIEWER, startedRun } from "@/server/run/testing/runs";
import { keepWithinContext } from "./context-limit";
import { MAX_COMPACTIONS, respondTo } from "./model-recovery";

const OUTAGE = { kind: "unavailable", message: "Down.", retryable: true };
const TOO_LONG = { kind: "too_long", message: "Too long.", retryable: false };
const STARTED = startedRun();

/** Fails until the run gives up, and returns each state on the way. */
function failing(first, failure) {
  const runs = [first];
  while (!runs.at(-1).stop) {
    const run = runs.at(-1);
    runs.push(after(run, [{ type: "model.failed", failure, ...respondTo(run, failure, 0, 1) }]));
  }
  return runs;
}

const withResults = (sizes, start = STARTED) =>
  after(
    start,
    sizes.flatMap((size, index) => [
      replied(start.turn + index + 1, [
        { type: "call", id: `c${index}`, name: "read_file", args: { path: `f${index}` } },
      ]),
      { type: "call.finished", callId: `c${index}`, tool: "read_file", status: "ok", output: "x".repeat(size) },
    ]),
  );

it("doubles the wait, with jitter, five times", () => {
  const waits = failing(STARTED, OUTAGE)
    .slice(1, -1)
    .map(({ retryAt }) => Date.parse(retryAt));
  expect(waits).toEqual([1000, 2000, 4000, 8000, 16_000]);
  expect(Date.parse(respondTo(STARTED, OUTAGE, 0, 0).retryAt)).toBe(500);
});

it("gives the fallback retries of its own, and then stops", () => {
  const runs = failing({ ...STARTED, fallback: { id: "openai/other" } }, OUTAGE);
  expect(runs.findIndex(({ recovery }) => recovery.fallbackFrom === 1)).toBe(6);
  expect(runs).toHaveLength(13);
});

it("shortens old results before it drops a turn, and keeps the words of the turns that it leaves alone", () => {
  const [whole, compact] = failing(withResults([9000, 9000, 9000, 100, 100, 100]), TOO_LONG);
  expect(compact.turns.map(({ shown }) => shown)).toEqual([
    "shortened",
    "shortened",
    "shortened",
    undefined,
    undefined,
    undefined,
  ]);
  expect(compileContext(compact).messages.at(-1)).toBe(compileContext(whole).messages.at(-1));
});

it("keeps what a person said in the digest of dropped turns", () => {
  const asked = after(STARTED, [
    replied(1, [{ type: "call", id: "q", name: "ask_human", args: { question: "Which?" } }]),
    { type: "call.finished", callId: "q", tool: "ask_human", status: "ok", output: "Reviewer answered: the blue one" },
    { type: "message.sent", by: REVIEWER, text: "Mind the cache." },
  ]);
  const last = failing(withResults(Array(60).fill(400), asked), TOO_LONG).at(-1);
  expect(last.turns[0].shown).toBe("dropped");
  expect(compileContext(last).messages[1].text).toMatch(/the blue one.*read_file f5\d: ok.*Mind the cache/s);
});

it("makes each try smaller, never parts a call from its result, and gives up in time", () => {
  const property = fc.property(fc.array(fc.nat(20_000), { maxLength: 30 }), (sizes) => {
    const tries = failing(withResults(sizes), TOO_LONG)
      .slice(0, -1)
      .map((run) => compileContext(run).messages);
    expect(tries.length).toBeLessThanOrEqual(MAX_COMPACTIONS + 1);
    const lengths = tries.map((messages) => JSON.stringify(messages).length);
    expect(lengths).toEqual([...new Set(lengths)].toSorted((a, b) => b - a));
    for (const messages of tries) {
      const calls = messages.flatMap(({ parts = [] }) => parts.map(({ id }) => id));
      expect(messages.flatMap(({ results = [] }) => results.map(({ callId }) => callId))).toEqual(calls);
    }
  });
  fc.assert(property, { seed: 5, numRuns: 40 });
});

const limitedTo = (tokens) => startedRun({ agent: { context_tokens: tokens } });

it("keeps every request within context_tokens, compacts rarely, and shows the agent each result whole", () => {
  let run = limitedTo(8000);
  let compactions = 0;
  for (let turn = 0; turn < 40; turn += 1) {
    run = withResults([2000], run);
    const event = keepWithinContext(run, []);
    if (event) [run, compactions] = [after(run, [event]), compactions + 1];
    const { system, messages } = compileContext(run);
    expect((system + JSON.stringify(messages)).length / 4).toBeLessThan(8000 * 0.81);
    expect(messages.at(-1).results[0].output).toHaveLength(2000);
  }
  expect(compactions).toBeGreaterThan(1);
  expect(compactions).toBeLessThan(10);
});

it("believes a provider that counts more tokens than the estimate", () => {
  const run = withResults([2000, 2000, 2000, 2000], limitedTo(8000));
  expect(keepWithinContext(run, [])).toBeUndefined();
  const counted = replied(5, [{ type: "text", text: "Hm." }]);
  counted.reply.usage = { ...counted.reply.usage, inputTokens: 7000 };
  expect(keepWithinContext(after(run, [counted]), [])).toMatchObject({ type: "context.compacted" });
});

it("cuts a last result that is over context_tokens by itself, and stops when not even the brief fits", () => {
  expect(keepWithinContext(withResults([30_000], limitedTo(4000)), []).compaction).toEqual({
    shortened: 1,
    dropped: 0,
  });
  const run = limitedTo(50);
  expect(after(run, [keepWithinContext(run, [])]).stop.detail).toContain('"context_tokens: 50"');
});
