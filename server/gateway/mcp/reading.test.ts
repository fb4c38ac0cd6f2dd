import fc from "fast-check";
import { expect, it } from "vitest";
import { definitionsIn, describe } from "./definitions";
import { launchOf } from "./launch";
import { lineReader } from "./lines";
import { offeredName } from "./names";
import { readResult } from "./results";

const SEEDED = { seed: 1, numRuns: 200 };
const redact = (text) => text.replaceAll("s3cret-value", "[secret]");
const read = (result) => readResult(result, { redact, blobs: { put: async (bytes) => `${bytes.length}` } });
const image = (bytes) => ({
  type: "image",
  mimeType: "image/png",
  data: Buffer.from(bytes, "latin1").toString("base64"),
});

it("gives every tool a name of its own that providers take", () => {
  const tool = fc.oneof(
    fc.string({ unit: "binary", maxLength: 80 }),
    fc.string({ unit: fc.constantFrom(..."a._ "), maxLength: 3 }),
  );
  const pairs = fc.uniqueArray(fc.tuple(fc.constantFrom("a", "a_", "a__a", "s".repeat(64)), tool), {
    selector: JSON.stringify,
  });
  const property = fc.property(pairs, (each) => {
    const names = each.map(([server, name]) => offeredName(server, name));
    return new Set(names).size === names.length && names.every((name) => /^[A-Za-z_][\w-]{0,63}$/.test(name));
  });
  fc.assert(property, SEEDED);
  expect(offeredName("files", "read-file")).toBe("files__read-file");
  expect(offeredName("a", offeredName("a", "x.y").slice(3))).not.toBe(offeredName("a", "x.y"));
});

it("reads the same lines however the bytes are cut, and none after one that is too long", () => {
  const line = fc.string({ unit: fc.constantFrom(..."a\ré😀"), maxLength: 8 });
  const property = fc.property(fc.array(line), fc.integer({ min: 1, max: 30 }), (lines, step) => {
    const [bytes, seen] = [Buffer.from(lines.map((each) => `${each}\n`).join("")), []];
    const take = lineReader(16, (each) => seen.push(each));
    for (let at = 0; at < bytes.length; at += step) take(bytes.subarray(at, at + step));
    const tooLong = lines.findIndex((each) => Buffer.byteLength(each) > 16);
    expect([seen, take(Buffer.alloc(0))]).toEqual(tooLong < 0 ? [lines, true] : [lines.slice(0, tooLong), false]);
  });
  fc.assert(property, SEEDED);
});

it("splits a pasted command into set-up and start, or says what to write", () => {
  expect(launchOf({ command: 'npx --yes "@a/b@1.2" "$WORKSPACE" -v' })).toEqual({
    setup: expect.stringContaining("'@a/b@1.2'"),
    command: './server "$WORKSPACE" -v',
  });
  expect(launchOf({ command: "uvx mcp-time@1.0 -z" })).toEqual({
    setup: expect.stringContaining("'mcp-time==1.0'"),
    command: "venv/bin/mcp-time -z",
  });
  expect(launchOf({ command: "npx b", setup: "npm install b" })).toEqual({ command: "npx b", setup: "npm install b" });
  expect(() => launchOf({ command: "npx -p a b" })).toThrow("setup: npm install PACKAGE");
  expect(() => launchOf({ command: "docker run -i a" })).toThrow("write its url");
});

it("makes any schema an object with properties, and bounds a description", () => {
  const inputSchema = { oneOf: [{ properties: { a: { const: 1 } } }, { properties: { a: { const: 2 }, b: {} } }] };
  const [bare, wide] = definitionsIn(
    [{ name: "b", inputSchema, description: "x".repeat(9000) }, null, { name: "a" }],
    [],
    redact,
  );
  expect(describe(bare, bare)).toEqual({ description: "a", input: { type: "object", properties: {} } });
  expect(describe(wide, wide).input).toEqual({
    type: "object",
    properties: { a: { anyOf: [{ const: 1 }, { const: 2 }] }, b: {} },
  });
  expect(describe(wide, wide).description.length).toBeLessThan(4100);
});

it("refuses a list that is too long, too deep or at odds with itself, unless `only` leaves that out", () => {
  const many = Array.from({ length: 101 }, (_, index) => ({ name: `t${index}` }));
  const deep = { name: "deep", inputSchema: JSON.parse(`${'{"a":'.repeat(70)}1${"}".repeat(70)}`) };
  expect(() => definitionsIn(many, [], redact)).toThrow('"only"');
  expect(() => definitionsIn([deep], [], redact)).toThrow("nested");
  expect(() => definitionsIn([{ name: "a" }, { name: "a", description: "b" }], [], redact)).toThrow("twice");
  expect(() => definitionsIn(many, ["typo"], redact)).toThrow("none of the tools");
  expect(definitionsIn([...many, deep], ["t7"], redact)).toMatchObject([{ name: "t7" }]);
});

it("redacts a result before it cuts it", async () => {
  const { output, result } = await read({
    content: [{ type: "text", text: "s3cret-value".repeat(270_001) }],
    structuredContent: { a: "s3cret-value" },
  });
  expect(output).toContain("bytes left out");
  expect(output).not.toMatch(/s3|value/);
  expect(result).toEqual({ a: "[secret]" });
});

it("keeps four real images, and describes what it leaves out", async () => {
  const jpeg = (rest = "") => image(`\xff\xd8\xff${rest}`);
  const audio = { type: "audio", mimeType: "audio/wav", data: "AAAA" };
  const content = [image("<svg/>"), jpeg("s3cret-value"), jpeg("x".repeat(4_000_000)), ...Array(5).fill(jpeg()), audio];
  const { output, images } = await read({ content });
  expect(images).toEqual(Array(4).fill({ blob: "3", mediaType: "image/jpeg" }));
  expect(output).toMatch(/not PNG[^]*holds a secret[^]*is over[^]*4 at most[^]*Audio, audio\/wav, 3 bytes/);
});
