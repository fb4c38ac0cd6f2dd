import { expect, it } from "vitest";
import { bucketFor, periodsOf, rangeOf } from "./periods";

const spans = (from, to, bucket) => periodsOf({ from, to }, bucket).map((period) => `${period.from} ${period.to}`);

it("begins weeks on Monday, and cuts the first and the last to the range", () => {
  expect(spans("2026-12-27", "2027-01-05", "week")).toEqual([
    "2026-12-27 2026-12-27",
    "2026-12-28 2027-01-03",
    "2027-01-04 2027-01-05",
  ]);
});

it("skips no month after a 31st, and knows leap years", () => {
  expect(spans("2028-01-31", "2028-03-01", "month")).toEqual([
    "2028-01-31 2028-01-31",
    "2028-02-01 2028-02-29",
    "2028-03-01 2028-03-01",
  ]);
});

it("shows 30 days by default, and a longer range in longer periods", () => {
  expect(rangeOf({ to: "2026-03-01" })).toEqual({ from: "2026-01-31", to: "2026-03-01" });
  const buckets = ["2026-12-01", "2026-10-01", "2026-01-01"].map((from) => bucketFor({ from, to: "2026-12-31" }));
  expect(buckets).toEqual(["day", "week", "month"]);
});
