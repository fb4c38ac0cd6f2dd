import fc from "fast-check";
import { expect, it } from "vitest";
import { fillHeaders, fillUrl } from "./template";
import { undoArguments } from "./undo";

const vault = {
  reveal: async (name, { host }) =>
    host === "a.example" ? { ok: true, value: `value of ${name}` } : { ok: false, problem: `Not for ${host}.` },
};
const HOME = new URL("https://a.example");

it("fills in one pass, so an argument that names a secret stays text", async () => {
  const values = { args: { note: "${secrets.A} $&" } };
  expect((await fillHeaders({ Note: "${args.note}, ${secrets.B}" }, HOME, vault, values)).value).toEqual({
    note: "${secrets.A} $&, value of B",
  });
});

it("asks the vault about the place that a secret would go to", async () => {
  const refused = { ok: false, problem: "Not for b.example." };
  expect(await fillUrl("https://b.example/${secrets.A}", {}, vault)).toEqual(refused);
  expect(await fillHeaders({ a: "${secrets.A}" }, new URL("https://b.example"), vault)).toEqual(refused);
});

it.each([
  [{}, /needs args.id, which has no value/],
  [{ id: null }, /must be text/],
  [{ id: { a: 1 } }, /must be text/],
  [{ id: "" }, /cannot be empty/],
  [{ id: ".." }, /cannot be empty/],
  [{ id: "a/../b" }, /cannot be empty/],
  [{ id: "\ud800" }, /whole Unicode/],
  [{ id: "a".repeat(9000) }, /over 8192/],
])("refuses to put a value in a path when it is missing or unfit (%#)", async (args, problem) => {
  expect((await fillUrl("https://a.example/x/${args.id}/y", { args }, vault)).problem).toMatch(problem);
});

it("takes no inherited property for a value, and no line break into a header", async () => {
  expect((await fillUrl("https://a.example/${args.constructor.name}", { args: {} }, vault)).ok).toBe(false);
  expect((await fillHeaders({ a: "${args.a}" }, HOME, vault, { args: { a: "1\r\nb: 2" } })).problem).toMatch(
    /one line/,
  );
});

it("keeps any value inside its own segment or parameter", async () => {
  const text = fc.string({ unit: fc.constantFrom(..."/\\?#&=.%2eé \t@;"), maxLength: 5 });
  const property = fc.asyncProperty(text, text, async (a, b) => {
    const url = await fillUrl("https://a.example/x/${args.a}/y?q=${args.b}&t=1", { args: { a, b } }, vault);
    if (!url.ok) return;
    expect(url.value.pathname.split("/").map(decodeURIComponent)).toEqual(["", "x", a, "y"]);
    expect([...url.value.searchParams].flat()).toEqual(["q", b, "t", "1"]);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

it("builds an undo's arguments with their types, or says what is missing", () => {
  const effect = { id: "eff_1", args: { lines: [{ n: 2 }], note: "${key}" }, result: { id: 7 } };
  const undo = (args) => undoArguments({ name: "pay", behaviour: { undo: { tool: "refund", args } } }, effect);
  expect(undo({ id: "${result.id}", all: ["${args.lines}", true], why: "${key}: ${args.note}" }).args).toEqual({
    id: 7,
    all: [[{ n: 2 }], true],
    why: "eff_1: ${key}",
  });
  expect(undo({ a: "${result.number}" }).problem).toMatch(/result.number/);
  expect(undo({ a: "${secrets.A}" }).ok).toBe(false);
});
