import { expect, test } from "vitest";
import { ActiveClock, IDLE_MS } from "./active-clock";

test("counts from a touch until the person leaves or has been still for long", () => {
  const clock = new ActiveClock();
  expect(clock.read(500)).toBe(0);
  clock.touch(1000);
  clock.touch(3000);
  expect(clock.read(4000)).toBe(3000);
  clock.leave(5000);
  clock.leave(6000);
  expect(clock.read(900_000)).toBe(4000);
  clock.touch(1_000_000);
  clock.touch(2_000_000);
  expect(clock.read(2_000_001)).toBe(4000 + IDLE_MS + 1);
});
