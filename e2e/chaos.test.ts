import { expect, it } from "vitest";
import { runChaos } from "./chaos/suite";

it("loses and repeats nothing under kills, a freeze, a Redis flush and a Postgres restart", async () => {
  const { faults, kills, counts } = await runChaos({ kills: 5, seed: 1 });
  expect(Object.entries(faults).filter(([, cases]) => cases.length > 0)).toEqual([]);
  expect(kills).toBe(5);
  expect(counts).toMatchObject({ "Redis flushes": 1, "Postgres restarts": 1 });
}, 300_000);
