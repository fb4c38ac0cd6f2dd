import { describe, expect, it } from "vitest";
import { checkParameters, holdsFreeText, MAX_TEXT_CHARACTERS } from "./parameters";
import { parseContract } from "./parse";

const TEXT = `objective: Fix what \${params.title} describes.
parameters:
  title: text
  count: { type: integer, min: 1, max: 5, default: 2 }
  share: { type: number, required: false }
  urgent: { type: boolean, default: no }
  level: { options: [low, High], default: low }
  labels: { type: list, default: [] }
`;

function declaredBy(text: string) {
  const parsed = parseContract(text);
  if (!parsed.ok) throw new Error(JSON.stringify(parsed.problems));
  return parsed.contract.parameters;
}

const problemsOf = (text: string) => {
  const parsed = parseContract(text);
  return parsed.ok ? [] : parsed.problems.map(({ line, message }) => `${line} ${message}`);
};

describe("values", () => {
  const declared = declaredBy(TEXT);

  it("get their types and defaults, in the order of the declaration", () => {
    const checked = checkParameters(declared, { labels: "a", level: "high", count: " 3", title: 7, share: null });
    expect(JSON.stringify(checked)).toBe(
      '{"ok":true,"values":{"title":"7","count":3,"urgent":false,"level":"High","labels":["a"]}}',
    );
  });

  it.each([
    [{ title: null }, '"title" is required. Give a text.'],
    [{ titel: "x" }, 'no parameter "titel". Did you mean "title"?'],
    [{ constructor: "x" }, 'no parameter "constructor"'],
    [{ count: "2.5" }, "not a whole number"],
    [{ count: "1.000" }, "not a whole number"],
    [{ count: 6 }, "the most is 5, and this is 6"],
    [{ share: "1,000" }, "not a number"],
    [{ share: "" }, "not a number"],
    [{ urgent: "maybe" }, "neither true nor false"],
    [{ level: "middle" }, "Use one of: low, High"],
    [{ title: { a: 1 } }, "not one value"],
    [{ labels: [["a"]] }, "not a text"],
    [{ title: "x".repeat(MAX_TEXT_CHARACTERS + 1) }, "the most is 65536 characters"],
    [{ labels: Array(5).fill("x".repeat(60_000)) }, "more than 256 KiB"],
  ])("are refused with the cause (%#)", (given, message) => {
    const checked = checkParameters(declared, { title: "x", ...given });
    expect(checked).toMatchObject({ ok: false, problems: [{ message: expect.stringContaining(message) }] });
  });

  it("are free text only where the contract did not write them", () => {
    expect(holdsFreeText(declared, { count: 3, level: "High", labels: [] })).toBe(false);
    expect(holdsFreeText(declared, { labels: ["a"] })).toBe(true);
  });
});

describe("a declaration", () => {
  it("reads the same with a BOM, CRLF, other letter case and JSON Schema's type names", () => {
    const odd = TEXT.replace("parameters", "Parameters").replace("title: text", "title: { Type: String }");
    expect(declaredBy(`\ufeff${odd.replaceAll("\n", "\r\n")}`)).toEqual(declaredBy(TEXT));
  });

  it("takes an empty text for a default", () => {
    expect(declaredBy('objective: x\nparameters: { a: { default: "" } }').a).toMatchObject({
      required: false,
      default: "",
    });
  });

  it.each([
    ["a: txet", 'Did you mean "text"?'],
    ["a:", "has no type"],
    ["a: { type: choice }", 'needs "options"'],
    ["a: { type: integer, default: x }", "not a whole number"],
    ["a: { type: text, default: [a, b] }", "not one value"],
    ["a: { min: 3, max: 1 }", '"min" is above "max"'],
    ["a: { defualt: 1 }", 'Did you mean "default"?'],
    ["1a: text", "cannot be a name"],
    ["constructor: text", "cannot be a name"],
  ])("refuses %s on its line", (line, message) => {
    expect(problemsOf(`objective: x\nparameters:\n  ${line}`)).toEqual([expect.stringMatching(/^3 /)]);
    expect(problemsOf(`objective: x\nparameters:\n  ${line}`)[0]).toContain(message);
  });

  it.each([
    'acceptance: [{ run: "test ${params.title}" }]',
    'workspace: { setup: "echo ${{ inputs.title }}" }',
    'workspace: { ref: "{{ parameters.title }}" }',
    'scope: ["${params.title}"]',
    'constraints: [{ protect: "${params.title}" }]',
    'agent: { command: "agent ${params[title]}" }',
    'tools: [{ name: t, description: d, http: { url: "https://a.example/${params.title}" } }]',
    "policy: [{ tool: run_command, when: \"'${params.title}' == ''\", then: deny }]",
  ])("refuses to fill in %s", (line) => {
    expect(problemsOf(`${TEXT}${line}`)).toContainEqual(expect.stringMatching(/^9 .* is never filled in/));
  });

  it("checks the names that sentences mention, and leaves a contract with no parameters alone", () => {
    expect(problemsOf(TEXT.replace("params.title", "params.titel"))).toEqual([expect.stringContaining("Did you")]);
    expect(problemsOf("objective: x\nacceptance:\n  - run: node -e 'f(`${params.a}`)'")).toEqual([]);
  });
});
