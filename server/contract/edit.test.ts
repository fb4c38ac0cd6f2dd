import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { childOf, dataOf, itemsOf, openForEditing, removeAt, setAt } from "./edit";
import { parseContract } from "./parse";

const COMMENTED = `# Top
name: fix   # beside the name
Objective: >
  Round half
  up.

workspace:
  # Above the source
  source: "."
  ref:
x-mine: { a: [1,2],   b: 'kept' }
scope: src/**
constraints:
  - protect: [test/**, package.json]
acceptance:
  # Above the check
  - name: tests
    run: npm test # beside the command
  - json: { path: a.json, schema: { const: "1", minimum: 1 } }
budget: { attempts: 3, usd: 5 }
# End
`;
const WIDE = "objective: A.\nworkspace:\n    source: .\nacceptance:\n-   name: tests\n    run: npm test\n";
const JSON_TEXT = '{\n  "objective": "A.",\n  "acceptance": [{ "name": "tests", "run": "npm test" }]\n}\n';
const PATHS = [
  ["name"],
  ["objective"],
  ["workspace", "source"],
  ["workspace", "ref"],
  ["workspace", "env", "TZ"],
  ["scope", 0],
  ["constraints", 0, "protect", 0],
  ["acceptance", 0, "run"],
  ["acceptance", 0, "known_failures", 0],
  ["budget", "usd"],
  ["agent", "model"],
];

const treeOf = (text) => openForEditing(text).tree;
const at = (text, path) => path.reduce(childOf, treeOf(text));
const leaves = (node, path = []) => {
  if (node.kind === "text") return [[path.filter((step) => step !== 0).join(), node.text]];
  if (node.kind === "list") return node.items.flatMap((item, index) => leaves(item, [...path, index]));
  return node.entries.flatMap(({ key, value }) => leaves(value, [...path, key.text.toLowerCase()]));
};
const awkward = fc.constantFrom(..."a: |>#-*&!%@`'\"{}[],?~\\\n\t“é😀", "null", "true", "---", ": ", " #", "1");
const value = fc.array(awkward, { minLength: 1, maxLength: 8 }).map((parts) => parts.join(""));

describe("editing a contract in place", () => {
  it("reads back whatever is set, and keeps every other value, the order and every comment", () => {
    const edits = fc.array(fc.tuple(fc.constantFrom(...PATHS), value), { minLength: 1, maxLength: 4 });
    const property = fc.property(fc.constantFrom(COMMENTED, WIDE, JSON_TEXT, "", "# Only\n"), edits, (start, list) => {
      let text = start;
      for (const [path, wanted] of list) {
        const next = setAt(text, path, wanted);
        const edited = path
          .filter((step) => step !== 0)
          .join()
          .toLowerCase();
        const others = (each) => leaves(treeOf(each)).filter(([name]) => name !== edited && name !== "");
        expect(dataOf(at(next, path))).toBe(wanted);
        expect(others(next)).toEqual(others(text));
        text = next;
      }
      for (const comment of start.match(/# .*/g) ?? []) expect(text).toContain(comment);
    });
    fc.assert(property, { seed: 7, numRuns: FULL ? 3000 : 50 });
  });

  it.each([
    [["acceptance", 0, "run"], "npm run all", "npm test #", "npm run all #"],
    [["budget", "usd"], "7", "usd: 5 }", "usd: 7 }"],
    [["constraints", 0, "protect", 2], "a b", "package.json]", "package.json, a b]"],
    [["scope", 1], "*.md", "scope: src/**", 'scope:\n  - src/**\n  - "*.md"'],
    [["acceptance", 0, "stage"], "types", "    run: npm", "    stage: types\n    run: npm"],
  ])("changes only the lines of %j", (path, wanted, before, after) => {
    expect(setAt(COMMENTED, path, wanted)).toBe(COMMENTED.replace(before, after));
  });

  it("gives the text back when what was added is removed", () => {
    for (const path of [
      ["agent", "model"],
      ["workspace", "env", "TZ"],
      ["acceptance", 2],
    ])
      expect(removeAt(setAt(COMMENTED, path, "x"), path)).toBe(COMMENTED);
  });

  it("removes one item of a list, and a list with its last item", () => {
    expect(itemsOf(at(removeAt(COMMENTED, ["acceptance", 0]), ["acceptance"]))).toHaveLength(1);
    expect(removeAt(COMMENTED, ["scope", 0])).toBe(COMMENTED.replace("scope: src/**\n", ""));
  });

  it("edits a file with a BOM and CRLF as a clean one", () => {
    const text = setAt(`\ufeff${WIDE.replaceAll("\n", "\r\n")}`, ["name"], "null");
    expect(parseContract(text).contract).toMatchObject({ name: "null", objective: "A." });
  });

  it("names the cause when the text cannot be edited", () => {
    expect(openForEditing("objective: a\n\tname: b").cause).toMatch(/^Line 2: .*tab/);
    expect(openForEditing("- a").cause).toContain("key: value");
    const anchored = "objective: A.\nx-paths: &paths [a]\nscope: *paths\n";
    expect(openForEditing(anchored).shared).toEqual(["x-paths", "scope"]);
    expect(() => setAt(anchored, ["scope", 0], "b")).toThrow("uses YAML anchors");
    expect(setAt(anchored, ["objective"], "B.")).toBe(anchored.replace("A.", "B."));
  });
});
