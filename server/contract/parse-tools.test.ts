import { expect, it } from "vitest";
import { parseTools } from "./parse-tools";
import { toolClauses } from "./tool-clauses";

const PAY = `- name: pay
  # Billing's own.
  http: &billing { url: "https://a.example/pay" }
  input: { properties: { n: { maximum: 5 } } }
  success: body.ok
  undo: { tool: refund, args: { all: true } }
- name: refund
  timeout: 5
  http: *billing
`;
const declarationsOf = (text, registered?) => parseTools(text, registered).tools.map(({ declaration }) => declaration);

it("gives each tool of a list a text that declares it alone", () => {
  const { tools } = parseTools(PAY);
  expect(tools[0].text).toMatch(/^name: pay\n# Billing's own.\n/);
  for (const { text, declaration } of tools) expect(declarationsOf(text, declarationsOf(PAY))).toEqual([declaration]);
});

it("reads a BOM, CRLF and a contract's key like the clean file", () => {
  expect(declarationsOf(`\ufeffTools:\n${PAY}`.replaceAll("\n", "\r\n"))).toEqual(declarationsOf(PAY));
});

it.each([
  ["", 1, /declares no tool/],
  ["- pay", 1, /takes keys and values/],
  [PAY.replace("timeout", "timout"), 8, /Did you mean "timeout"/],
  [PAY.replace("tool: refund", "tool: refnd"), 6, /Did you mean "refund"/],
  [PAY.replace("name: refund", "name: pay"), 7, /two tools/],
])("refuses a faulty file with its line (%#)", (text, line, message) => {
  expect(parseTools(text).problems).toMatchObject([{ line, message: expect.stringMatching(message) }]);
});

it("shows each tool, and what it is held to, as a clause", () => {
  const clauses = toolClauses({ builtIn: ["read_file"], named: ["mail"], declared: declarationsOf(PAY) });
  expect(clauses.map(({ text }) => text)).toEqual([
    "built-in read_file, finish",
    "mail",
    "pay (external): POST https://a.example/pay",
    "pay succeeds if body.ok",
    "refund (external): POST https://a.example/pay",
  ]);
});
