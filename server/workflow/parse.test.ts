import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { format, resolveConfig } from "prettier";
import { expect, test } from "vitest";
import { parseContract } from "@/server/contract/parse";
import { Refusal } from "@/server/contract/scalar";
import { fieldsOf } from "@/server/contract/shapes";
import { tableOf } from "@/server/contract/testing/field-table";
import { packageRoot } from "@/server/machine/package-root";
import { FULL } from "@/server/machine/testing/full";
import { edgesOf } from "./graph";
import { outputsIn } from "./outputs";
import { isWorkflow, parseWorkflow } from "./parse";
import { writtenStageSchema, writtenWorkflowSchema } from "./written";

const START = `workflow: w
parameters: { title: text, count: integer }
stages:
  a:
    contract: { objective: x }
    outputs: { ok: boolean, size: { options: [small, big] }, names: list }
`;
const TAKES = "contract: { objective: x, parameters: { n: integer } }";

const problemsOf = (text, find?) => {
  const parsed = parseWorkflow(text, find);
  return parsed.ok ? [] : parsed.problems.map(({ line, column, message }) => `${line}:${column} ${message}`);
};

test.each([
  ["b: { gate: x, neds: a }", 17, 'Did you mean "needs"?'],
  ["b: { gate: x, depends_on: a }", 17, 'Did you mean "needs"?'],
  ["b: { gate: x, budget: { usd: 1 } }", 17, "belongs in a stage's contract"],
  ["b: { gate: x, needs: [a, aa] }", 28, 'no stage "aa". Did you mean "a"?'],
  ["b: { gate: x, needs: b }", 24, "a cycle with no bound (b needs b)"],
  ["b: { gate: x, needs: c }\n  c: { gate: x, needs: b }", 24, "(b needs c needs b)"],
  ["b: { gate: x, needs: a, loop: { to: a } }", 27, "no bound"],
  ["b: { gate: x, needs: a, loop: { to: a, max: 0 } }", 47, "Give 1 to 20"],
  ["b: { gate: x, loop: { to: a, max: 1 } }", 29, "does not come before"],
  ["b: { gate: x, when: stages.a.outputs.ok }", 23, 'Add it to "needs"'],
  ["b: { gate: x, needs: a, when: true && stages.a.outputs.okk }", 41, 'no output "okk". Did you mean "ok"?'],
  ["b: { gate: x, needs: a, when: stages.a.ok }", 33, "write stages.a.outputs.ok"],
  ["b: { gate: x, needs: a, when: stages.a.outputs.size }", 33, "but true or false is needed"],
  ["b: { gate: x, needs: a, when: stages.a.status == 'faild' }", 33, 'Did you mean "failed"?'],
  ["b: { gate: x, needs: a, when: parameters.titel == '' }", 33, 'Did you mean "title"?'],
  ["b: { gate: x, when: 1 + }", 26, "Write a CEL expression"],
  ["b: { gate: x, with: { n: item } }", 28, 'beside "for_each"'],
  ["b: { gate: x, with: { n: formal } }", 28, "two pairs of quotes"],
  [`b: { needs: a, with: { n: stages.a.outputs.ok }, ${TAKES} }`, 29, "gives true or false, but a whole number"],
  [`b: { with: { n: "'x'" }, ${TAKES} }`, 20, "gives a text, but a whole number"],
  [`b: { with: { n: "1", m: "1" }, ${TAKES} }`, 24, 'no parameter "m"'],
  [`b: { ${TAKES} }`, 3, 'nothing fills its parameter "n"'],
  ["b: { contract: { objective: x, parameters: { title: integer } } }", 3, "the workflow's parameter"],
  ["b: { contract: x.yaml, for_each: parameters.title }", 36, "a list of texts is needed"],
  ["b: { contract: { objective: x, scop: [a] } }", 34, 'Did you mean "scope"?'],
  ["b: { contract: { objective: x, deliver: patch } }", 18, 'cannot have "deliver"'],
  ["b: { contract: x.yaml, gate: x }", 26, 'both "contract" and "gate"'],
  ["b: { contract: x.yaml, from: a }", 26, 'needs "checks_only: true"'],
  ["b: { contract: x.yaml, checks_only: true, needs: a, from: a }", 61, 'has no "deliver"'],
  ["b: { gate: x, outputs: { n: text } }", 17, 'needs a "contract"'],
  ["b: { deliver: {} }", 8, 'name the earlier "contract" stage'],
  ["b: { open_issue: {} }", 3, 'nothing fills its parameter "title"'],
  ["b:", 3, "does nothing"],
  ["b: b.yaml", 6, "takes keys and values"],
  ["a: { gate: x }", 3, 'two stages are named "a"'],
  ["__proto__: { gate: x }", 3, "cannot be a name"],
])("refuses %s", (line, column, message) => {
  const problems = problemsOf(`${START}  ${line}\n`);
  expect(problems).toEqual([expect.stringContaining(message)]);
  expect(problems[0]).toMatch(new RegExp(`^7:${column} `));
});

