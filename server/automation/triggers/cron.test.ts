import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { nextTick, nextTicks, readCron, readTimezone } from "./cron";

const ticks = (cron, timezone, from, count) =>
  nextTicks({ cron, timezone }, new Date(from), count)
    .map((tick) => tick.toISOString().slice(5, 16))
    .join(" ");

describe("a schedule", () => {
  it.each([
    ["30 6 * * mon-fri", "Asia/Kathmandu", "2027-01-01T00:00Z", "01-01T00:45 01-04T00:45"],
    ["0 0 29 2 *", "UTC", "2027-01-01T00:00Z", "02-29T00:00"],
    ["0 12 L * *", "America/New_York", "2027-02-01T00:00Z", "02-28T17:00 03-31T16:00"],
    // The clocks go forward.
    ["30 2 * * *", "Europe/Berlin", "2027-03-27T00:00Z", "03-27T01:30 03-28T01:00 03-29T00:30"],
    ["0,30 2,3 * * *", "Europe/Berlin", "2027-03-28T00:00Z", "03-28T01:00 03-28T01:30 03-29T00:00"],
    ["0 0 * * *", "America/Santiago", "2027-09-03T12:00Z", "09-04T04:00 09-05T04:00 09-06T03:00"],
    ["15 2 * * *", "Australia/Lord_Howe", "2027-10-01T12:00Z", "10-01T15:45 10-02T15:30 10-03T15:15"],
    // The clocks go back.
    ["30 2 * * *", "Europe/Berlin", "2027-10-30T00:00Z", "10-30T00:30 10-31T00:30 11-01T01:30"],
    ["30 2 * * *", "Europe/Berlin", "2027-10-31T01:10Z", "11-01T01:30"],
    ["*/30 * * * *", "Europe/Berlin", "2027-10-30T23:40Z", "10-31T00:00 10-31T00:30 10-31T01:00 10-31T01:30"],
  ])("%s in %s, from %s", (cron, timezone, from, expected) => {
    expect(ticks(cron, timezone, from, expected.split(" ").length)).toBe(expected);
  });

  it("has the same ticks from whichever moment it is asked", () => {
    const changes = [Date.parse("2027-03-28T01:00Z"), Date.parse("2027-10-31T01:00Z")];
    const crons = fc.constantFrom("30 2 * * *", "20 * * * *", "0,45 1-3 * * *");
    fc.assert(
      fc.property(crons, fc.constantFrom(...changes), fc.integer({ min: -150, max: 150 }), (cron, change, minutes) => {
        const [schedule, from] = [{ cron, timezone: "Europe/Berlin" }, new Date(change + minutes * 60_000)];
        const all = nextTicks(schedule, new Date(change - 3 * 3_600_000), 8);
        expect(nextTick(schedule, from)).toEqual(all.find((tick) => tick > from));
      }),
      { numRuns: 25 },
    );
  });

  it.each([
    ["* * * *", "has 4 of the 5 fields"],
    ["0 * * * * *", "has 6 of the 5 fields"],
    ["61 * * * *", 'the minute, "61"'],
    ["0 0 * * funday", 'the day of the week, "funday"'],
    ["*/90 * * * *", "a step starts again after 60"],
    ["H * * * *", "a different time at each reading"],
    ["0 0 30 2 *", "a day that never comes"],
  ])("refuses %s", (cron, message) => {
    expect(readCron(cron)).toMatchObject({ message: expect.stringContaining(message) });
  });

  it("takes a time zone in any letter case, and no abbreviation or offset", () => {
    expect(["europe/berlin", "utc", "Asia/Kolkata"].map(readTimezone)).toEqual([
      "Europe/Berlin",
      "UTC",
      "Asia/Kolkata",
    ]);
    expect(readTimezone("new york")).toMatchObject({ message: expect.stringContaining('mean "America/New_York"') });
    for (const zone of ["IST", "+02:00", "Mars/Olympus"]) expect(readTimezone(zone)).toHaveProperty("message");
  });
});
