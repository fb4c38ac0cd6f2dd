import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { FULL } from "@/server/machine/testing/full";
import { parseWorkflow } from "@/server/workflow/parse";
import { sketchOf } from "./sketch";
import {
  addKey,
  addStage,
  connect,
  disconnect,
  removeStage,
  renameKey,
  renameStage,
  setInHead,
  setInStage,
  setLoop,
} from "./stage-edits";

const TEXT = `# Above all
workflow: factory
parameters: { title: text }

stages:
  # The first
  plan:
    contract: plan.yaml # Beside a file
    outputs: { go: boolean, areas: list }

  # The second
  build:
    contract:
      objective: Follow /belay/stages/plan/notes.md and /belay/stages/planet/x.
    needs: [plan]
    when: stages.plan.outputs.go && parameters.title != 'stages.plan'
  docs: { contract: docs.yaml, needs: [plan], for_each: stages.plan.outputs.areas, parallel: 2 }
  review:
    contract: review.yaml
    needs:
      - build # Beside a need
      - docs
    loop: { to: build, max: 2, reason: "stages['build'].reason" }
  ask:
    gate: Ship it?
    needs: review
  ship:
    deliver: { stage: review }
    needs: [ask]
# The end
`;

const workflowOf = (text) => {
  const parsed = parseWorkflow(text);
  expect(parsed.problems).toBeUndefined();
  return parsed.workflow;
};
const stageOf = (text, name) => workflowOf(text).stages.find((stage) => stage.name === name);
const needsOf = ({ stages }) => stages.map(({ name, needs, loop }) => [name, needs, loop?.to]);
const namesOf = (text) => sketchOf(text).stages.map(({ name }) => name);

