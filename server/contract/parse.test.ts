import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { contractOf, FULL_CONTRACT, problemsOf } from "./testing/contracts";

const withObjective = (rest: string) => contractOf(`objective: x\n${rest}`);
const check = (fields: string) =>
  withObjective(`acceptance:\n  - ${fields.replaceAll("\n", "\n    ")}`).acceptance.checks[0];

const PLAIN = {
  build: false,
  failsBefore: false,
  knownFailures: [],
  hidden: {},
  reruns: 1,
  canaries: true,
  artifacts: [],
};

test("sorts every clause into what code holds and what is a sentence", () => {
  expect(contractOf(FULL_CONTRACT)).toStrictEqual({
    name: "fix-rounding",
    objective: "Invoice totals round half up to the cent.",
    workspace: {
      source: ".",
      ref: "main",
      setup: "npm ci",
      network: ["api.example.com", "*.example.org", "localhost:8080"],
      env: { TZ: "UTC" },
      services: [],
    },
    scope: { paths: ["src/**", "docs/user guide"], sentences: ["Leave the old exporter alone."] },
    constraints: { protect: ["test/billing/**", "package.json"], sentences: ["Keep the public API as it is."] },
    acceptance: {
      checks: [
        { name: "types", run: "npx tsc --noEmit", stage: "types", timeoutMs: 600_000, ...PLAIN },
        {
          name: "tests",
          run: "node --test --test-reporter=tap",
          stage: "unit",
          report: "tap",
          timeoutMs: 120_000,
          ...PLAIN,
        },
      ],
      declared: [],
      sentences: ["The error message is clear to a customer."],
    },
    approvalRequired: {
      commands: ["git push"],
      paths: ["src/migrations/**"],
      pathsOnce: [],
      tools: ["remember"],
      sentences: ["Any change to the database schema."],
    },
    tools: { named: [], declared: [] },
    policy: [],
    budget: { attempts: 2, turns: 50, minutes: 30, usd: 2.5 },
    agent: { model: "replay/turns.json" },
  });
});

test("an objective alone is a contract, with the default budget", () => {
  expect(contractOf("objective: Tidy up.").budget).toStrictEqual({ attempts: 3, turns: 200, minutes: 60 });
});

describe("reads like the clean file", () => {
  test.each([
    ["a BOM", `\ufeff${FULL_CONTRACT}`],
    ["CRLF", FULL_CONTRACT.replaceAll("\n", "\r\n")],
    ["CR", FULL_CONTRACT.replaceAll("\n", "\r")],
    ["comments", `# top\n${FULL_CONTRACT.replaceAll("\n", " # note\n")}`],
    ["document markers", `%YAML 1.1\n---\n${FULL_CONTRACT}...\n`],
    ["an empty second document", `---\n${FULL_CONTRACT}---\n`],
    ["JSON", JSON.stringify({ $schema: "contract.schema.json", ...parse(FULL_CONTRACT) })],
    ["JSON indented with tabs", JSON.stringify(parse(FULL_CONTRACT), null, "\t")],
    ["keys in capitals", FULL_CONTRACT.replace(/^[ -]*\w+:/gm, (key) => key.toUpperCase())],
    [
      "fixed values in capitals",
      FULL_CONTRACT.replace(/: (types\n(?=  -)|tap|remember|replay)/g, (value) => value.toUpperCase()),
    ],
    ["anchors", `x-ref: &ref main\n${FULL_CONTRACT.replace("ref: main", "ref: *ref")}`],
    [
      "merge keys",
      `x-a: &a { Turns: 9, usd: 2.5 }\nx-b: &b { usd: 1 }\n${FULL_CONTRACT.replace("usd: 2.5", "<<: [*a, *b]")}`,
    ],
    ["fields that ask for nothing", `${FULL_CONTRACT}  remote: false\ntools: []\npolicy:\n`],
  ])("%s", (_, text) => {
    expect(contractOf(text)).toStrictEqual(contractOf(FULL_CONTRACT));
  });
});

test("scalars that are meant as text keep their source text", () => {
  expect(check("run: true\nname: 2026")).toMatchObject({ run: "true", name: "2026" });
  for (const ref of ["1.10", "0123456", "1e10", "0x1F", "no", "2026-01-02"]) {
    expect(withObjective(`workspace: { ref: ${ref} }`).workspace.ref).toBe(ref);
  }
  const { env } = withObjective('workspace:\n  env: { A: 007, a: True, B: "", C: null, D: " x ", E: }').workspace;
  expect(env).toStrictEqual({ A: "007", a: "True", B: "", C: "null", D: " x " });
});

