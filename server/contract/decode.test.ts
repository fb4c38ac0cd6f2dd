import { expect, test } from "vitest";
import { decodeContract, MAX_CONTRACT_BYTES } from "./decode";

const text = "objective: Café 🧗\n";
const utf16 = (content: string) => Buffer.from(content, "utf16le");

test.each([
  ["UTF-8", Buffer.from(text)],
  ["UTF-8 with a BOM", Buffer.from(`\ufeff${text}`)],
  ["UTF-16LE", utf16(text)],
  ["UTF-16LE with a BOM", utf16(`\ufeff${text}`)],
  ["UTF-16BE", utf16(text).swap16()],
  ["UTF-16BE with a BOM", utf16(`\ufeff${text}`).swap16()],
])("reads %s", (_, bytes) => {
  expect(decodeContract(bytes)).toBe(text);
});

test.each([
  ["Latin-1", Buffer.from("objective: Café\n", "latin1")],
  ["UTF-32", Buffer.from([0xff, 0xfe, 0, 0, 0x6f, 0, 0, 0])],
  ["a zip file", Buffer.from("PK\x03\x04\0\0")],
  ["UTF-16 that is cut short", utf16(text).subarray(0, 5)],
])("refuses %s and says how to save it", (_, bytes) => {
  expect(() => decodeContract(bytes)).toThrow(expect.objectContaining({ kind: "bad_input" }));
  expect(() => decodeContract(bytes)).toThrow("Save it as UTF-8");
});

test("refuses a file one byte over the limit", () => {
  expect(decodeContract(Buffer.alloc(MAX_CONTRACT_BYTES, "#"))).toHaveLength(MAX_CONTRACT_BYTES);
  expect(() => decodeContract(Buffer.alloc(MAX_CONTRACT_BYTES + 1, "#"))).toThrow("larger than 256 KiB");
});
