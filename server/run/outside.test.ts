import { describe, expect, it } from "vitest";
import { decide, waitOf } from "./decide";
import { after, startedRun, USAGE } from "./testing/runs";

const MINUTE = 60_000;
const COMMAND = { agent: { command: "./agent" } };
const leased = { type: "run.leased", epoch: 2 };

describe("a worker that stops lingering", () => {
  const until = new Date(600 * MINUTE).toISOString();
  const cap = { project: "p", period: "daily", usd: 1, until, brief: false };
  const call = { id: "call_1", name: "send", args: {} };
  const deferred = { type: "effect.deferred", effectId: "eff_1", until, detail: "Not yet." };

  it.each([
    ["cap", [{ type: "spend.capped", cap }]],
    ["confirmation", [{ type: "agent.called", call }, deferred]],
  ])("leaves the run to wait for its %s", (what, events) => {
    const waiting = after(startedRun(COMMAND), events);
    const resting = after(waiting, [{ type: "run.woken", toRest: true }], MINUTE);
    expect([decide(resting), waitOf(resting), resting.activeMs]).toEqual([[], { for: what, until }, 0]);
    expect(decide(after(waiting, [{ type: "run.woken" }], MINUTE))).toHaveLength(1);
  });
});

describe("a remote agent", () => {
  const awaited = after(startedRun({ agent: { remote: true } }), [{ type: "run.waiting", for: "agent" }]);

  it("is silent when its time passes with Belay running", () => {
    expect(decide(after(awaited, [leased], 10 * MINUTE + 500))).toMatchObject([{ stop: { reason: "agent_silent" } }]);
  });

  it("gets its time again, uncharged, when Belay was not running", () => {
    const resumed = after(awaited, [leased], 120 * MINUTE);
    expect([decide(resumed), resumed.activeMs]).toEqual([[], 0]);
    expect(waitOf(resumed)).toEqual({ for: "agent", until: new Date(130 * MINUTE).toISOString() });
  });
});

it("counts a further prompt and its first reply as one turn", () => {
  const reply = { parts: [], ending: "complete", usage: USAGE };
  const replied = { type: "proxy.replied", requestId: "req_1", model: "m", reply, durationMs: 1 };
  const events = [{ type: "agent.started", program: "a" }, replied, { type: "agent.prompted", text: "No." }, replied];
  expect(after(startedRun({ agent: { acp: "codex" } }), events).turn).toBe(2);
});
