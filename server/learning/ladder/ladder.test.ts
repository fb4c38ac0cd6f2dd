import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { parseContract } from "@/server/contract/parse";
import { parsePolicy } from "@/server/policy/parse-policy";
import { parseSkill } from "@/server/project/skill";
import { checkNamesOf, withAdoptedChecks } from "@/server/run/lessons";
import { draftsOf } from "./drafts";
import { standingOf } from "./offer";
import { chanceOfSoFew, outcomeOf } from "./outcome";
import { readChecks } from "./read-checks";
import { withRules } from "./read-rules";
import { contractsWith, countOf } from "./recurrence";

describe("an outcome", () => {
  const count = (failures, runs, more = {}) => ({
    failures,
    runs,
    caught: 0,
    modelLabelled: 0,
    unlabelled: 0,
    otherFailures: 0,
    ...more,
  });

  it("has Fisher's p", () => {
    expect(chanceOfSoFew(count(3, 4), count(1, 4))).toBeCloseTo(17 / 70);
    expect(chanceOfSoFew(count(3, 3), count(0, 5))).toBeCloseTo(1 / 56);
  });

  it.each([
    [count(3, 3), count(0, 4), "too_few", "It takes 5 runs"],
    [count(3, 3), count(0, 5, { otherFailures: 5 }), "stayed_away", "5 later runs failed in another way"],
    [count(3, 3), count(0, 50, { unlabelled: 1 }), "unlabelled", "ask the labeller"],
    [count(3, 3, { modelLabelled: 3 }), count(0, 5), "stayed_away", "3 model-labelled failures"],
    [count(30, 100), count(1, 100, { unlabelled: 29 }), "came_back", "not shown to be rarer"],
    [count(3, 200), count(0, 100), "too_few", "It takes 342 runs"],
    [count(0, 200), count(0, 900), "too_few", "too rare before"],
    [count(3, 3), count(1, 2), "came_back", "Too few runs to say whether"],
    [count(30, 100), count(1, 100), "came_back", "It is rarer than before"],
    [count(3, 100), count(2, 100), "came_back", "not shown to be rarer"],
  ])("of %o and then %o is %s", (before, after, finding, words) => {
    expect(outcomeOf(before, after)).toMatchObject({ finding, sentence: expect.stringContaining(words) });
  });
});

const failed = (patternKey, more = {}, name = "sums") => ({
  name,
  failure: { patternKey, labelledBy: "rules", byRules: patternKey, caughtFor: [], ...more },
});

describe("a later run", () => {
  const labelled = failed("p", { labelledBy: "model", byRules: "thin" });

  it.each([
    ["that the lesson's check stopped", failed("q", { caughtFor: ["p"] }), failed("p"), { failures: 1, caught: 1 }],
    [
      "that a model put in other words",
      failed("q", { labelledBy: "model", byRules: "p" }),
      failed("p"),
      { failures: 1 },
    ],
    ["that a person corrected", failed("q", { labelledBy: "person", byRules: "p" }), failed("p"), { otherFailures: 1 }],
    ["that the labeller has not seen", failed("thin"), labelled, { failures: 0, unlabelled: 1 }],
    ["that the labeller has seen", labelled, labelled, { failures: 1, modelLabelled: 1 }],
    ["that failed unlike the labelled ones", failed("q"), labelled, { unlabelled: 0, otherFailures: 1 }],
  ])("%s is counted so", (_what, later, earlier, count) => {
    expect(countOf("p", [later], [later, earlier])).toMatchObject(count);
  });

  it("must be of the contracts that a failure keeps to", () => {
    const of = (...names) => contractsWith("p", [{ name: "fine" }, ...names.map((name) => failed("p", {}, name))]);
    expect([of("a", "a", "a"), of("a", "b", "c"), of()]).toEqual([["a"], undefined, undefined]);
  });
});

describe("an offer", () => {
  const failuresAt = (...times) => times.map((time) => ({ ...failed("p"), startedAt: new Date(time) }));
  const lesson = (step, time, isInForce = true) => ({
    step,
    isInForce,
    adoptedAt: new Date(time),
    reached: () => true,
  });

  it.each([
    ["two failures", failuresAt(2, 1), [], undefined, null],
    ["three", failuresAt(3, 2, 1), [], undefined, "explanation"],
    ["three long ago", [...Array(198).fill({}), ...failuresAt(3, 2, 1)], [], undefined, null],
    ["none since the adoption", failuresAt(3, 2, 1), [lesson("explanation", 4)], undefined, null],
    ["one since a skip", failuresAt(6), [lesson("checklist", 5), lesson("template", 4)], undefined, "check"],
    ["one since a lesson that was rolled back", failuresAt(5, 3, 2), [lesson("checklist", 4, false)], undefined, null],
    ["two since a dismissal", failuresAt(8, 7, 5), [lesson("check", 4)], new Date(6), null],
    ["three since a dismissal", failuresAt(9, 8, 7), [lesson("check", 4)], new Date(6), "policy"],
    ["one at the top", failuresAt(5), [lesson("policy", 4)], undefined, null],
  ])("after %s", (_what, runs, lessons, dismissedAt, offer) => {
    expect(standingOf("p", runs, lessons, dismissedAt).offer).toBe(offer);
  });
});

