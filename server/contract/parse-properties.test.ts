import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { contractSchema } from "./contract";
import { parseContract } from "./parse";
import { fieldsOf } from "./shapes";
import { contractOf, FULL_CONTRACT } from "./testing/contracts";
import { writtenSchema } from "./written";

const RUNS = { seed: 20, numRuns: 500 };

function expectSoundResult(text: string) {
  const parsed = parseContract(text);
  if (parsed.ok) expect(contractSchema.parse(parsed.contract)).toStrictEqual(parsed.contract);
  else expect(parsed.problems).not.toEqual([]);
  const lines = text.split(/\r\n?|\n/);
  const found = parsed.ok ? parsed.warnings : parsed.problems;
  for (const { line, column, endLine, endColumn, message } of found) {
    expect(Math.min(line, column, endColumn)).toBeGreaterThanOrEqual(1);
    expect(column).toBeLessThanOrEqual(lines[line - 1]!.length + 1);
    expect(endColumn).toBeLessThanOrEqual(lines[endLine - 1]!.length + 1);
    expect(endLine > line || (endLine === line && endColumn >= column)).toBe(true);
    expect(message).toMatch(/^[^\n]+$/);
  }
  expect(found.map(({ line }) => line)).toEqual(found.map(({ line }) => line).toSorted((a, b) => a - b));
}

test("a damaged contract gives a contract or problems within the text", () => {
  const noise = fc.oneof(
    fc.constantFrom(..."\n\r\t:-[]{}*&!|>'\"#?,%“\0", ": ", "\n- ", "\n---\n", "<<: ", "&a ", "*a", "!!set ", "? "),
    fc.string({ unit: "binary", maxLength: 3 }),
  );
  const edits = fc.array(fc.tuple(fc.nat(FULL_CONTRACT.length), fc.nat(12), noise), { maxLength: 4 });
  fc.assert(
    fc.property(edits, (all) => {
      expectSoundResult(
        all.reduce((text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut), FULL_CONTRACT),
      );
    }),
    RUNS,
  );
});

test("any value in any field gives a contract or problems", () => {
  const fields = fc.constantFrom(...fieldsOf(writtenSchema).map(({ path }) => path.split(".")));
  const values = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom("", " ", null, [], {}, [[]], [null], false, { a: [] }),
  );
  fc.assert(
    fc.property(fields, values, (keys, value) => {
      const nested = keys.reduceRight<unknown>((inner, key) => ({ [key]: inner }), value);
      expectSoundResult(JSON.stringify({ objective: "x", ...(nested as object) }));
    }),
    { ...RUNS, numRuns: 2000 },
  );
});

test("a contract saved in another style reads the same", () => {
  const text = fc.oneof(
    fc.constantFrom("true", "1.10", "null", "a: b", "*.ts", "a #b", "! x", "one\ntwo", "é 🧗"),
    fc.string({ minLength: 1 }).filter((value) => value.trim() !== ""),
  );
  const written = fc.record({
    objective: text,
    workspace: fc.record({ ref: text, env: fc.record({ A: text }) }),
    constraints: fc.array(text),
    acceptance: fc.tuple(text, fc.record({ run: text, timeout: fc.integer({ min: 1, max: 9999 }) })),
    budget: fc.record({ usd: fc.double({ min: 1e-9, max: 1e6, noNaN: true }) }),
  });
  const style = fc.record({
    collectionStyle: fc.constantFrom("block" as const, "flow" as const),
    defaultStringType: fc.constantFrom("PLAIN" as const, "QUOTE_SINGLE" as const, "QUOTE_DOUBLE" as const),
    indent: fc.integer({ min: 2, max: 6 }),
  });
  fc.assert(
    fc.property(written, style, (value, options) => {
      const contract = contractOf(JSON.stringify(value));
      expect(contract).toMatchObject({ objective: value.objective.trim(), budget: value.budget });
      expect(contractOf(stringify(value, options).replaceAll("\n", "\r\n"))).toStrictEqual(contract);
    }),
    { ...RUNS, numRuns: 200 },
  );
});
