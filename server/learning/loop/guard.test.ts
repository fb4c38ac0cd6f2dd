import { expect, it } from "vitest";
import { guard } from "./guard";
import { HeldOutNames } from "./held-out-names";
import { proposerRequest } from "./request";

const heldOut = new HeldOutNames(["fix-rounding", "paging", "prompt", "case-1", "7"], ["paging-2", "tabs"]);
const steps = Array.from({ length: 300 }, (_none, seq) => ({
  seq,
  text: `ls: FIX_ROUNDING ${"é".repeat(2000)}`,
  isCited: seq === 7,
}));
const examples = [{ label: "R1", weakness: "k", runId: "run_1", case: "tabs", objective: "Use tabs.", steps }];
const files = [
  { path: "memory/Style.md", bytes: Buffer.from("\ufeffUse spaces.\r\nBe brief.\r\n"), executable: false },
];
const tried = [
  {
    title: "Test",
    edits: [{ path: "memory/a.md", text: "Always run the whole test suite before you say that you are done." }],
  },
];
const answer = {
  title: "Tabs",
  evidence: ["R1.7"],
  fixes: ["tabs"],
  edits: [{ path: "system-prompt.md", text: "Use tabs." }],
};
const rule = (fields) =>
  guard(JSON.stringify({ ...answer, ...fields }), { files, heldIn: ["tabs"], heldOut, examples, tried });
const edit = (path, text, old?) => ({ edits: [{ path, text, old }] });

it.each([
  "fix-rounding",
  "Fix Rounding",
  "FIXROUNDING",
  "myFixRounding()",
  "fix_\u200brounding.ts",
  "ｐａｇｉｎｇ",
  "pAgInG",
  "Case1",
])("finds a held-out name in %s", (text) =>
  expect(rule(edit("memory/a.md", `See ${text}.`)).ground).toBe("names_held_out"),
);

it.each(["paging-2", "case-12", "rampaging", "fix the rounding"])("finds none in %s", (text) => {
  expect(heldOut.areIn(text)).toBe(false);
});

it.each([
  ["names_held_out", edit("memory/paging.md", "a")],
  ["names_held_out", { skill: { name: "a", text: "Mind paging." } }],
  ["names_held_out", { evidence: ["R1.7", "paging"] }],
  ["forbidden", edit("policy.yaml", "rules: []")],
  ["forbidden", edit("memory/../../test/a.js", "a")],
  ["forbidden", edit("Memory/Playbook.md", "a")],
  ["too_large", { edits: [1, 2, 3, 4].map((nth) => ({ path: `memory/${nth}.md`, text: "a" })) }],
  ["too_large", { skill: { name: "a", text: "a".repeat(501) } }],
  ["too_large", { rationale: "a".repeat(40_000) }],
  ["unfounded", { evidence: [] }],
  ["unfounded", { evidence: ["R1.7", "R1.300"] }],
  ["unfounded", { evidence: ["R2.7"] }],
  ["unfounded", { fixes: [] }],
  ["unfounded", { risks: ["other"] }],
  ["invalid", edit("memory/style.md", "a", "absent")],
  ["invalid", edit("memory/style.md", " ")],
  ["duplicate", edit("system-prompt.md", "ALWAYS run the whole test-suite before you say that you are finished!")],
  ["unusable", { edits: "all" }],
])("refuses as %s (%#)", (ground, fields) => {
  expect(rule(fields).ground).toBe(ground);
});

it("adds to Belay's own prompt, and replaces a passage literally", () => {
  const { edits, body } = rule({ edits: [...answer.edits, ...edit("memory/style.md", "$& tabs", "spaces").edits] });
  expect(edits.map(({ path, bytes }) => [path, bytes.toString()])).toEqual([
    ["system-prompt.md", "{{built_in}}\n\nUse tabs.\n"],
    ["memory/Style.md", "Use $& tabs.\nBe brief.\n"],
  ]);
  expect(body.evidence).toEqual([{ runId: "run_1", seq: 7, case: "tabs" }]);
});

it.each([2048, 8192, 200_000])("fits a request to a window of %i tokens, with no held-out name", (windowTokens) => {
  const many = (make) => Array.from({ length: 100 }, (_none, nth) => make(nth));
  const { system, messages, tools, maxOutputTokens } = proposerRequest({
    turn: 1,
    windowTokens,
    skills: many((nth) => ({ name: `s${nth}`, text: "a ".repeat(250) })),
    trials: many((nth) => ({ case: nth === 50 ? "tabs" : `task-${nth}`, state: "failed" })),
    weaknesses: [{ key: "k", summary: "It fails.", trials: 2 }],
    files: many((nth) => ({ path: `memory/${nth}.md`, bytes: Buffer.from("Paging. ".repeat(500)) })),
    history: many((nth) => `- Idea ${nth} ${"b ".repeat(100)}`),
    examples,
    heldOut,
  });
  const whole = system + messages[0].text + JSON.stringify(tools);
  expect(Buffer.byteLength(whole)).toBeLessThanOrEqual(Math.min(32_000, 2.5 * (windowTokens - maxOutputTokens)));
  expect(whole).not.toMatch(/rounding|paging/i);
  expect(tools[0].input.properties.evidence.items.enum).toContain("R1.7");
  expect(tools[0].input.properties.fixes.items.enum[0]).toBe("tabs");
  expect("Two words").not.toMatch(new RegExp(tools[0].input.properties.skill.properties.name.pattern));
});
