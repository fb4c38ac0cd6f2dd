import { expect, it } from "vitest";
import { after, factsOf, REVIEWER, USAGE } from "@/server/run/testing/runs";
import { activityIn } from "./activity";
import { readingOf } from "./definitions";
import { measure } from "./facts";

const FINISHED = { type: "run.finished", verdict: "unverified", stop: null, tree: "base", changes: [], patch: "" };
const ACCEPTED = { type: "review.recorded", decision: "accepted", by: REVIEWER };

function activityOf(facts, events) {
  async function* history() {
    let run;
    for (const event of [{ type: "run.created", runId: "run_1", ...facts }, ...events]) {
      run = after(run, [event]);
      yield { event, run };
    }
  }
  return activityIn(history());
}
const alone = (root) => ({ root, own: [root], rivals: [], approvals: [] });

it("does not take an outside agent that reached a model past the proxy to be free", async () => {
  const facts = { ...factsOf({ agent: { command: "work" } }), model: null };
  const visited = { type: "network.visited", by: "agent", visits: [{ host: "models.test:443", allowed: true }] };
  const measured = async (events) => measure(alone(await activityOf(facts, [...events, FINISHED, ACCEPTED])));
  expect(await measured([visited])).toMatchObject({ runs: 1, reviews: 1, pricedRuns: 0, settledRuns: 0 });
  expect(await measured([])).toMatchObject({ pricedRuns: 1, settledRuns: 1 });
});

it("needs no measured review for the headline when a minute costs nothing", async () => {
  const reply = { parts: [], ending: "complete", usage: { ...USAGE, usd: 4 } };
  const events = [{ type: "model.replied", turn: 1, durationMs: 1, reply }, FINISHED, ACCEPTED];
  const sums = measure(alone(await activityOf(factsOf(), events)));
  expect([0, 1].map((minuteUsd) => readingOf("accepted_per_dollar", sums, minuteUsd).value)).toEqual([1 / 4, null]);
});

it("counts what a person says to one child, and not again what its parent passed down", async () => {
  const message = { type: "message.sent", by: REVIEWER, text: "Hurry." };
  const cancel = { type: "run.cancelled", by: REVIEWER };
  const childOf = async (runId, events) => {
    const activity = await activityOf({ ...factsOf(), runId }, events);
    return { ...activity, run: { ...activity.run, parent: { runId: "run_1" } } };
  };
  const root = await activityOf(factsOf(), [message, FINISHED]);
  const rivals = [await childOf("run_2", [message, cancel]), await childOf("run_3", [message, cancel])];
  expect(measure({ ...alone(root), rivals }).interventions).toBe(3);
});
