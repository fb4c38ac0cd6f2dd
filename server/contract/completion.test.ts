import { describe, expect, it } from "vitest";
import { suggestAt } from "./completion";
import { writtenSchema } from "./written";

const inserts = (marked) =>
  suggestAt(marked.replace("^", ""), marked.indexOf("^")).suggestions.map(({ insert }) => insert);

describe("completion", () => {
  it("offers every top-level key of the schema", () => {
    expect(inserts("^")).toEqual(Object.keys(writtenSchema.shape).map((key) => `${key}: `));
  });

  it.each([
    ["objective: A.\nacce^\nname: a\n", ["acceptance: "]],
    ["Workspace:\n  source: .\n  s^\n", ["setup: ", "services: "]],
    ["workspace:\n  sou^rse: .\n", ["source"]],
    ["acceptance:\n  - ru^\n", ["run: "]],
    ["acceptance:\n- run: a\n  fa^\n", ["fails_before: "]],
    ["acceptance:\n  - run: a\n    fi^\n", []],
    ["acceptance:\n  - run: a\n    stage: s^\n", ["syntax", "semantic"]],
    ["acceptance:\n  - run: a\n    fails_before: ^\n", ["true", "false"]],
    ["acceptance:\n  - markdown:\n      words: { min: 1, ^ }\n", ["max: "]],
    ["budget: { attempts: 3, us^", ["usd: "]],
    ["built_in_tools: [read_file, write^]\n", ["write_file"]],
    ["built_in_tools:\n  - edit^\n", ["edit_file"]],
    ["objective: na^\n", []],
    ["objective: |\n  na^\n", []],
    ["# a, na^\n", []],
    ['objective: "a, na^"\n', []],
    ["x-mine:\n  na^\n", []],
    ["constructor:\n  ^\n", []],
  ])("in %j offers %j", (marked, expected) => {
    expect(inserts(marked)).toEqual(expected);
  });
});
