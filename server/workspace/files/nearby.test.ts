import { expect, it } from "vitest";
import { closestLines, nearestPaths } from "./nearby";

it.each([
  ["add.js", ["src/add.js", "lib/add.ts"]],
  ["lib/add.tsx", ["lib/add.ts", "src/add.js"]],
  ["readme.md", ["README.md"]],
  ["src/invocie.js", ["src/invoice.js"]],
  ["nothing.rs", []],
])("finds the paths like %s", (wanted, expected) => {
  expect(nearestPaths(wanted, ["README.md", "lib/add.ts", "src/add.js", "src/invoice.js"])).toEqual(expected);
});

it("finds the lines that an edit meant, whatever their indentation and endings, and none for other text", () => {
  const text = "// Sums.\r\n\r\nfunction total(items) {\r\n\treturn sum(items) * rate;\r\n}\r\nend();\r\n";
  expect(closestLines(text, "function total(items) {\n  return sum(items);")).toEqual({
    first: 2,
    lines: ["", "function total(items) {", "\treturn sum(items) * rate;", "}"],
  });
  expect(closestLines(text, "import os")).toBeUndefined();
  expect(closestLines(text, "  ")).toBeUndefined();
});
