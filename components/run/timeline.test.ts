import { expect, test } from "vitest";
import { Timeline } from "./timeline";

const WEEK = 604_800_000;

/** Each row is an event, its time on the wall clock, and the run's charged time after it. */
function timelineOf(...rows) {
  const timeline = new Timeline();
  rows.forEach(([event, wall, activeMs], index) =>
    timeline.add({ ...event, seq: index + 1 }, { activeMs, head: { at: new Date(wall).toISOString() } }),
  );
  return timeline;
}

test("stands still through a wait, and runs on while children work side by side", () => {
  const planned = (runId) => ({ type: "child.planned", child: { runId, label: runId, role: "subagent" } });
  const reported = (childId) => ({ type: "child.reported", childId, report: { verdict: "unverified", stop: null } });
  const timeline = timelineOf(
    [{ type: "run.created" }, 0, 0],
    [{ type: "attempt.started", attempt: 1 }, 10, 10],
    [{ type: "approval.requested" }, 30, 30],
    [{ type: "run.leased" }, WEEK, 30],
    [planned("a"), WEEK + 5, 35],
    [planned("b"), WEEK + 5, 35],
    [reported("a"), WEEK + 105, 35],
    [reported("b"), WEEK + 205, 35],
    [{ type: "call.finished", status: "error" }, WEEK + 210, 40],
  );
  expect(timeline.lanes).toMatchObject([
    { label: "Start", from: 0, to: 10 },
    { label: "Attempt 1", from: 10, to: 240, waits: [30], problems: [240] },
    { label: "a", from: 35, to: 135, verdict: "unverified" },
    { label: "b", from: 35, to: 235 },
  ]);
  expect([0, 20, 100, 999].map((ms) => timeline.seqAt(ms))).toEqual([1, 3, 7, 9]);
});
