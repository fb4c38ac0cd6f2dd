import fc from "fast-check";
import { expect, test } from "vitest";
import { BoundedOutput, boundText } from "./bounded-text";

const seed = 7;

test("keeps text that fits, with its BOM and NUL", () => {
  expect(boundText("\ufeffa\0b", 6)).toBe("\ufeffa\0b");
});

test("gives the head, the size left out and the tail", () => {
  expect(boundText("0123456789", 4)).toBe("01\n[6 bytes left out]\n89");
});

test("cuts around an emoji, not through it", () => {
  expect(boundText("a😀😀😀b", 8)).toBe("a\n[12 bytes left out]\nb");
});

test("replaces half a surrogate pair", () => {
  expect(boundText("a\ud83db", 100)).toBe("a\ufffdb");
});

test("accounts for every byte of any text, however it is chunked", () => {
  const texts = fc.string({ unit: "binary", maxLength: 60 });
  fc.assert(
    fc.property(texts, fc.nat(80), fc.integer({ min: 1, max: 9 }), (text, limit, step) => {
      const bytes = Buffer.from(text);
      const output = new BoundedOutput(limit);
      for (let at = 0; at < bytes.length; at += step) output.append(bytes.subarray(at, at + step));
      expect(output.text()).toBe(boundText(text, limit));
      if (bytes.length <= limit) return void expect(output.text()).toBe(text);

      const [head = "", leftOut, tail = ""] = output.text().split(/\n\[(\d+) bytes? left out\]\n/);
      expect(text.startsWith(head) && text.endsWith(tail)).toBe(true);
      expect(Buffer.byteLength(head + tail)).toBeLessThanOrEqual(limit);
      expect(Buffer.byteLength(head + tail) + Number(leftOut)).toBe(bytes.length);
    }),
    { seed, numRuns: 500 },
  );
});