test("a single item stands for a list, and setup may be a list of lines", () => {
  expect(
    withObjective(
      "scope: src\nacceptance: { run: make }\nconstraints:\n  protect: a\nworkspace:\n  setup: [npm ci, make]",
    ),
  ).toMatchObject({
    scope: { paths: ["src"] },
    acceptance: { checks: [{ name: "make" }] },
    constraints: { protect: ["a"] },
    workspace: { setup: "npm ci\nmake" },
  });
});

test("an empty key is absent", () => {
  expect(withObjective("name:\nscope:\nworkspace:\n  ref: ~\nbudget: null\nconstraints:\n  -\n")).toStrictEqual(
    withObjective(""),
  );
});

test.each([
  ["run: npm run build", true],
  ["run: tsc\nname: Compile", true],
  ["run: npm run build\nreport: tap", false],
  ["run: npm run build\nbuild: false", false],
  ["run: make\nbuild: true", true],
  ["run: npm run build\nisolated: true", false],
  ["run: npm run build\nhidden: { a: b }", false],
  ["run: node builder.js", false],
])("%j is a build: %s", (fields, build) => {
  expect(check(fields)?.build).toBe(build);
});

test("reads what a command check may ask for", () => {
  const fields = `run: x
report: reports/*.xml
fails_before: yes
known_failures: legacy export
hidden: { "./test/[id]/": ../private }
reruns: 0
canaries: false
isolated: { start: node app.js, ports: [80, 80] }
artifacts: coverage`;
  expect(check(fields)).toMatchObject({
    report: "reports/*.xml",
    failsBefore: true,
    knownFailures: ["legacy export"],
    hidden: { "test/[id]": "../private" },
    reruns: 0,
    canaries: false,
    isolated: { start: "node app.js", ports: [80] },
    artifacts: ["coverage"],
  });
});

test.each([
  ["true", {}],
  ["false", undefined],
  ["{ model: openai/x }", { model: "openai/x" }],
])("reads judge: %s", (text, judge) => {
  expect(withObjective(`judge: ${text}`).judge).toEqual(judge);
});

describe("quantities", () => {
  test.each([
    ["120s", 120_000],
    ["5m", 300_000],
    ["1h30m", 5_400_000],
    ["90", 90_000],
    ["500ms", 500],
    ["1,5 Minutes", 90_000],
  ])("reads the timeout %s", (text, ms) => {
    expect(check(`run: x\ntimeout: ${text}`)?.timeoutMs).toBe(ms);
  });

  test.each(["0", "-5", "1:30", "5 months", "1h30", "5m5m", "120000", "1,000s", "soon", ".inf"])(
    "refuses the timeout %s",
    (text) => {
      expect(problemsOf(`objective: x\nacceptance:\n  run: x\n  timeout: ${text}`)).toEqual([
        expect.stringContaining(`4:12 acceptance.timeout: "${text}"`),
      ]);
    },
  );

  test.each([
    ["usd: $5", { usd: 5 }],
    ["usd: 0,50", { usd: 0.5 }],
    ["usd: 2.50 USD", { usd: 2.5 }],
    ["minutes: 0.05", { minutes: 0.05 }],
    ["minutes: 2h", { minutes: 120 }],
    ['turns: "7"', { turns: 7 }],
  ])("reads the budget %s", (text, budget) => {
    expect(withObjective(`budget:\n  ${text}`).budget).toMatchObject(budget);
  });

  test.each([
    "usd: 1,000",
    "usd: €5",
    "usd: 5k",
    "usd: 0",
    "usd: 1e999",
    "turns: 1.000",
    "turns: 2.5",
    "attempts: 0",
    "minutes: -1",
  ])("refuses the budget %s by name", (text) => {
    expect(problemsOf(`objective: x\nbudget:\n  ${text}`)).toEqual([
      expect.stringContaining(`budget.${text.split(":")[0]}: `),
    ]);
  });
});

test("reads a contract that uses every part of the public interface", () => {
  expect(contractOf(readFileSync(new URL("testing/every-part.yaml", import.meta.url), "utf8"))).toMatchObject({
    agent: { contextTokens: 32_000 },
    budget: { stalledAttempts: 2, deletedFiles: 20 },
  });
});
