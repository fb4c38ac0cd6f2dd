import { expect, test } from "vitest";
import { contractSchema } from "./contract";
import { describeDeclared } from "./declared";
import { contractOf, problemsOf } from "./testing/contracts";

const textOf = (item: string, rest = "") =>
  `objective: x\nacceptance:\n  - ${item.replaceAll("\n", "\n    ")}\n${rest}`;
const declared = (item: string, rest = "") => contractOf(textOf(item, rest)).acceptance.declared[0]!;
const SERVICE = "workspace: { services: { name: db, run: ./db } }";

test.each([
  ["file: dist/a.pdf", "unit", "file dist/a.pdf exists and is not empty"],
  ["json: { path: a.json, schema: ./s.json }", "unit", "json a.json matches the schema s.json, as the base has it"],
  ["markdown: a.md", "unit", "markdown a.md: one H1; no placeholders; no repeated passages; local links resolve"],
  ["scan: ./scan", "integration", "scan ./scan finds nothing new since the base"],
  ["http: https://a.example/", "integration", "http https://a.example/ gives status >= 200 && status < 300"],
  [
    "sql: { url: 'postgres://u:hush@h/d', query: \"select ';' -- a; b\", until: size(rows) == 1 }",
    "integration",
    "sql select ';' -- a; b gives size(rows) == 1 within 30 s",
  ],
  [
    "browser: { url: 'http://localhost:1', steps: { click: a }, expect: [Hi, { selector: li, count: 0 }] }",
    "integration",
    'browser http://localhost:1: click a; it shows body with "Hi", no li; no console error',
  ],
  [
    "metric: { run: ./n, min: -1, max_increase: -10% }",
    "integration",
    "metric ./n prints a number that is at least -1 and at least 10% below the base's",
  ],
])("reads %s, and a journal stores it unchanged", (item, stage, description) => {
  const contract = contractOf(textOf(item));
  expect(contractSchema.parse(JSON.parse(JSON.stringify(contract)))).toStrictEqual(contract);
  expect(declared(item)).toMatchObject({ stage, timeoutMs: 600_000 });
  expect(describeDeclared(declared(item))).toBe(description);
});

test("by default runs no earlier than the last build", () => {
  expect(declared("file: a", "  - { run: make, build: true, stage: integration }").stage).toBe("integration");
});

test("an inline schema has YAML's types", () => {
  const schema = '{ properties: { n: { minimum: 1.5, enum: [1, "1", true, null, a] } }, additionalProperties: false }';
  expect(declared(`json: { path: a, schema: ${schema} }`)).toHaveProperty("schema", {
    properties: { n: { minimum: 1.5, enum: [1, "1", true, null, "a"] } },
    additionalProperties: false,
  });
});

test.each([
  ["url: 'http://localhost:1'", "", "outside"],
  ["url: 'http://localhost:1'", SERVICE, "sandbox"],
  ["url: 'http://localhost:1', start: ./app", "", "sandbox"],
  ["url: 'http://localhost:1', target: outside", SERVICE, "outside"],
  ["url: 'http://localhost:1', headers: { A: '${secrets.A}' }", SERVICE, "outside"],
  ["url: 'https://a.example'", SERVICE, "outside"],
])("a read-back with %s and %j aims %s", (fields, rest, target) => {
  expect(declared(`http: { ${fields} }`, rest)).toMatchObject({ target });
});

const json = (schema: string) => `json: { path: a, schema: ${schema} }`;
const http = (fields: string) => `http: { url: 'http://localhost:1', ${fields} }`;
test.each([
  ["name: a", /^3:5 .*no "run".*file, json, markdown/],
  ["run: a\nfile: b", /^4:5 .*both "run" and "file"/],
  ["file: a\nreruns: 2", /^4:5 .*"reruns" goes with "run"/],
  ["scan: a\nreport: b.sarif", /Indent it under "scan"/],
  ["markdwon: a.md", /Did you mean "markdown"/],
  ["exists: a", /Did you mean "file"/],
  ["file: ../a", /"\.\."/],
  ["markdown: a.md\nwords: { min: 1 }", /^4:5 .*belongs under "acceptance.markdown"/],
  ["markdown: { pth: a.md }", /Did you mean "path"/],
  ["markdown: { path: a, words: { min: 9, max: 3 } }", /"min" is above "max"/],
  ["markdown: { path: a, words: 300 }", /takes keys and values.*"min: /],
  ["markdown: { path: a, front_matter: true }", /lists the keys/],
  ["markdown: { path: a, figures: a.xlsx }", /not a \.csv/],
  ["json: { path: a }", /no "schema"/],
  [json("'https://a.example/s.json'"), /never fetched/],
  [json("{ $ref: 'https://a.example/s.json' }"), /Nothing is fetched/],
  [json("{ requierd: [a] }"), /^3:32 .*Did you mean "required"/],
  [json("{ properties: { a: { minlength: 1 } } }"), /Did you mean "minLength"/],
  [json("{ properties: { a: string } }"), /a schema goes here/],
  [json("{ type: null }"), /"null" in quotes/],
  [json("{ minimum: '3' }"), /a number/],
  [json("{ pattern: '(' }"), /does not compile/],
  [http("expect: status = 200"), /http.expect: Unexpected character: =.*status == 200/],
  [http("expect: stauts == 200"), /Unknown variable: stauts.*status, headers, body/],
  [http("expect: status"), /gives int/],
  [http("expect: true"), /reads no reply/],
  [http("expect: body.a, until: body.b"), /two conditions/],
  [http("until: body.a, within: 11m"), /time out while it still polls/],
  [http("until: body.a, every: 1ms"), /"every" must be/],
  [http("headers: { A: '${env.A}' }"), /only a secret/],
  [http("headers: { Host: a }"), /sets the header/],
  [http("start: a, headers: { A: '${secrets.A}' }"), /never enters a sandbox/],
  ["http: { url: 'https://a.example', start: a }", /at localhost/],
  ["http: file:///a", /not a web address/],
  ["http: https://a:hush@a.example", /^(?!.*hush).*holds a login/],
  ["sql: { url: 'mysql://a:hush@h', query: select 1, expect: size(rows) > 0 }", /^(?!.*hush).*not a Postgres URL/],
  ["sql: { url: '${secrets.DB}', query: delete from a, expect: size(rows) > 0 }", /only reads/],
  ["sql: { url: '${secrets.DB}', query: select 1; select 2, expect: size(rows) > 0 }", /several statements/],
  ["sql: { url: '${secrets.DB}', query: select 1 }", /no condition/],
  ["browser: { url: 'https://a.example' }", /only the sandbox/],
  ["browser: { url: 'http://localhost:1', steps: { value: a } }", /either "click"/],
  ["browser: { url: 'http://localhost:1', expect: { count: 1 } }", /looks for nothing/],
  ["metric: { run: a }", /no limit/],
  ["metric: { run: a, max: 5kb }", /not a number/],
])("%j gets one problem with its cause", (item, expected) => {
  expect(problemsOf(textOf(item))).toEqual([expect.stringMatching(expected)]);
});

test("a declared check and a command cannot share a name", () => {
  expect(problemsOf(textOf("{ name: a, file: b }", "  - run: a"))).toEqual([expect.stringContaining("two checks")]);
});
