import fc from "fast-check";
import { expect, it } from "vitest";
import { decide, waitOf } from "./decide";
import { EFFECT_STATES, isSettled, isUnconfirmed } from "./effects";
import { after, replied, REVIEWER, startedRun, verification } from "./testing/runs";

const IDS = ["a", "b", "c"];
const SEEDED = { seed: 4, numRuns: 300 };

const effectId = fc.constantFrom(...IDS);
const move = fc.record({
  type: fc.constant("effect.moved"),
  effectId,
  state: fc.constantFrom(...EFFECT_STATES, "approved"),
  by: fc.constantFrom(undefined, REVIEWER),
});
const news = fc.array(
  fc.oneof(
    { arbitrary: move, weight: 4 },
    effectId.map((id) => ({ type: "effect.deferred", effectId: id, until: "2100-01-01T00:00:00Z", detail: "Later." })),
    fc.constant({ type: "run.leased", epoch: 2 }),
  ),
  { maxLength: 12 },
);

const prepared = after(startedRun({ acceptance: [{ name: "tests", run: "npm test" }] }), [
  replied(
    1,
    IDS.map((id) => ({ type: "call", id, name: "send", args: {} })),
  ),
  ...IDS.map((id) => ({ type: "effect.prepared", effectId: id, callId: id, tool: "send", args: {} })),
]);

function finishedAfter(events) {
  const results = IDS.map((callId) => ({ type: "call.finished", callId, tool: "send", status: "ok", output: "" }));
  const checked = after(prepared, [...events, ...results, ...verification(prepared, { tests: "passed" })]);
  const [{ verdict, stop }] = decide(checked);
  return after(checked, [{ type: "run.finished", verdict, stop, tree: checked.tree, changes: [], patch: "p" }]);
}

it("keeps the first word on an effect's end, whatever follows", () => {
  const ends = (run, ids) =>
    run.effects.filter(({ id }) => ids.includes(id)).map(({ state, sends, settledBy }) => [state, sends, settledBy]);
  fc.assert(
    fc.property(news, news, (first, later) => {
      const before = after(prepared, first);
      const ids = before.effects.filter(isSettled).map(({ id }) => id);
      expect(ends(after(before, later), ids)).toEqual(ends(before, ids));
    }),
    SEEDED,
  );
});

it("makes no call while the effect ahead is unknown, and is never idle without a cause", () => {
  fc.assert(
    fc.property(news, (events) => {
      const run = after(prepared, events);
      const wait = waitOf(run);
      expect(wait?.for === "outcome").toBe(run.effects[0].state === "unknown");
      expect(decide(run).map(({ call }) => call.id)).toEqual(wait ? [] : ["a"]);
    }),
    SEEDED,
  );
});

it("ends a wait for confirmation as soon as the effect is settled", () => {
  fc.assert(
    fc.property(news, fc.constantFrom("verified", "failed"), (events, state) => {
      const run = after(prepared, [...events, { type: "effect.moved", effectId: "a", state }]);
      expect(decide(run)).toMatchObject([{ kind: "make_call" }]);
    }),
    SEEDED,
  );
});

it("is verified exactly when no effect is unconfirmed, in every receipt that it issues", () => {
  fc.assert(
    fc.property(news, fc.array(move, { maxLength: 6 }), (events, late) => {
      let run = finishedAfter(events);
      for (const event of [{ type: "run.leased", epoch: 3 }, ...late]) {
        const isNews = run.effects.some((effect) => effect.id === event.effectId && !isSettled(effect));
        const receipts = run.outcomes.length;
        run = after(run, [event]);
        expect(run.outcomes).toHaveLength(receipts + Number(isNews));
        expect(run.outcomes.at(-1).verdict).toBe(run.effects.some(isUnconfirmed) ? "unverified" : "verified");
        expect(decide(run)).toEqual([]);
      }
    }),
    SEEDED,
  );
});
