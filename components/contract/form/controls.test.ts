import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { dataOf, openForEditing, removeAt, setAt } from "@/server/contract/edit";
import { contractOutline } from "@/server/contract/outline";
import { reportOn } from "@/server/contract/report";
import { FULL } from "@/server/machine/testing/full";
import { controlsOf } from "./controls";

const MINE = "x-mine: { a: [1,2],   b: 'kept' }\n";
const START = `# Top
Objective: Round half up. # beside the objective
name: fix
${MINE}workspace:
  # Above the source
  source: "."
scope: src/**
acceptance:
  # Above the check
  - run: npm test # beside the command
    name: tests
    colour: blue
  - json: { path: a.json, schema: { const: "1" } }
  - It reads well.
budget: { usd: 5, attempts: 3 }
# End
`;

const flat = (control) => [control, ...(control.controls ?? []).flatMap(flat)];
const formOf = (text) => flat(controlsOf(openForEditing(text)));
const find = (text, path) => formOf(text).find((control) => control.path.join() === path.join());
const keysOf = (text) => Object.keys(dataOf(openForEditing(text).tree));
const pick = (list, number) => list[number % list.length];
const values = (text) => formOf(text).flatMap(({ path, value }) => (value ? [`${path}=${value}`] : []));

describe("the form", () => {
  it("round-trips: what is typed reads back, and comments, order, other values and unknown keys survive", () => {
    const typed = fc.string({ unit: fc.constantFrom(..."ab :#-*\"'[{,\né", "null"), minLength: 1, maxLength: 6 });
    const steps = fc.array(fc.tuple(fc.boolean(), fc.nat(), typed), { minLength: 1, maxLength: 5 });
    const property = fc.property(steps, (list) => {
      let text = START;
      for (const [adds, number, value] of list) {
        const form = formOf(text);
        const fields = form.filter(({ kind }) => kind === "text");
        const target = adds
          ? pick(
              form.flatMap(({ additions }) => additions),
              number,
            )
          : { ...pick(fields, number), value };
        const next = setAt(text, target.path, target.value);
        expect(find(next, target.path)).toMatchObject(adds ? { span: expect.any(Array) } : { value });
        const others = values(text).filter((each) => !`${target.path},`.startsWith(`${each.split("=")[0]},`));
        expect(values(next)).toEqual(expect.arrayContaining(others));
        text = next;
      }
      for (const part of [MINE, "colour: blue", 'const: "1"', ...START.match(/# .*/g)]) expect(text).toContain(part);
      expect(keysOf(text).filter((key) => keysOf(START).includes(key))).toEqual(keysOf(START));
    });
    fc.assert(property, { seed: 7, numRuns: FULL ? 1000 : 30 });
  });

  it("offers every field of the schema, each in a shape that the parser takes", () => {
    const text = "objective: A.\n";
    const { controls, additions } = controlsOf(openForEditing(text));
    expect([...controls, ...additions].map(({ path }) => path[0]).toSorted()).toEqual(
      Object.keys(contractOutline().fields).toSorted(),
    );
    for (const { path, value } of formOf(text).flatMap((control) => control.additions)) {
      const problems = reportOn(setAt(text, path, value)).problems.map(({ message }) => message);
      expect(problems.join()).not.toMatch(/unknown key|takes keys and values|cannot go here/);
    }
  });

  it("keeps a field that is emptied, and offers no second kind of check", () => {
    expect(find(setAt(START, ["scope", 0], ""), ["scope", 0])).toMatchObject({ kind: "text", value: "" });
    const offered = find(START, ["acceptance", 0]).additions.map(({ label }) => label);
    expect([offered.includes("stage"), offered.includes("file")]).toEqual([true, false]);
    expect(find(removeAt(START, ["name"]), ["name"])).toMatchObject({ value: "", span: undefined });
  });

  it("leaves to the YAML what it cannot edit", () => {
    const kept = formOf(`${START}x-paths: &paths [a]\nconstraints: *paths\n`).filter(({ kind }) => kind === "kept");
    expect(kept.map(({ path }) => path.join("."))).toEqual(
      expect.arrayContaining(["constraints", "acceptance.0.colour", "x-mine"]),
    );
  });
});
