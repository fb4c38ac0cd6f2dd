import fc from "fast-check";
import { expect, it } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { layOut, STAGE_HEIGHT, STAGE_WIDTH } from "./layout";

it("keeps a chain straight, with a loop on its right and an implied need on its left", () => {
  const { places, lines } = layOut([
    { name: "a", needs: [] },
    { name: "b", needs: ["a"] },
    { name: "c", needs: ["a", "b"], loopsTo: "a" },
  ]);
  const { x } = places.get("a");
  expect([...places].map(([name, place]) => [name, place.x])).toEqual(["a", "b", "c"].map((name) => [name, x]));
  expect(lines.find(({ kind }) => kind === "loop").middle.x).toBeGreaterThan(x + STAGE_WIDTH);
  expect(lines.find(({ kind }) => kind === "shortcut")).toMatchObject({ from: "a", to: "c" });
  expect(lines.find(({ kind }) => kind === "shortcut").middle.x).toBeLessThan(x);
});

it("draws any draft inside its bounds, with no stage on another", () => {
  const name = fc.constantFrom("a", "b", "c", "d", "e", "constructor", "__proto__", "");
  const stage = fc.record({
    name,
    needs: fc.array(name, { maxLength: 3 }),
    loopsTo: fc.option(name, { nil: undefined }),
  });
  const property = fc.property(fc.uniqueArray(stage, { selector: (each) => each.name }), (stages) => {
    const { places, lines, width, height } = layOut(stages);
    const corners = [...places.values()];
    const meets = (one) =>
      corners.filter(({ x, y }) => Math.abs(x - one.x) < STAGE_WIDTH && Math.abs(y - one.y) < STAGE_HEIGHT);
    expect(corners.flatMap(meets)).toHaveLength(stages.length);
    expect(corners.every(({ x, y }) => x > 0 && y > 0 && x + STAGE_WIDTH < width && y + STAGE_HEIGHT < height)).toBe(
      true,
    );
    expect(lines.every(({ path, middle }) => !/NaN|Infinity/.test(path) && middle.x > 0 && middle.x < width)).toBe(
      true,
    );
  });
  fc.assert(property, { seed: 9, numRuns: FULL ? 1000 : 25 });
});
