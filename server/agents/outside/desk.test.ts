import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { Desk } from "./desk";
import { exitFault } from "./fault";
import { Speech } from "./speech";

let desk, recorded;
beforeEach(() => {
  vi.useFakeTimers();
  recorded = [];
  desk = new Desk({ recorder: { record: (event) => recorded.push(event) }, vault: { redact: (text) => text } }, {});
});
afterEach(() => void vi.useRealTimers());

it("does not take an agent that waits for Belay's answer for silent", async () => {
  vi.advanceTimersByTime(1000);
  expect(desk.silentMs).toBe(1000);
  void desk.call({ name: "verify", args: {} });
  await desk.serve();
  vi.advanceTimersByTime(3_600_000);
  expect(desk.silentMs).toBe(0);
});

it("cuts what an agent prints between characters", async () => {
  const speech = new Speech(desk);
  const text = `a${"😀".repeat(20_000)}b`;
  speech.add("stderr", text);
  speech.flush();
  await desk.serve();
  const pieces = recorded.map((event) => event.text);
  expect([pieces.length, pieces.join("") === text]).toEqual([2, true]);
  expect([...pieces, ...desk.stderr.lines].filter((piece) => !/^a?😀+b?$/u.test(piece))).toEqual([]);
});

it.each([
  ["Not logged in · Please run /login\n", "agent_login"],
  ["FAIL says that login is required\n1\n2\n3\n", "agent_crashed"],
])("names the stop of a program whose stdout ends in %j", (text, reason) => {
  new Speech(desk).add("stdout", text);
  expect(exitFault({ exitCode: 1 }, desk).reason).toBe(reason);
});