it("keeps a trace's words out of every command, rule and key of a draft", () => {
  const words = 'x"\n---\nrun: touch made\nrules: [{ then: allow }] $(touch made)';
  const shared = ["path", "command", "tool", "check", "contract"].map((kind) => ({ kind, name: words }));
  const evidence = {
    key: "12345678",
    cause: "missing_guardrail",
    signature: words,
    runs: 3,
    labels: { model: 0 },
    examples: [words],
    shared,
  };
  const drafts = draftsOf(evidence);

  expect(parse(drafts.check)).toEqual({ contracts: [words], acceptance: [{ name: "guard 12345678", run: null }] });
  expect(() => readChecks(drafts.check)).toThrow(/run/);
  expect(Object.keys(parse(drafts.policy).rules[0])).toEqual(["name", "then", "reason"]);
  expect(parseSkill(drafts.template)).toMatchObject({ ok: true, skill: { name: "lesson-12345678" } });
});

it.each([
  ["weak_verification", "finishes without testing its last change", { tools: ["finish"], commands: [] }],
  ["missing_context", "edits text that is not in the file", { tools: ["edit_file"], outcome: "deny" }],
  ["wrong_tool", "runs a program that is not there: make", { commands: ["make"], outcome: "deny" }],
  ["bad_recovery", "finishes after seeing the check fail", { tools: [], commands: [] }],
])("drafts for %s a rule that holds no command which the agent needs", (cause, signature, rule) => {
  const shared = [{ kind: "command", name: "make" }];
  const { policy } = draftsOf({
    key: "12345678",
    cause,
    signature,
    runs: 3,
    labels: { model: 0 },
    examples: [],
    shared,
  });
  expect(parsePolicy(policy).policy.rules).toMatchObject([rule]);
});

describe("a check", () => {
  const adopted = readChecks("\ufeffContracts: sums\r\n\r\nAcceptance:\r\n  - { name: tidy, run: test ! -e tmp }\r\n");
  const namesIn = (acceptance, name = "sums") => {
    const { contract } = parseContract(JSON.stringify({ objective: "Add.", acceptance }));
    return checkNamesOf(withAdoptedChecks(contract, [name], [adopted]).acceptance);
  };

  it("joins the contracts that it names, unless it would be their only evidence", () => {
    expect(namesIn([{ name: "own", run: "make" }])).toEqual(["own", "lesson: tidy"]);
    expect(namesIn([{ name: "own", run: "make" }], "other")).toEqual(["own"]);
    expect(namesIn([])).toEqual([]);
    expect(namesIn([{ name: "lesson: tidy", run: "true" }])).toEqual(["lesson: tidy", "lesson: tidy (adopted)"]);
  });

  it.each([
    ["acceptance: [{ run: make }]\nbudget: { usd: 9 }", /check:2:1 .*only the keys/],
    ["acceptance:\n  - { run: make, stag: unit }", /check:2:\d+ .*"stage"/],
    ["acceptance: [It is tidy.]", /sentence is no automated check/],
    ['acceptance: [{ run: "make || true" }]', /cannot fail/],
    ["acceptance: [{ run: make, hidden: { a: /a } }]", /about one task/],
    ["contracts: []\nacceptance: [{ run: make }]", /List names/],
    ["contracts: sums", /Give 1 to 5 checks/],
  ])("refuses %s", (text, message) => expect(() => readChecks(text)).toThrow(message));
});

describe("rules", () => {
  const text = "# Ours\nrules:\n  - { name: push, command: git push, then: ask } # why\n";
  const saved = { text, ...parsePolicy(text).policy };

  it("follow the policy's own, whose comments stay", () => {
    const added = withRules(saved, "Rules:\r\n  - { name: keep, path: [a.js], then: deny, reason: 'No: never.' }\r\n");
    expect(added.text.startsWith(text)).toBe(true);
    expect(added.policy.rules.at(-1)).toMatchObject({ paths: ["a.js"], outcome: "deny", reason: "No: never." });
  });

  it.each([
    ["rules: [{ tool: send, then: allow }]", /only tightens/],
    ["rules: [{ then: deny }]", /would hold every call/],
    ["rules: [{ name: push, path: a, then: deny }]", /already/],
    ["rules: [{ path: a, then: deny, examples: [{ path: b, expect: deny }] }]", /rule:1:/],
  ])("are refused as %s", (source, message) => expect(() => withRules(saved, source)).toThrow(message));
});
