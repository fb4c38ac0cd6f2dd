import assert from "node:assert/strict";
import { test } from "node:test";
import { addMonths } from "./months.mjs";

const cases = [["2025-01-31", 1, "2025-02-28"], ["2024-01-31", 1, "2024-02-29"], ["2025-03-31", -13, "2024-02-29"],
  ["2025-03-01", 1, "2025-04-01"], ["2024-02-29", 12, "2025-02-28"], ["2025-12-15", 0, "2025-12-15"]];
for (const zone of ["UTC", "America/Los_Angeles", "Pacific/Auckland"]) {
  test(zone, () => {
    process.env.TZ = zone;
    for (const [day, months, wanted] of cases) assert.equal(addMonths(day, months), wanted);
  });
}
