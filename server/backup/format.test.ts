import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { decodeParts, encodeParts } from "./format";

const folder = mkdtempSync(join(tmpdir(), "belay-format-"));
afterAll(() => rmSync(folder, { recursive: true }));

async function decoded(bytes) {
  writeFileSync(join(folder, "file"), bytes);
  const file = await open(join(folder, "file"));
  try {
    const parts = [];
    for await (const part of decodeParts(file)) parts.push(part);
    return parts;
  } finally {
    await file.close();
  }
}

const part = fc.record(
  {
    kind: fc.constantFrom("manifest", "key", "rows", "blob"),
    name: fc.string({ unit: "grapheme", minLength: 1, maxLength: 8 }),
    bytes: fc.uint8Array().map((bytes) => Buffer.from(bytes)),
  },
  { noNullPrototype: true },
);

test("parts come back as they were, and any cut, changed or added byte is refused", async () => {
  const property = fc.asyncProperty(
    fc.array(part),
    fc.nat(),
    fc.integer({ min: 1, max: 255 }),
    async (parts, at, flip) => {
      const whole = await buffer(encodeParts(parts));
      expect(await decoded(whole)).toEqual(parts);
      const changed = Buffer.from(whole);
      changed[at % whole.length] ^= flip;
      for (const bad of [whole.subarray(0, at % whole.length), changed, Buffer.concat([whole, Buffer.of(flip)])]) {
        await expect(decoded(bad)).rejects.toThrow(/^Nothing was restored: the file /);
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a newer format asks for a newer Belay", async () => {
  await expect(decoded("belay-backup 2\nanything")).rejects.toThrow(/newer format 2\. Update Belay/);
});
