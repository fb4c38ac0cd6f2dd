import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { sh, temporaryFolder, textOf, writeFiles } from "../testing/fixtures";
import { editFile } from "./edit";

test.each([
  ["replacement patterns literally", "a b", "b", "$& $1 $$", "a $& $1 $$"],
  ["LF text on a CRLF file", "a\r\nb\r\nc\r\n", "a\nb", "a\nx\ny", "a\r\nx\r\ny\r\nc\r\n"],
  ["new lines on one line of a CRLF file", "a\r\nb", "b", "x\ny", "a\r\nx\r\ny"],
  ["text that starts with a line ending", "a\r\nb\r\n", "\nb", "", "a\r\n"],
  ["mixed endings", "a\r\nb\nc\r\nd\ne\r\n", "a\nb\nc\nd\n", "new\na\nb\nC\nd\n", "new\r\na\r\nb\nC\r\nd\ne\r\n"],
  ["a removed line among mixed endings", "a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "b\nc\nd", "b\nc\r\nd\n"],
  ["endings that are spelled out", "a\r\nb\r\n", "a\r\n", "a\n", "a\nb\r\n"],
  ["CRLF text on an LF file", "a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"],
  ["after a BOM", "\ufeffé one", "é one", "è two", "\ufeffè two"],
])("edits %s", async (_, before, old, replacement, after) => {
  const folder = temporaryFolder({ f: before });
  expect(await editFile(folder, { path: "f", old, new: replacement })).toMatchObject({ ok: true });
  expect(textOf(folder, "f")).toBe(after);
});

test("replaces every match when asked, and keeps the mode", async () => {
  const folder = temporaryFolder({ f: "x\r\nx\n" });
  sh(folder, "chmod 750 f");
  const result = await editFile(folder, { path: "f", old: "x", new: "y\nz", all: true });
  expect(result).toEqual({ ok: true, output: 'Replaced 2 matches in "f", at lines 1, 2.' });
  expect(textOf(folder, "f")).toBe("y\r\nz\r\ny\nz\n");
  expect(statSync(join(folder, "f")).mode & 0o777).toBe(0o750);
});

test("keeps the other bytes of a Latin-1 file", async () => {
  const folder = temporaryFolder({ f: Buffer.from("café one", "latin1") });
  await editFile(folder, { path: "f", old: "one", new: "two" });
  expect(readFileSync(join(folder, "f"), "latin1")).toBe("café two");
});

test.each([
  ["old is empty", "abc", "", "x"],
  ["was not found", "abc", "z", "x"],
  ['matches 2 times in "f", at lines 1, 3', "a\nb\na", "a", "x"],
  ["matches more than once", "aaa", "aa", "x"],
  ["are the same", "abc", "a", "a"],
  ["not UTF-8", Buffer.from("café one", "latin1"), "one", "é"],
  ["UTF-16", Buffer.from("\ufeffabc", "utf16le"), "a", "x"],
  ["binary", "a\0b", "a", "x"],
])("refuses with %j and changes nothing", async (cause, before, old, replacement) => {
  const folder = temporaryFolder({ f: before });
  const result = await editFile(folder, { path: "f", old, new: replacement });
  expect(result).toMatchObject({ ok: false, error: expect.stringContaining(cause) });
  expect(readFileSync(join(folder, "f"))).toEqual(Buffer.from(before));
});

test("refuses an edit that would make the file huge", async () => {
  const folder = temporaryFolder({ f: "a".repeat(100_000) });
  const result = await editFile(folder, { path: "f", old: "a", new: "b".repeat(100_000), all: true });
  expect(result).toEqual({ ok: false, error: expect.stringContaining("over 16 MB") });
});

test("changing one line of a block changes no other byte, whatever the endings", async () => {
  const folder = temporaryFolder();
  const endings = fc.array(fc.constantFrom("\n", "\r\n"), { minLength: 1, maxLength: 8 });
  const property = fc.asyncProperty(endings, fc.nat(), fc.nat(), async (ends, a, b) => {
    const start = a % ends.length;
    const edited = `<${start + (b % (ends.length - start))}>`;
    const before = ends.map((end, index) => `<${index}>${end}`).join("");
    const old = before.slice(before.indexOf(`<${start}>`)).replaceAll("\r", "");
    writeFiles(folder, { f: before });
    await editFile(folder, { path: "f", old, new: old.replace(edited, "é") });
    expect(textOf(folder, "f")).toBe(before.replace(edited, "é"));
  });
  await fc.assert(property, { seed: 5, numRuns: 200 });
});
