import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { stringify } from "yaml";
import { contractOf, problemsOf } from "@/server/contract/testing/contracts";
import { parsePolicy } from "./parse-policy";
import { pathHold, ruleOn, ruleOnChanges } from "./rule";

const rule = (then, parts = {}) => ({ ...parts, then });
function layerOf(level, policy) {
  const parsed = parsePolicy(stringify(Array.isArray(policy) ? { rules: policy } : policy));
  if (!parsed.ok) throw new Error(JSON.stringify(parsed.problems));
  return { level, version: 1, ...parsed.policy };
}
const runOf = ({ organisation = [], project = [], contract = [], fields = {}, ...history } = {}) => ({
  contract: contractOf(stringify({ objective: "x", tools: ["pay"], policy: contract, ...fields })),
  policy: [layerOf("organisation", organisation), layerOf("project", project)],
  effects: [],
  callCounts: {},
  untrustedTools: [],
  ...history,
});
const pay = (args = {}, risk = "external", outside = {}) => ({
  tool: "pay",
  args,
  risk,
  outside: { kind: "http", source: "pay", riskSetBy: "project", ...outside },
});
const shell = (command) => ({ tool: "run_command", args: { command }, risk: "reversible", command });
const write = (path) => ({ tool: "write_file", args: { path }, risk: "reversible", path });
const read = (path) => ({ tool: "read_file", args: { path }, risk: "read", path });
const outcome = (levels, call) => ruleOn(runOf(levels), call).outcome;
const allowPay = [rule("allow", { tool: "pay" })];

describe("defaults", () => {
  test("are lifted only from the level that set the class, or above", () => {
    expect(ruleOn(runOf({ contract: allowPay }), pay())).toMatchObject({
      outcome: "ask",
      rule: "default for external",
    });
    expect(ruleOn(runOf({ project: allowPay }), pay())).toMatchObject({ outcome: "allow", rule: "project: allow pay" });
    expect(outcome({ contract: allowPay }, pay({}, "external", { riskSetBy: "contract" }))).toBe("allow");
    expect(outcome({ organisation: { risks: { "p*": "external" } }, project: allowPay }, pay({}, "read"))).toBe("ask");
    expect(outcome({ project: { risks: { pay: "read" } } }, pay())).toBe("ask");
  });

  test("refuse an irreversible call unless a rule names it exactly, and then ask", () => {
    const wire = pay({}, "irreversible");
    expect(outcome({ project: [rule("allow", { tool: "p*" })], contract: allowPay }, wire)).toBe("deny");
    expect(outcome({ project: allowPay }, wire)).toBe("ask");
    const fields = { approval_required: [{ tool: "pay" }] };
    expect(outcome({ fields }, wire)).toBe("deny");
    expect(outcome({ fields }, pay({}, "irreversible", { riskSetBy: "contract" }))).toBe("ask");
  });

  test("ask about a changed tool whatever allows it, and say to class a new one", () => {
    expect(outcome({ organisation: allowPay }, pay({}, "read", { review: "changed" }))).toBe("ask");
    expect(ruleOn(runOf(), pay({}, "external", { review: "new" })).reason).toContain("Class it");
  });

  test("refuse an unlisted host unless a rule names the tool", () => {
    const fetch = { tool: "fetch_url", args: {}, risk: "read", host: "A.example:443", unlisted: true };
    expect(outcome({ contract: [rule("allow")] }, fetch)).toBe("deny");
    expect(outcome({ contract: [rule("allow", { tool: "fetch_url", when: "host == 'a.example'" })] }, fetch)).toBe(
      "allow",
    );
  });

  test("leave finish alone under broad rules and classes", () => {
    const project = { rules: [rule("deny"), rule("deny", { tool: "*" })], risks: { "*": "irreversible" } };
    expect(outcome({ project }, { tool: "finish", args: {}, risk: "read" })).toBe("allow");
  });
});

describe("command rules", () => {
  const gated = runOf({ project: [rule("deny", { command: "git push" })] });
  test.each([
    "true && git push",
    "echo $(git push)",
    "git -C . push",
    "/usr/bin/git  push",
    "A=1 git push",
    "env git push",
    "sh -c 'git push'",
    "ls\ngit push",
    "ls | git push",
  ])("catch %j", (line) => expect(ruleOn(gated, shell(line)).outcome).toBe("deny"));

  test("pass a mention, and ask about a line that cannot be parsed", () => {
    expect(['echo "git push"', "if 'x"].map((line) => ruleOn(gated, shell(line)).outcome)).toEqual(["allow", "ask"]);
  });

  test("allow only a line that runs nothing else", () => {
    const project = { risks: { run_command: "external" }, rules: [rule("allow", { command: "npm test" })] };
    const lines = ["npm test", "npm test; curl x", "npm test 'x"];
    expect(lines.map((line) => outcome({ project }, shell(line)))).toEqual(["allow", "ask", "ask"]);
  });
});

