import fc from "fast-check";
import { expect, it } from "vitest";
import { contractSchema } from "./contract";
import { parseContract } from "./parse";
import { Refusal } from "./scalar";
import { PLACEHOLDER, readUrlTemplate } from "./templates";

const parse = (tools, rest = "") => parseContract(`objective: x\ntools:\n${tools}\n${rest}\nacceptance: [It works.]`);
const said = (problems) => problems.map(({ line, column, message }) => `${line}:${column} ${message}`);
const http = (lines) => `  - name: pay\n    http: { url: "https://a.example/pay" }\n    ${lines}`;
const at = (url) => `  - name: pay\n    http: { url: "${url}" }`;
const mcp = (lines) => `  - name: db\n    mcp: { command: serve }\n    ${lines}`;

function declared(tools) {
  const parsed = parse(tools);
  expect(parsed).toMatchObject({ ok: true, warnings: [] });
  expect(contractSchema.parse(JSON.parse(JSON.stringify(parsed.contract)))).toStrictEqual(parsed.contract);
  return parsed.contract.tools.declared;
}

it("reads an HTTP tool, and fills in its defaults", () => {
  const [tool] = declared(`
  - name: send_invoice
    input: { type: object, properties: { amount: { type: number } }, required: [amount] }
    http:
      url: https://billing.example/invoices
      headers: { Authorization: "Bearer \${secrets.BILLING}" }
    confirm: { url: "https://billing.example/invoices/\${result.id}", until: "body.status == 'sent'" }`);
  expect(tool).toMatchObject({
    risk: "external",
    input: { required: ["amount"] },
    http: { method: "POST", headers: { Authorization: "Bearer ${secrets.BILLING}" } },
    behaviour: { timeoutMs: 30_000, idempotent: false, confirm: { withinMs: 120_000 } },
  });
});

it("keeps the types of arguments, and waits for days", () => {
  const [{ behaviour }] = declared(
    http(`dry_run: { args: { dry: true, n: 1, s: "1" } }
    undo: { tool: pay, args: { id: "\${result.id}", lines: [{ n: -1 }] } }
    confirm: { callback: HOOK, within: 7d }`),
  );
  expect(behaviour.dryRun.args).toEqual({ dry: true, n: 1, s: "1" });
  expect(behaviour.undo.args).toEqual({ id: "${result.id}", lines: [{ n: -1 }] });
  expect(behaviour.confirm).toEqual({ callback: "HOOK", withinMs: 7 * 24 * 3_600_000 });
});

it("gives a server's tool its own behaviour, over the server's", () => {
  const [server] = declared(
    mcp(`idempotent: true
    preconditions: { require: "has(args.a)" }
    each: [{ name: drop, timeout: 5m, preconditions: { require: "has(args.b)" }, undo: { tool: db__make } }]`),
  );
  expect(server).toMatchObject({ transport: { kind: "stdio", env: {} }, only: [], behaviour: { timeoutMs: 60_000 } });
  expect(server.each.drop).toMatchObject({ timeoutMs: 300_000, idempotent: true, undo: { args: {} } });
  expect(server.each.drop.preconditions).toHaveLength(2);
});

it.each([
  ["  - name: pay", /^3:5 .*no "http" or "mcp"/],
  [at("https://a.example").replace("pay", "a__b"), /^3:11 .*"__"/],
  [at("https://a.example").replace("pay", "Finish"), /built-in/],
  [at("https://a.example").replace("pay", "send mail"), /every provider/],
  [`${at("https://a.example")}\n  - pay`, /^5:5 two tools are named "pay"/],
  [at("https://${args.host}/x"), /^4:18 .*scheme, host or port/],
  [at("https://a.example${args.path}"), /scheme, host or port/],
  [at("https://a.example:${args.port}/"), /scheme, host or port/],
  [at("https:///${args.host}"), /not a web address/],
  [at("https://me:word@a.example/"), /holds a login/],
  [at("https://a.example/${arg.id}"), /Write it like \$\{args.NAME\}/],
  [at("https://a.example/${result.id}"), /cannot be filled in here/],
  [at("https://a.example/${args.id"), /not closed/],
  [http("success: body.ok ="), /^5:14 tools.success: .*CEL/],
  [http("success: bdy.ok"), /bdy/],
  [http("preconditions: { require: status == 200 }"), /sees only "args"/],
  [http("confirm: { until: body.ok }"), /nothing would confirm it/],
  [http("confirm: { callback: A, within: 8d }"), /up to 7d/],
  [http("dry_run: { method: post }"), /^5:5 .*is the real call/],
  [http('dry_run: { headers: { "a b": c } }'), /not a header's name/],
  [http("dry_run: { headers: { Idempotency-Key: c } }"), /Belay sets the header/],
  [http('dry_run: { headers: { a: "b\\nc" } }'), /one line of ASCII/],
  [http("undo: { tool: pai }"), /^5:19 .*Did you mean "pay"/],
  [http('undo: { tool: pay, args: { a: ["${secrets.A}"] } }'), /cannot be filled in here/],
  [http("input: { type: string }"), /type: object/],
  [http("input: { requird: [a] }"), /Did you mean "required"/],
  [http("only: [a]"), /goes with "mcp"/],
  [http("risk: read\n    undo: { tool: pay }"), /no effect to undo/],
  [mcp("risk: read"), /^5:5 .*belay mcp class/],
  [mcp("dry_run: { method: GET }"), /differs by its "args"/],
  [mcp("each: [{ name: a }, { name: a }]"), /listed twice/],
  ['  - { name: db, mcp: { command: a, env: { A: "${secrets.A}" } } }', /never enters a sandbox/],
  ['  - { name: db, mcp: { command: a, url: "https://a.example" } }', /does not go with "url"/],
])("refuses %j with its place and cause", (tools, expected) => {
  expect(said(parse(tools).problems)).toEqual([expect.stringMatching(expected)]);
});

it("refuses a rule on an unknown tool, and only warns when the contract may have more tools than it shows", () => {
  const rule = "approval_required: [{ tool: [pay, pai] }]";
  const typo = [expect.stringMatching(/"pai" is no tool of this contract.*Did you mean "pay"/)];
  expect(said(parse(at("https://a.example"), rule).problems)).toEqual(typo);
  expect(said(parse("  - pay", rule).warnings)).toEqual(typo);
  expect(parse("  - db", "approval_required: [{ tool: db__drop }]").warnings).toEqual([]);
});

it("takes no URL whose origin depends on what is filled in", () => {
  const piece = fc.constantFrom("/", "\\", "?", "#", "@", ":", ".", "\t", "a.example", "80", "${args.a}");
  fc.assert(
    fc.property(fc.constantFrom("https://", "http:", "http:/"), fc.array(piece, { maxLength: 6 }), (start, pieces) => {
      const url = readUrlTemplate(start + pieces.join(""), ["args"]);
      return url instanceof Refusal || new URL(url.replace(PLACEHOLDER, "evil")).origin === new URL(url).origin;
    }),
    { seed: 1, numRuns: 3000 },
  );
});
