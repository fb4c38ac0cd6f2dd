import { describe, expect, test } from "vitest";
import { verify } from "./testing/bench";

describe("file", () => {
  test("passes and keeps the file", async () => {
    expect(await verify({ file: "out/*.pdf" }, { files: { "out/a.pdf": "pdf" } })).toMatchObject({
      status: "passed",
      artifacts: [{ name: "out/a.pdf", mediaType: "application/pdf", bytes: 3 }],
      risks: undefined,
    });
  });

  test.each([
    ["touch b", /No file matches a/],
    ["touch a", /a is empty/],
    ["echo x > a", /2 bytes, and needs 3/],
    ["echo text > b; ln -s b a", /not a regular file/],
  ])("fails after %s", async (script, reason) => {
    expect(await verify({ file: { path: "a", min_bytes: 3 } }, { script })).toMatchObject({
      status: "failed",
      reason: expect.stringMatching(reason),
    });
  });

  test("says so when the base already had the file", async () => {
    expect((await verify({ file: "a" }, { base: { a: "x" } })).risks).toEqual([
      expect.stringContaining("proves nothing"),
    ]);
  });
});

describe("json", () => {
  const schema = {
    type: "object",
    required: ["id"],
    properties: { id: { type: "integer", minimum: 1 } },
    additionalProperties: false,
  };

  test.each([
    ['{"id": 1}', /^passed/],
    ['{"id": 0, "x": 1}', /^failed.*additional properties: "x".*a.json: \/id must be >= 1/s],
    ['{"id": 1', /^failed\na.json is not JSON/],
    [new Uint8Array([0xff]), /^failed\na.json is not UTF-8/],
  ])("weighs %s", async (text, said) => {
    expect((await verify({ json: { path: "a.json", schema } }, { files: { "a.json": text } })).said).toMatch(said);
  });

  const byPath = { json: { path: "a.json", schema: "s.json" } };
  test.each([
    ["the base's schema, which the work loosened", schema, /^failed.*required property 'id'/s],
    ["an asynchronous schema", { ...schema, $async: true }, /^failed/],
    ["a draft-07 schema", { $schema: "http://json-schema.org/draft-07/schema#", ...schema }, /^failed/],
    ["a schema with a remote $ref", { $ref: "https://schemas.invalid/a" }, /^no_evidence.*nothing is fetched/s],
    ["a schema that only the work has", undefined, /^no_evidence.*not a file in the base/s],
  ])("never passes with %s", async (_, inBase, said) => {
    const base = inBase ? { "s.json": JSON.stringify(inBase) } : {};
    expect((await verify(byPath, { base, files: { "s.json": "{}", "a.json": "{}" } })).said).toMatch(said);
  });

  test("a pattern that never ends on hostile text can be stopped", async () => {
    const item = { json: { path: "a.json", schema: { pattern: "^(a+)+$" } } };
    const run = verify(item, { files: { "a.json": `"${"a".repeat(60)}!"` }, signal: AbortSignal.timeout(2500) });
    await expect(run).rejects.toThrow(/timeout/);
  });
});
