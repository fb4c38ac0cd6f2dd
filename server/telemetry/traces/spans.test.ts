import { expect, it } from "vitest";
import { factsOf } from "@/server/run/testing/runs";
import { spansOf } from "./spans";

/** Each event comes a second after the one before. */
function spansAfter(events) {
  const journal = [{ type: "run.created", runId: "run_1", ...factsOf() }, ...events];
  const timed = journal.map((event, index) => ({ ...event, seq: index + 1, at: new Date(index * 1000).toISOString() }));
  return spansOf(undefined, timed, false).spans;
}
const finished = { type: "call.finished", callId: "c", tool: "run_command", status: "ok", output: "" };

it("gives a call that an agent makes with its own tool one span, with the policy's decision and no error", () => {
  const decision = { outcome: "allow", risk: "reversible" };
  const started = { type: "call.started", callId: "c", tool: "run_command", decision };
  const spans = spansAfter([started, { type: "call.granted", callId: "c" }, finished]);
  expect(spans).toMatchObject([{ name: "execute_tool run_command", attributes: { "belay.policy.outcome": "allow" } }]);
  expect(Object.keys(spans[0].attributes)).not.toContain("error.type");
});

it("times a call that an agent made without asking from when Belay heard of it", () => {
  const acted = { type: "agent.acted", call: { id: "c", name: "run_command", args: {} } };
  expect(spansAfter([acted, finished])).toMatchObject([
    { name: "execute_tool run_command", startMs: 1000, endMs: 2000 },
  ]);
});