describe("editing a workflow's text", () => {
  it.each([
    ["a need in brackets", (text) => connect(text, "plan", "ship"), "needs: [ask]", "needs: [ask, plan]"],
    ["a need in a list", (text) => connect(text, "plan", "review"), "      - docs\n", "      - docs\n      - plan\n"],
    ["a need on one line", (text) => connect(text, "build", "docs"), "[plan], for", "[plan, build], for"],
    ["a lone need", (text) => connect(text, "docs", "ask"), "needs: review", "needs: [review, docs]"],
    ["a need taken out", (text) => disconnect(text, "docs", "review"), "      - docs\n", ""],
    [
      "a line back",
      (text) => connect(text, "ask", "plan"),
      "review\n  ship",
      "review\n    loop: { to: plan, max: 2 }\n  ship",
    ],
    ["a bound", (text) => setInStage(text, "review", ["loop", "max"], "5"), "max: 2", "max: 5"],
    ["a file", (text) => setInStage(text, "plan", ["contract"], "b.yaml"), "plan.yaml #", "b.yaml #"],
    ["no fan-out", (text) => setInStage(text, "docs", ["for_each"], ""), /, for_each.*2/, ""],
    ["an action's last key", (text) => setInStage(text, "ship", ["deliver", "stage"], ""), "{ stage: review }", "{}"],
    [
      "a gate's option",
      (text) => setInStage(text, "ask", ["gate", "expires"], "2d"),
      "gate: Ship it?",
      "gate:\n      ask: Ship it?\n      expires: 2d",
    ],
    ["an output's name", (text) => renameKey(text, ["stages", "plan", "outputs"], "go", "on"), "{ go:", "{ on:"],
    [
      "a parameter",
      (text) => addKey(text, ["parameters"], "size", "integer"),
      "title: text",
      "title: text, size: integer",
    ],
    ["the name", (text) => setInHead(text, ["workflow"], "line"), "factory", "line"],
  ])("changes only the lines of %s", (_what, edit, before, after) => {
    expect(edit(TEXT)).toBe(TEXT.replace(before, after));
  });

  it("renames a stage wherever it is named, and not in a string or a longer name", () => {
    expect(renameStage(TEXT, "plan", "think")).toBe(
      TEXT.replace("  plan:", "  think:")
        .replaceAll("[plan]", "[think]")
        .replaceAll("stages.plan.", "stages.think.")
        .replace("/plan/", "/think/"),
    );
    const renamed = renameStage(renameStage(TEXT, "build", "make"), "review", "look-over");
    expect(stageOf(renamed, "look-over").loop).toMatchObject({ to: "make", reason: "stages.make.reason" });
    expect(stageOf(renamed, "ship").stage).toBe("look-over");
    expect(stageOf(renameStage(TEXT, "plan", "1st-plan"), "docs").forEach.list).toBe(
      "stages['1st-plan'].outputs.areas",
    );
  });

  it("joins the ends when a stage is removed, and drops what pointed at it", () => {
    const text = removeStage(removeStage(TEXT, "build"), "ask");
    expect(stageOf(text, "review").needs).toEqual(["plan", "docs"]);
    expect(stageOf(text, "review").loop).toBeUndefined();
    expect(stageOf(text, "ship").needs).toEqual(["review"]);
    expect(removeStage(TEXT, "review")).toContain("deliver: {}");
  });

  it("adds a valid stage of every kind, also to an empty text", () => {
    let added = { text: "workflow: all\n", name: undefined };
    for (const kind of ["contract", "contract", "gate", "deliver", "revert", "open_issue", "comment"]) {
      added = addStage(added.text, kind, added.name);
      expect(workflowOf(added.text).stages.at(-1)).toMatchObject({ kind, name: added.name });
    }
    expect(namesOf(added.text).slice(0, 2)).toEqual(["work", "work_2"]);
    expect(namesOf(addStage("", "gate").text)).toEqual(["approve"]);
  });

  it("refuses with the cause what it cannot do, and edits beside an anchor", () => {
    expect(() => renameStage(TEXT, "plan", "Docs")).toThrow('Another stage is named "Docs"');
    expect(() => renameStage(TEXT, "plan", "a b")).toThrow("cannot be a name");
    expect(() => renameStage(TEXT, "plan", "__proto__")).toThrow("cannot be a name");
    expect(() => addStage("stages: [", "gate")).toThrow("until its YAML is mended");
    const shared = "workflow: w\nstages:\n  a:\n    contract: &c { objective: A. }\n  b:\n    contract: *c\n";
    expect(() => setInStage(shared, "a", ["contract", "objective"], "B.")).toThrow(
      '"stages.a.contract" uses YAML anchors',
    );
    expect(() => removeStage(shared, "a")).toThrow("uses YAML anchors");
    expect(connect(shared, "a", "b")).toBe(`${shared}    needs: [a]\n`);
  });

  it("keeps the workflow valid, its comments and the order of its stages through any edits", () => {
    const steps = fc.array(
      fc.tuple(fc.nat(4), fc.nat(20), fc.nat(20), fc.constantFrom("x", "in", "a-b", "7", "null", "Plan_")),
      {
        minLength: 1,
        maxLength: 5,
      },
    );
    const spellings = fc.constantFrom(
      TEXT,
      `\ufeff${TEXT.replaceAll("\n", "\r\n")}`,
      TEXT.replaceAll("needs:", "Needs:"),
    );
    const property = fc.property(spellings, steps, (start, list) => {
      let text = start;
      for (const [what, one, other, fresh] of list) {
        const names = namesOf(text);
        const [from, to] = [names[one % names.length], names[other % names.length]];
        const before = workflowOf(text);
        if (what === 0 && !names.includes(fresh)) {
          text = renameStage(text, from, fresh);
          expect(namesOf(text)).toEqual(names.with(names.indexOf(from), fresh));
          expect(needsOf(workflowOf(renameStage(text, fresh, from)))).toEqual(needsOf(before));
        } else if (what === 1) {
          const added = addStage(text, "gate", from);
          expect(namesOf(added.text)).toEqual([...names, added.name]);
          expect(workflowOf(removeStage(added.text, added.name))).toEqual(before);
          text = added.text;
        } else if (what === 2 && names.indexOf(from) < names.indexOf(to) && !stageOf(text, to).needs.includes(from)) {
          text = connect(text, from, to);
          expect(stageOf(text, to).needs).toContain(from);
          expect(workflowOf(disconnect(text, from, to))).toEqual(before);
        } else if (what === 3) {
          const condition = `parameters.title != '${fresh}: #{[' || round > 1`;
          text = setInStage(text, to, ["when"], condition);
          expect(stageOf(text, to).when).toBe(condition);
        } else {
          text = setLoop(text, to, undefined);
          expect(stageOf(text, to).loop).toBeUndefined();
        }
      }
      workflowOf(text);
      for (const comment of TEXT.match(/# .*/g)) expect(text).toContain(comment);
    });
    fc.assert(property, { seed: 9, numRuns: FULL ? 300 : 5 });
  });
});
