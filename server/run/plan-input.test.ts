import fc from "fast-check";
import { expect, it } from "vitest";
import type { PlanStep } from "./plan";
import { cycleIn, placeSteps } from "./plan-graph";
import { planInputSchema, readPlan } from "./plan-input";

const SEEDED = { seed: 6, numRuns: 400 };
const read = (steps, current: PlanStep[] = [], afterFailure = false, reason?) =>
  readPlan(current, planInputSchema.parse({ steps, reason }), afterFailure);
const step = (id, needs = [], status = "pending") => ({ id, text: `Do ${id}`, needs, status }) as PlanStep;

const graphs = fc
  .integer({ min: 1, max: 8 })
  .chain((size) => fc.array(fc.uniqueArray(fc.nat(size - 1), { maxLength: 2 }), { minLength: size, maxLength: size }));
const stepsOf = (graph) =>
  graph.map((needs, index) =>
    step(
      `s${index}`,
      needs.map((need) => `s${need}`),
    ),
  );

function canBeDone(steps: PlanStep[]): boolean {
  const done = new Set();
  for (const _round of steps)
    for (const { id, needs } of steps) if (needs.every((need) => done.has(need))) done.add(id);
  return done.size === steps.length;
}

it("refuses exactly the plans that cannot be done, and names a real cycle", () => {
  const property = fc.property(graphs.map(stepsOf), (steps) => {
    expect(read(steps).ok).toBe(canBeDone(steps));
    const cycle = cycleIn(steps) ?? [];
    expect(cycle.at(0)).toBe(cycle.at(-1));
    for (const [index, need] of cycle.slice(1).entries())
      expect(steps.find(({ id }) => id === cycle[index]).needs).toContain(need);
  });
  fc.assert(property, SEEDED);
});

it("places every step once, after all that it needs", () => {
  const acyclic = graphs.map((graph) => stepsOf(graph.map((needs, index) => needs.filter((need) => need > index))));
  const property = fc.property(acyclic, (steps) => {
    const order = placeSteps(steps).map(({ id }) => id);
    expect(order.toSorted()).toEqual(steps.map(({ id }) => id));
    for (const { id, needs } of steps)
      for (const need of needs) expect(order.indexOf(need)).toBeLessThan(order.indexOf(id));
  });
  fc.assert(property, SEEDED);
});

it.each([
  [[step("a"), step("a")], /Two steps have the id "a"/],
  [[step("a", ["z"])], /needs "z", which is no step/],
  [[step("a"), step("b", ["a"], "done")], /"b" cannot be done: it needs "a"/],
  [[{ id: "z", status: "done" }], /There is no step "z"/],
])("names the fault in %j", (steps, error) => {
  expect(read(steps)).toEqual({ ok: false, error: expect.stringMatching(error) });
});

it("reads plain sentences, a checklist and other tools' field names", () => {
  expect(read("- [x] Read\r\n\r\n- [ ] Fix")).toMatchObject({ steps: [{ text: "Read", status: "done" }, { id: "2" }] });
  expect(read(["Read", { title: "Fix", depends_on: 1, status: "TODO" }])).toMatchObject({
    steps: [{ id: "1" }, { text: "Fix", needs: ["1"], status: "pending" }],
  });
});

it("blocks what depends on a failed step, and wants a reason for the new plan", () => {
  const failed = [step("a", [], "failed"), step("b", ["a"]), step("c", ["b"])];
  expect(placeSteps(failed).map(({ standing }) => standing)).toEqual(["failed", "blocked", "blocked"]);
  expect(read([step("d")], failed, true)).toMatchObject({ ok: false, error: expect.stringContaining("reason") });
  expect(read([step("d")], failed, true, "Another way.").ok).toBe(true);
});
