import fc from "fast-check";
import { expect, test } from "vitest";
import { fromRaw, isRefusedByGit, toRaw } from "./paths";

test("any bytes survive as a well-formed name", () => {
  const pieces = fc.oneof(fc.uint8Array({ maxLength: 4 }), fc.constantFrom("é", "😀", "\uef80", "\ufffd"));
  const property = fc.property(fc.array(pieces), (parts) => {
    const raw = Buffer.concat(parts.map((part) => Buffer.from(part))).toString("latin1");
    const name = fromRaw(raw);
    expect(Buffer.from(name).toString()).toBe(name);
    expect(toRaw(name)).toBe(raw);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a UTF-8 name reads as itself", () => {
  expect(fromRaw(Buffer.from("café/😀").toString("latin1"))).toBe("café/😀");
});

test("knows the names that git refuses", () => {
  const refused = [".git", ".GIT", ".git.", ".git ", "GIT~1", "a\\.git", ".git:x", ".g\u200cit"];
  const allowed = [".gitignore", ".github", "x.git", ".gitmodules"];
  expect([...refused, ...allowed].filter((name) => isRefusedByGit(toRaw(name)))).toEqual(refused);
  expect(isRefusedByGit(".gitmodules", true)).toBe(true);
});
