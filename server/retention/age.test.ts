import fc from "fast-check";
import { expect, test } from "vitest";
import { DAY_MS } from "@/server/base/durations";
import { readSettings } from "@/server/machine/settings";
import { readAge, retentionOf } from "./age";

test("days read the same in any case, spelling and spacing", () => {
  const units = fc.constantFrom("d", "D", " days", "Day", "d\r\n");
  fc.assert(
    fc.property(fc.nat(36_500), units, (days, unit) => readAge(` ${days}${unit}`) === days * DAY_MS),
    { seed: 1 },
  );
});

test.each(["90", "3m", "3 months", "-1d", "1.5d", "1,000d", "101y", "d", ""])("%j is no age", (text) => {
  expect(() => retentionOf(readSettings({ BELAY_RETENTION: "90d" }), text)).toThrow(/is not an age.*such as 90d/);
});

test("runs are kept for ever unless BELAY_RETENTION says otherwise", () => {
  const of = (BELAY_RETENTION) => retentionOf(readSettings({ BELAY_RETENTION }));
  expect([undefined, "", "forever", "2w"].map(of)).toEqual([null, null, null, 14 * DAY_MS]);
  expect(() => of("90")).toThrow(/^BELAY_RETENTION: "90"/);
});
