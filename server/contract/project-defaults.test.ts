import fc from "fast-check";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { hasSameTerms, withObjective } from "./project-defaults";

const FILES = [
  "# terms\nname: old\nobjective: Old.\nscope: [src/**]\n",
  "\uFEFF---\r\nobjective: |\r\n  Old.\r\n\r\nscope:\r\n  - src/**\r\n",
  '{ "objective": "Old.", "scope": ["src/**"] }',
  "objective: &same src/**\nscope: [*same]\n",
];

it("puts any sentence in the objective's place, and leaves the terms as they were", () => {
  const words = fc.array(
    fc.constantFrom("fix", " ", ": ", "#", "\n", "*a", "- ", '"', "'", "true", "é", "\nscope: []"),
  );
  fc.assert(
    fc.property(fc.constantFrom(...FILES), words, (text, parts) => {
      const objective = parts.join("").trim();
      expect(parse(withObjective(text, objective))).toEqual({ objective, scope: ["src/**"] });
      expect(hasSameTerms(text, withObjective(text, objective))).toBe(true);
    }),
    { seed: 6 },
  );
});

it("finds the objective and the name in any letter case", () => {
  expect(withObjective("Name: old\nObjective: Old.\n", "New.")).toBe("Objective: New.\n");
});

it.each(["objective: a\nscope: [test]", "", "[", "*none"])("tells other terms apart: %j", (text) => {
  expect(hasSameTerms(text, "objective: a\nscope: [src]")).toBe(false);
});