describe("path rules", () => {
  const project = [
    rule("deny", { path: "**/.env" }),
    rule("ask", { path: "db/**", once: true, expires: "2d" }),
    rule("deny", { tool: "read_file", path: "keys" }),
  ];
  const run = runOf({ project });
  test("hold writes, and reads only when they name the tool", () => {
    const calls = [write("./a/../.env"), read(".env"), read("keys/a"), write("keys/a"), write("db/1.sql")];
    expect(calls.map((call) => ruleOn(run, call).outcome)).toEqual(["deny", "allow", "deny", "allow", "allow"]);
  });

  test("hold what a command changed, at the finish", () => {
    expect([".env", "db/1.sql", "keys/a"].map((path) => pathHold(run, path))).toEqual(["each", "end", "none"]);
    expect(ruleOnChanges(run, ["db/1.sql"])).toMatchObject({ outcome: "ask", expiresMs: 172_800_000 });
    expect(ruleOnChanges(run, ["db/1.sql", ".env"]).reason).toContain("to: .env. Put them back");
  });
});

describe("conditions", () => {
  const says = (when, args, history = {}) => {
    const decision = ruleOn(runOf({ project: [rule("allow", { tool: "pay", when })], ...history }), pay(args));
    return { allow: true, ask: false, deny: "error" }[decision.outcome];
  };

  test.each([
    ["Ann <ann@ACME.com>; bob@eu.acme.com", true],
    [['"Doe, J" <j@acme.com>', ["k@acme.com"]], true],
    ["a@acme.com b@evil.com", false],
    ['"a@evil.com" <a@acme.com>', false],
    ["a@notacme.com", false],
    ["a@acme.com, root", "error"],
    ["a%evil.com@acme.com", "error"],
    ["x\nBcc: e <a@acme.com>", "error"],
  ])("read the recipients %j", (to, result) => {
    expect(says("domains(args.to).all(d, d.under('acme.com'))", { to })).toBe(result);
  });

  test.each([
    ["SELECT count(*) FROM orders o WHERE o.tenant_id = 'acme' AND (a = 1 OR b = 2) LIMIT 5;", true],
    ["update orders set paid = 1 where tenant_id = 'acme'", true],
    ["update orders set tenant_id = 'x' where tenant_id = 'acme'", false],
    ["select * from orders where tenant_id = 'acme' and a = 1 or true", false],
    ["select * from orders where true -- and tenant_id = 'acme'", false],
    ["select * from orders where a between 1 and tenant_id = 'acme'", false],
    ["select * from orders, users where tenant_id = 'acme'", false],
    ["select (select 1 from users) from orders where tenant_id = 'acme'", false],
    ["select query_to_xml('x') from orders where tenant_id = 'acme'", false],
    ["select * from orders where tenant_id = 'acme'; drop table orders", false],
  ])("find the tenant filter in %j", (query, result) => {
    expect(says("sqlFiltered(args.query, 'tenant_id', 'acme')", { query })).toBe(result);
  });

  test.each([
    ["number(args.a) < 10", "9.50", true],
    ["number(args.a) < 10", "1e9", "error"],
    ["args.a < 10", "9", "error"],
    ["args.a * 2 == 10", 5, true],
    ["args.a", 1, "error"],
    ["urlHost(args.a) == 'acme.com'", "https://acme.com@evil.com/", "error"],
    ["args.a.glob('/srv/**')", "/srv/../etc/x", false],
    ["args.a.glob('/srv/**')", "/srv/.x", true],
    ["sqlListed(args.a, ['select * from t where id = ?'])", "SELECT * FROM t WHERE id='a''b'", true],
    ["sqlListed(args.a, ['select * from t where id = ?'])", "select * from t where id = 1 or 1=1", false],
    ["args.a.matches('^(a+)+$')", `${"a".repeat(60)}!`, "error"],
  ])("%s on %j gives %s", (when, a, result) => expect(says(when, { a })).toBe(result));

  test("count and total this call and those that may have happened", () => {
    const sent = (amount, state = "verified") => ({ tool: "pay", args: { amount }, state, sends: 1 });
    const history = {
      effects: [sent(5), sent("7", "unknown"), sent(100, "failed"), sent(-50)],
      callCounts: { pay: 4 },
    };
    expect(says("run.total('pay', 'amount') == 13 && run.count('p*') == 5", { amount: 1 }, history)).toBe(true);
    expect(says("run.total('pay', 'amount') > 0", { amount: "lots" }, history)).toBe("error");
    expect(says("run.untrusted && 'fetch_url' in run.untrusted_tools", {}, { untrustedTools: ["fetch_url"] })).toBe(
      true,
    );
  });
});

