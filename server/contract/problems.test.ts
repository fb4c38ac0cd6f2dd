import { expect, test } from "vitest";
import { formatProblem, parseContract } from "./parse";
import { problemsOf } from "./testing/contracts";

test("a misspelt key gets its place and the nearest name", () => {
  const parsed = parseContract("objective: x\nacceptence:\n  - run: make\n");
  const problems = parsed.ok ? [] : parsed.problems;
  expect(problems).toMatchObject([{ line: 2, column: 1, endLine: 2, endColumn: 11 }]);
  expect(formatProblem("fix.yaml", problems[0]!)).toBe(
    'fix.yaml:2:1 unknown key "acceptence". Did you mean "acceptance"?',
  );
});

test.each([
  ["name: Fix: the thing", /^2:7 .*": ".*quotes/],
  ["constraints:\n  - Note: keep it short", /^3:5 .*": ".*quotes/],
  ["acceptance:\n  - The page says: hello", /^3:5 .*": ".*quotes/],
  ["acceptance:\n  - Name: is shown", /^3:5 .*no "run".*quotes/],
  ["scope:\n  - *.ts", /^3:5 .*"\*".*quotes/],
  ["scope:\n  - **/*.ts", /^3:5 .*"\*".*quotes/],
  ["scope:\n  - *", /^3:5 .*"\*".*quotes/],
  ["scope:\n  - !vendor/**", /^3:\d+ .*"!".*quotes/],
  ["acceptance:\n  - run: ! grep TODO a", /^3:\d+ .*"!".*quotes/],
  ["acceptance:\n  - run: [ -f a ]", /^3:10 .*quotes/],
  ["name: `a`", /^2:7 .*quotes/],
  ["budget:\n\tturns: 3", /^3:1 .*tab/],
  ["budget:\n\u00a0\u00a0turns: 3", /^3:1 .*no-break/],
  ["workspace:\n  env:\n\t\tA: b\n  ref: main", /^4:1 .*tab/],
  ["```", /^2:1 .*code fence/],
  ['name: "open\nscope: a', /^2:7 .*closing "quote/],
  ['acceptance:\n  - "Save" works', /^3:12 .*single quotes/],
  ["objective: y", /^2:1 .*"objective" is repeated/],
  ["Objective: y", /^2:1 .*"Objective" is repeated/],
  ["acceptance:\n  - run: “npm test”", /^3:10 curly quotes/],
  ["name: “Fix: it”", /^2:7 curly quotes/],
  ['name: "a\\0"', /^2:7 .*U\+0000/],
  ['name: "\\ud83d"', /^2:7 .*U\+D83D/],
  ["---\nobjective: y", /^2:1 a second YAML document/],
  ["setup: npm ci", /^2:1 .*belongs under "workspace"/],
  ["model: openai/x", /^2:1 .*belongs under "agent"/],
  ["workspace:\n  scope: src", /^3:3 .*belongs at the top level/],
  ["acceptance:\n  - protect: a", /^3:5 .*belongs under "constraints"/],
  ["colour: red", /^2:1 unknown key "colour". Use one of: name, .*agent, best_of, judge, /],
  ["__proto__: { a: b }", /^2:1 unknown key/],
  ["approval-required: [a]", /Did you mean "approval_required"/],
  ["acceptance:\n  - rnu: make", /^3:5 .*Did you mean "run"/],
  ["acceptance:\n  - { name: a, command: make }", /Did you mean "run"/],
  ["acceptance:\n  - { run: make, stage: unti }", /^3:25 .*Did you mean "unit"/],
  ["acceptance:\n  - run: make\n  - run: make", /^4:5 two checks are named "make"/],
  ["approval_required:\n  - comand: git push", /Did you mean "command"/],
  ["approval_required:\n  - tool: [finish, run_comand]", /^3:20 .*Did you mean "run_command"/],
  ["approval_required:\n  - command: curl | sh", /not one program/],
  ["agent: openai/x", /^2:8 agent takes keys and values.*"model: /],
  ["agent: { model: antropic/x }", /Did you mean "anthropic"/],
  ["agent: { model: gpt }", /not provider\/name/],
  ["agent: { api_key: abc }", /operator's settings/],
  ["agent: { baseUrl: abc }", /operator's settings/],
  ["agent: { model: 'compatible/http://localhost/v1' }", /operator's settings/],
  ["workspace: { env: { OPENAI_API_KEY: abc } }", /operator's settings/],
  ["workspace: { env: { 1A: b } }", /not a variable's name/],
  ["workspace: { env: { A: '${secrets.A}' } }", /workspace.env.A: .*no secrets/],
  ["workspace: { env: [A=b] }", /takes keys and values/],
  ["workspace: { network: 'https://example.com' }", /not a host/],
  ["workspace: { network: 'example.com:99999' }", /not a host/],
  ["workspace: { network: true }", /not a host/],
  ["scope: /etc", /absolute/],
  ["scope: ['!../a']", /"\.\."/],
  ["scope: src\\lib", /backslash/],
  ["constraints:\n  - protect: a.json, b.json", /comma/],
  ["budget: { usd: 1,50 }", /a comma ends the value/],
  ["workspace:\n  services: [{ name: db, run: a }, { name: db, run: b }]", /^3:44 two services are named "db"/],
  ["workspace:\n  services: { name: db }", /no "run"/],
  ["acceptance: { run: a, report: junit }", /where the report is.*junit\.xml/],
  ["acceptance: { run: a, report: ../r.xml }", /"\.\."/],
  ["acceptance: { run: a, artifacts: /var/log }", /absolute/],
  ["acceptance: { run: a, artifacts: '!a' }", /only excludes/],
  ["acceptance: { run: a, hidden: { 'test/*.js': b } }", /is a pattern/],
  ["acceptance: { run: a, hidden: { ../a: b } }", /"\.\."/],
  ["acceptance: { run: a, hidden: { ./: b } }", /whole workspace/],
  ["acceptance: { run: a, hidden: { .git/hooks: b } }", /inside \.git/],
  ["acceptance: { run: a, hidden: { a: b, a/c: d } }", /inside another hidden path/],
  ["acceptance:\n  run: a\n  build: true\n  hidden: { a: b }", /^4:3 .*"hidden" leaves is never kept/],
  ["acceptance: { run: a, build: true, isolated: true }", /"isolated" leaves is never kept/],
  ["acceptance: { run: a, isolated: { ports: [80, 65536] } }", /"65536" is not a port/],
  ["acceptance: { run: a, isolated: { prots: 80 } }", /Did you mean "ports"/],
  ["acceptance: { run: a, reruns: 6 }", /from 0 to 5/],
  ["judge: { model: gpt }", /not provider\/name/],
])("%j gets one problem with its line and cause", (rest, expected) => {
  expect(problemsOf(`objective: x\n${rest}\n`)).toEqual([expect.stringMatching(expected)]);
});

test.each([
  ["", /^1:1 the contract is empty/],
  ["Fix the login page.", /^1:1 .*Start with "objective: "/],
  ["name: a", /^1:1 the contract has no "objective"/],
  ['objective: ""', /^1:1 the contract has no "objective"/],
  ["objectve: a", /Did you mean "objective"/],
])("%j lacks an objective", (text, expected) => {
  expect(problemsOf(text)).toEqual([expect.stringMatching(expected)]);
});

test("refuses a workflow file by name, without asking for an objective", () => {
  expect(problemsOf("workflow: a\nstages:\n  fix: { contract: fix.yaml }")).toEqual([
    expect.stringContaining('1:1 "workflow" makes this a workflow'),
    expect.stringContaining('2:1 "stages" makes this a workflow'),
  ]);
});

test("points at a comment in JSON", () => {
  expect(problemsOf('{\n\t// why\n\t"objective": "x"\n}\n')[0]).toMatch(/^2:2 .*comment/);
  expect(problemsOf('// why\n{\n"objective": "x"\n}\n')).toEqual([expect.stringMatching(/^1:1 .*comment/)]);
});

test("reports every problem, in line order", () => {
  const text =
    "budget: { turns: x }\nscope: [*a, /b]\nacceptance: [{ run: a }, { run: a }]\ntools: [{ name: a }]\nobjective: x";
  expect(problemsOf(text).map((problem) => problem.split(" ")[0])).toEqual(["1:18", "2:9", "2:13", "3:26", "4:11"]);
});

test("a key in a contract is never repeated in a message", () => {
  const problems = problemsOf(
    "objective: x\nagent: { model: sk-hush, key: hush }\nworkspace: { network: 'https://a:hush@b' }",
  );
  expect(problems).toHaveLength(3);
  expect(problems.join()).not.toContain("hush");
});

const bomb = Array.from({ length: 40 }, (_, n) => `x-${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`).join("\n");
test.each([
  ["an alias bomb", `x-0: &a0 lol\n${bomb}\nobjective: x\nscope: *a40`, "aliases expand"],
  ["an alias to itself", "objective: x\nscope: &a [*a]", "no anchor"],
  ["deep brackets", `objective: ${"[".repeat(200_000)}`, "nested"],
  ["deep lists", `scope:\n${"- ".repeat(100_000)}`, "nested"],
  ["a flood of tokens", "]".repeat(200_000), "YAML tokens"],
  ["100 MB", "#".repeat(100_000_000), "larger than"],
])("refuses %s", (_, text, cause) => {
  expect(problemsOf(text)).toEqual([expect.stringContaining(cause)]);
});

test("says how many problems are not shown", () => {
  const problems = problemsOf(`objective: x\nscope:\n${"  - /a\n".repeat(150)}`);
  expect(problems).toHaveLength(101);
  expect(problems.at(-1)).toContain("50 more");
});

test.each([
  ["acceptance:\n  - run: npm test || true", /^3 .*cannot fail/],
  ["acceptance: []", /^1 .*never be verified/],
  ["acceptance: Fine.\nscope:\n  -src\n  -lib", /^4 .*space after the dash/],
  ["acceptance: npm test", /^2 .*"run: "/],
  ["acceptance: Closes #12 for good", /^2 .*comment/],
  ["acceptance:\n  run:\n    make\n    make test", /^4 .*joins these lines/],
  ["acceptance:\n  run: grep “a b” c", /^3 .*curly/],
  ["acceptance: Fine.\napproval_required: git push", /^3 .*"command: "/],
  ["acceptance: Fine.\napproval_required: migrations/**", /^3 .*"path: "/],
  ["acceptance: Fine.\nscope: src/** test/**", /^3 .*not enforced/],
  ["acceptance: Fine.\nconstraints: { protect: the public API }", /^3 .*one path/],
  ["acceptance: Fine.\nconstraints: { protect: '*.lock' }", /^3 .*root/],
  ["acceptance: Fine.\nworkspace: { source: 'https://a:b@example.com/r' }", /^3 .*password/],
])("%j is valid, with a warning", (rest, expected) => {
  const parsed = parseContract(`objective: x\n${rest}`);
  expect(parsed.ok && parsed.warnings.map(({ line, message }) => `${line} ${message}`)).toEqual([
    expect.stringMatching(expected),
  ]);
});
