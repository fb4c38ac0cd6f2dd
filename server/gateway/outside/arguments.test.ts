import { expect, it } from "vitest";
import { faultsIn } from "./arguments";

const object = (properties, more = {}) => ({ type: "object", properties, ...more });

it("names each fault by its place, and leaves the arguments as they are", async () => {
  const schema = object(
    { amount: { type: "number" }, to: object({ mail: { format: "email" } }), kind: { enum: ["a"], default: "a" } },
    { required: ["id"], additionalProperties: false },
  );
  const args = { amount: "5", to: { mail: "x" }, other: 1 };
  expect(await faultsIn(args, schema)).toEqual([
    "They must have required property 'id'",
    'They must NOT have additional properties: "other"',
    "amount: must be number",
    'to.mail: must match format "email"',
  ]);
  expect(args).toEqual({ amount: "5", to: { mail: "x" }, other: 1 });
});

it.each([
  ["draft-07 tuples", { $schema: "http://json-schema.org/draft-07/schema#" }, { items: [{ type: "string" }] }],
  [
    "2020-12 tuples",
    { $schema: "https://json-schema.org/draft/2020-12/schema" },
    { prefixItems: [{ type: "string" }] },
  ],
  ["unknown keywords and formats", { id: "a", widget: 1 }, { items: { type: "string", format: "colour" } }],
  ["a promise of a verdict", { $async: true }, { items: { type: "string" } }],
  ["references", { $id: "same", $defs: { s: { type: "string" } } }, { items: { $ref: "#/$defs/s" } }],
  ["a pattern that is not Unicode-aware", { $id: "same" }, { items: { type: "string", pattern: "^[\\w-\\.]+$" } }],
])("reads a schema with %s", async (_, top, list) => {
  const schema = object({ list }, top);
  expect(await faultsIn({ list: ["a"] }, schema)).toEqual([]);
  expect(await faultsIn({ list: [1] }, schema)).toEqual(["list.0: must be string"]);
});

it.each([{ type: "text" }, { $ref: "https://schemas.example/a" }, { pattern: "(" }])(
  "refuses every call when the schema has %j",
  async (a) => {
    expect(await faultsIn({}, object({ a }))).toEqual([expect.stringContaining("own schema cannot be used")]);
  },
);

it("keeps the list of faults short, and refuses deep nesting", async () => {
  expect(await faultsIn({ a: Array(5000).fill(1) }, object({ a: { items: { type: "string" } } }))).toHaveLength(9);
  const deep = JSON.parse(`{"a":${"[".repeat(500)}${"]".repeat(500)}}`);
  expect(await faultsIn(deep, {})).toEqual(["They are nested more than 64 deep"]);
});

it("stops a pattern that never ends, and goes on to the next call", async () => {
  const schema = object({ a: { pattern: "^(a+)+$" } });
  const [stuck, next] = await Promise.all([
    faultsIn({ a: `${"a".repeat(60)}!` }, schema),
    faultsIn({ a: "a" }, schema),
  ]);
  expect(stuck).toEqual([expect.stringContaining("took over 3 s")]);
  expect(next).toEqual([]);
});

it.each(['{"a":[-1e999]}', '{"a":{"__proto__":{}}}'])("refuses %s, which the journal would alter", async (text) => {
  expect(await faultsIn(JSON.parse(text), { type: "object" })).toHaveLength(1);
});
