import { expect, test } from "vitest";
import { describeClauses } from "./clauses";
import { contractOf, FULL_CONTRACT } from "./testing/contracts";

test("shows every clause with how it is held", () => {
  expect(
    describeClauses(contractOf(FULL_CONTRACT)).map(({ section, hold, text }) => `${section} ${hold} ${text}`),
  ).toEqual([
    "objective advisory Invoice totals round half up to the cent.",
    "workspace enforced network api.example.com",
    "workspace enforced network *.example.org",
    "workspace enforced network localhost:8080",
    "scope enforced src/**",
    "scope enforced docs/user guide",
    "scope advisory Leave the old exporter alone.",
    "constraints enforced protect test/billing/**",
    "constraints enforced protect package.json",
    "constraints advisory Keep the public API as it is.",
    "acceptance enforced types: npx tsc --noEmit",
    "acceptance enforced tests: node --test --test-reporter=tap",
    "acceptance judged The error message is clear to a customer.",
    "approval_required enforced command git push",
    "approval_required enforced path src/migrations/**",
    "approval_required enforced tool remember",
    "approval_required judged Any change to the database schema.",
    "agent enforced commands: per call",
    "agent enforced files: per call",
    "agent enforced network: by the sandbox",
    "agent enforced tools and effects: per call",
    "agent enforced model and spend: per request",
    "budget enforced 2 attempts",
    "budget enforced 50 turns",
    "budget enforced 30 minutes",
    "budget enforced 2.5 USD",
  ]);
});

test("a check that cannot fail is advisory, and says that it is no evidence", () => {
  expect(describeClauses(contractOf("objective: x\nacceptance:\n  run: npm test || true"))).toContainEqual({
    section: "acceptance",
    text: "npm test || true",
    hold: "advisory",
    how: "It cannot fail, so it is no evidence.",
  });
});

test("shows services, the terms of a check and declared checks as enforced", () => {
  const contract = contractOf(`objective: x
workspace: { services: { name: db, run: ./db } }
acceptance:
  - { name: t, run: make, fails_before: true, known_failures: [a, b], hidden: { unseen: ../private }, isolated: true }
  - file: a.pdf
  - { name: size, metric: { run: ./size, max_increase: 5% } }`);
  const enforced = describeClauses(contract).filter(
    ({ hold, section }) => hold === "enforced" && section !== "budget" && section !== "agent",
  );
  expect(enforced.map(({ text }) => text)).toEqual([
    "no network",
    "service db: ./db",
    "t: make",
    "t: fails before",
    "t: known failures a, b",
    "t: hidden unseen",
    "file a.pdf exists and is not empty",
    "size: metric ./size prints a number that is at most 5% above the base's",
  ]);
  expect(enforced[2]?.how).toContain("second sandbox");
});

test.each([
  ["true", [/^judged A model rules.*belay rule/, /^judged A model rules.*belay rule/]],
  ["false", [/^advisory/, /^judged .*until a person rules/]],
])("with judge: %s, says who rules on constraints and acceptance", (judge, expected) => {
  const all = describeClauses(contractOf(`objective: x\nconstraints: Be so.\nacceptance: Be so.\njudge: ${judge}`));
  expect(all.filter(({ text }) => text === "Be so.").map(({ hold, how }) => `${hold} ${how}`)).toEqual(
    expected.map((pattern) => expect.stringMatching(pattern)),
  );
});
