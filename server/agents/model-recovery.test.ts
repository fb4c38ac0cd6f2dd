import fc from "fast-check";
import { expect, it } from "vitest";
import { compileContext } from "@/server/context/compile";
import { after, replied, REVIEWER, startedRun } from "@/server/run/testing/runs";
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

it("goes straight to the fallback when the provider forbids a retry", () => {
  expect(failing({ ...STARTED, fallback: { id: "openai/other" } }, { ...OUTAGE, retryable: false })).toHaveLength(3);
});

it("leaves out the oldest turns first, keeps the words of the rest, and learns that the window is smaller", () => {
  const [whole, compact] = failing(withResults([30_000, 30_000, 100, 100]), TOO_LONG);
  expect(compact.turns.map(({ shown }) => shown)).toEqual(["dropped", "dropped", undefined, undefined]);
  expect(compileContext(compact).messages.at(-1)).toBe(compileContext(whole).messages.at(-1));
  expect(compileContext(compact).budget.window).toBe(Math.ceil(compileContext(whole).bytes / 3));
});

it("keeps a person's message when its turn is left out", () => {
  const told = after(withResults([400]), [{ type: "message.sent", by: REVIEWER, text: "Mind the cache." }]);
  const run = failing(withResults(Array(60).fill(400), told), TOO_LONG)[1];
  expect(run.turns[0].shown).toBe("dropped");
  expect(compileContext(run).messages[0].text).toMatch(/Mind the cache.*read_file f4\d: ok/s);
});

it("makes each try smaller, never parts a call from its result, and gives up in time", () => {
  const property = fc.property(fc.array(fc.nat(20_000), { maxLength: 30 }), (sizes) => {
    const tries = failing(withResults(sizes), TOO_LONG)
      .slice(0, -1)
      .map((run) => compileContext(run));
    expect(tries.length).toBeLessThanOrEqual(MAX_COMPACTIONS + 1);
    const lengths = tries.map(({ bytes }) => bytes);
    expect(lengths).toEqual([...new Set(lengths)].toSorted((a, b) => b - a));
    for (const { messages } of tries) {
      const calls = messages.flatMap(({ parts = [] }) => parts.map(({ id }) => id));
      expect(messages.flatMap(({ results = [] }) => results.map(({ callId }) => callId))).toEqual(calls);
    }
  });
  fc.assert(property, { seed: 5, numRuns: 40 });
});
