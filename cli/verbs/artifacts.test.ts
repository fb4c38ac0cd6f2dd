import fc from "fast-check";
import { expect, test } from "vitest";
import { placeOf } from "./artifacts";

test("an artifact is saved two folders down whatever its name, and never over another", () => {
  const name = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("..", "../../a", "/a", "a\\..\\b", ".git"));
  const property = fc.property(name, name, (check, file) => {
    const taken = new Set<string>();
    const places = [1, 2].map(() => placeOf({ attempt: 1, check, name: file }, taken));
    for (const place of places) expect(place).toMatch(/^attempt-1(\/[^./\\][^/\\]*){2}$/);
    expect(places[0]).not.toBe(places[1]);
  });
  fc.assert(property, { seed: 1 });
});