test("checks the contracts that stages name, and says where in them", () => {
  const text = `${START}  b: { contract: b.yaml }`;
  expect(problemsOf(text, () => ({ text: "objective: x\nscop: a" }))).toEqual([
    expect.stringMatching(/^7:18 stages.b.contract: b.yaml:2:1 unknown key/),
  ]);
  expect(problemsOf(text, () => ({ problem: "gone" }))).toEqual(["7:18 stages.b.contract: gone"]);
});

test("reads the same with a BOM, CRLF, other letter case and anchors, and gives its edges", () => {
  const text = `${START}  b: { gate: x, needs: [a], loop: { to: a, max: 2 } }\n  c: { deliver: , needs: [b] }\n`;
  const odd = `x-gate: &gate { Gate: x }\n${text}`.replace("stages", "Stages").replace("gate: x,", "<<: *gate,");
  const { workflow } = parseWorkflow(text);
  expect(parseWorkflow(`\ufeff---\n${odd}`.replaceAll("\n", "\r\n")).workflow).toEqual(workflow);
  expect(workflow.stages[2]).toMatchObject({ kind: "deliver", stage: "a", options: { to: "pull_request" } });
  expect(edgesOf(workflow).map(({ from, to, kind }) => `${from} ${kind} ${to}`)).toEqual([
    "a need b",
    "b loop a",
    "b need c",
  ]);
});

test("warns of what its stages' contracts lack, and not of its own acceptance", () => {
  expect(parseWorkflow("workflow: w\nstages:\n  a: { contract: a.yaml }").warnings).toEqual([]);
  expect(parseWorkflow(START).warnings).toMatchObject([{ line: 5, message: expect.stringContaining("no acceptance") }]);
});

test("tells a workflow from a contract", () => {
  const workflows = [START, '{"Workflow": "w"}', "stages:\n  a: [", "\ufeffworkflow: w"];
  const contracts = ["objective: x\nworkflow: false", "objective: |\n  stages: a\n", "objective: x\nstages: []", ""];
  expect([workflows.map(isWorkflow), contracts.map(isWorkflow)]).toEqual([Array(4).fill(true), Array(4).fill(false)]);
});

test("keeps an inline contract as a text that reads the same", () => {
  const inline = `objective: "a: b\\n  #c "\nname: 1.10\nworkspace: { env: { A: "", B: , C: "null", D: ~ } }
tools: [{ name: t, description: d, input: { type: object, properties: { n: { enum: [1, "1", null] } } }, http: { url: "https://a.example/" } }]`;
  const { workflow, contracts } = parseWorkflow(
    `workflow: w\nstages:\n  a:\n    contract:\n${inline.replace(/^/gm, "      ")}`,
  );
  expect(parseContract(workflow.stages[0].contract.text).contract).toEqual(contracts.get("a"));
});

test("finds outputs at the end of whatever an agent says", () => {
  const declared = { n: { type: "integer", required: true } };
  expect(outputsIn('First {"n": 1}, then f() { x }\n```json\n{\n "n": "2"\n}\n```\nBye', declared)).toEqual({ n: 2 });
  for (const said of ["", '{"n": "x"}', '{"m": 1}', '{"'.repeat(50_000)])
    expect(outputsIn(said, declared)).toBeInstanceOf(Refusal);
});

const manualPath = join(packageRoot(), "docs/workflows.md");
const manual = readFileSync(manualPath, "utf8");
const examples = [...manual.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) =>
  isWorkflow(text) && text.startsWith("workflow") ? text : `workflow: w\n${text}`,
);

test("the manual's examples are valid, and its tables are current", async () => {
  for (const example of examples) expect(problemsOf(example)).toEqual([]);
  const ofActions = /^(deliver|revert|open_issue|comment)\./;
  const tables = {
    workflow: fieldsOf(writtenWorkflowSchema),
    stage: fieldsOf(writtenStageSchema).filter(({ path }) => !ofActions.test(path)),
  };
  const text = manual.replace(
    /(<!-- (\w+) -->).*?(<!-- \/\2 -->)/gs,
    (_, open, name, close) => `${open}\n\n${tableOf(tables[name])}\n\n${close}`,
  );
  const options = { ...(await resolveConfig(manualPath)), filepath: manualPath };
  await expect(await format(text, options)).toMatchFileSnapshot(manualPath);
});

test("never throws on a damaged workflow, and places each problem inside the text", () => {
  const scraps = ["", "\n", ": ", "[", "{", "'", "*", "- ", "  ", "stages", "null", "item", ".", "(", "a", "\0"];
  const cut = fc.tuple(fc.nat(), fc.nat(30), fc.constantFrom(...scraps));
  const property = fc.property(
    fc.constantFrom(...examples),
    fc.array(cut, { minLength: 1, maxLength: 3 }),
    (example, cuts) => {
      const text = cuts.reduce((whole, [place, length, scrap]) => {
        const at = place % (whole.length + 1);
        return whole.slice(0, at) + scrap + whole.slice(at + length);
      }, example);
      const parsed = parseWorkflow(text);
      if (!parsed.ok) expect(parsed.problems.length).toBeGreaterThan(0);
      for (const { line } of parsed.problems ?? []) expect(line).toBeLessThanOrEqual(text.split("\n").length);
    },
  );
  fc.assert(property, { seed: 9, numRuns: FULL ? 5000 : 100, unbiased: true });
});
