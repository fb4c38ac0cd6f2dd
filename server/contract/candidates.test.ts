import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { parseContract } from "./parse";
import { reportOn } from "./report";

const contract = (rest) => `objective: x\nacceptance: [{ run: make }]\n${rest}`;

it("names candidates by their agents and models, and numbers those that are alike", () => {
  const parsed = parseContract(
    contract("best_of: [Anthropic/a, { acp: codex, model: openai/b, copies: 2 }, { name: mine, command: ./x }]"),
  );
  expect(parsed.contract.bestOf.map(({ name }) => name)).toEqual([
    "anthropic/a",
    "codex with openai/b #2",
    "codex with openai/b #3",
    "mine",
  ]);
});

it.each([
  ["best_of: 3", "copies: 3"],
  ["best_of: [anthropic/a]", "and has 1"],
  ["best_of: [{ model: anthropic/a, copies: 9 }]", "and has 9"],
  ["best_of: [anthropic/a, { remote: true }]", "none can be remote"],
  ["best_of: [anthropic/a, { acp: codex, command: x }]", "a run has one agent"],
  ["best_of: [anthropic/a, { modle: anthropic/a }]", 'Did you mean "model"'],
  ["best_of: [anthropic/a, anthropic/b]\nagent: { model: anthropic/a }", "Keep either key"],
  ["best_of: [anthropic/a, anthropic/b]\njudge: true", "one model must judge all"],
  ["best_of: [anthropic/a, { command: x }]\napproval_required: [plan: true]", "cannot be held with agent.command"],
])("refuses %s", (rest, cause) => {
  expect(reportOn(contract(rest)).problems).toMatchObject([
    { line: expect.toBeOneOf([3, 4]), message: expect.stringContaining(cause) },
  ]);
});

it("says for whom a clause holds, where the candidates differ", () => {
  const rest =
    "best_of: [anthropic/a, { name: mine, command: ./x }]\napproval_required: [{ command: git push }]\nbudget: { usd: 3 }";
  const lines = reportOn(contract(rest)).clauses.map(({ hold, text, how }) => `${hold} ${text}: ${how}`);
  expect(lines).toEqual(
    expect.arrayContaining([
      expect.stringMatching(/^enforced command git push \(anthropic\/a\)/),
      expect.stringMatching(/^advisory command git push \(mine\)/),
      expect.stringMatching(/^enforced network: by the sandbox: /),
      expect.stringMatching(/^enforced 3 USD: .*1\.5 USD/),
    ]),
  );
});

it("reads the manual's example", () => {
  const [, example] = /```yaml\n(.*?)```/s.exec(
    readFileSync(new URL("../../docs/best-of.md", import.meta.url), "utf8"),
  );
  expect(parseContract(example)).toMatchObject({ ok: true, warnings: [] });
});