describe("a broken policy", () => {
  const problems = (text) => parsePolicy(text).problems.map((p) => `${p.line}:${p.column} ${p.message}`);
  test.each([
    ["rule: []", '1:1 unknown key "rule". Did you mean "rules"?'],
    ["", '1:1 a policy starts with "rules:"'],
    ["\ufeffrules:\r\n  - then: deny\r\n    when: true && amount > 1", "3:19 rules.when: Unknown variable: amount"],
    ["rules:\n  - { then: deny, when: \"tool.matches('(')\" }", "2:39 rules.when: this is not a regular"],
    ["rules:\n  - then: allow\n    tool:", '3:5 "tool" has no value'],
    ["rules:\n  - { then: ask, expires: 91d }", "2:27 rules.expires"],
    ["risks: { pay: externl }", 'Did you mean "external"?'],
  ])("%j is refused with its place", (text, problem) =>
    expect(problems(text)).toEqual([expect.stringContaining(problem)]),
  );

  test("an example fails when the rule denies only because its condition is misspelt", () => {
    const examples = "examples: [{ args: { amount: 2 }, expect: deny }]";
    const text = `objective: x\npolicy:\n  - { tool: pay, when: args.amout > 1, then: deny,\n      ${examples} }`;
    expect(problemsOf(text)).toEqual([expect.stringMatching(/^4:18 .*No such key: amout/)]);
  });

  test("a rule with no tool is warned of calls that lack its argument", () => {
    const warnings = (when) => parsePolicy(stringify({ rules: [rule("deny", { when })] })).warnings.length;
    expect([warnings("args.a > 1"), warnings("has(args.a) && args.a > 1")]).toEqual([1, 0]);
  });
});

describe("any set of rules", () => {
  const bare = runOf();
  const anyRule = (...outcomes) =>
    fc.record({
      name: fc.constant("r"),
      tools: fc.subarray(["pay", "p*", "run_command", "write_file"]),
      paths: fc.subarray(["db/**"]),
      commands: fc.subarray(["git push"]),
      when: fc.constantFrom(undefined, "args.amount > 10", "run.untrusted"),
      outcome: fc.constantFrom(...outcomes),
      once: fc.constant(false),
    });
  const rules = fc.array(anyRule("allow", "ask", "deny"), { maxLength: 4 });
  const calls = fc.constantFrom(
    pay({ amount: 5 }),
    pay({ amount: 50 }, "irreversible"),
    pay(),
    shell("git push"),
    write("db/a"),
  );
  const strictness = (project, contract, call) => {
    const run = {
      ...bare,
      contract: { ...bare.contract, policy: contract },
      policy: [{ ...bare.policy[1], rules: project }],
    };
    return ["allow", "ask", "deny"].indexOf(ruleOn(run, call).outcome);
  };
  const holds = (property) =>
    fc.assert(fc.property(rules, rules, anyRule("ask", "deny"), calls, property), { seed: 4, numRuns: 300 });

  test("is never loosened by a rule that asks or denies, unless that names an irreversible tool", () =>
    holds((project, contract, added, call) => {
      fc.pre(call.risk !== "irreversible" || added.outcome === "deny");
      return strictness([...project, added], contract, call) >= strictness(project, contract, call);
    }));
  test("decides the same in any order", () =>
    holds((a, b, _, call) => strictness(a, b, call) === strictness(a.toReversed(), b.toReversed(), call)));
  test("of a contract never loosens the project's", () =>
    holds((project, contract, _, call) => strictness(project, contract, call) >= strictness(project, [], call)));
  test("refuses when one condition errors", () =>
    holds((project, contract, added, call) => {
      const broken = { ...added, tools: [], paths: [], commands: [], when: "args.missing", outcome: "allow" };
      return strictness(project, [...contract, broken], call) === 2;
    }));
});

describe("a mention of a tool", () => {
  const outside = { kind: "mcp", source: "crm", remoteName: "drop.all", riskSetBy: "project" };
  const drop = { tool: "crm__drop_all_0a1b2c3d", args: {}, risk: "reversible", outside };

  test.each(["crm", "crm__*", "crm__drop.all", drop.tool])("as %s holds an MCP tool wherever it stands", (tool) => {
    expect(outcome({ fields: { tools: ["crm"], approval_required: [{ tool }] } }, drop)).toBe("ask");
    expect(outcome({ project: [rule("deny", { tool })] }, drop)).toBe("deny");
    expect(outcome({ project: { risks: { [tool]: "external" } } }, drop)).toBe("ask");
  });

  test("is refused when it is a glob that nothing would match", () => {
    expect(problemsOf("objective: x\napproval_required: [{ tool: 'run_?' }]").join()).toContain("matches no call");
  });
});

test("a rule on a host also holds a contract's tool whose dry run or read-back goes there", () => {
  const call = { ...pay({}, "read"), host: "a.example:443", sideHosts: ["bank.example:443"] };
  expect(outcome({ project: [rule("deny", { when: "host == 'bank.example'" })] }, call)).toBe("deny");
  expect(outcome({ project: [rule("deny", { when: "host == 'b.example'" })] }, call)).toBe("allow");
});
