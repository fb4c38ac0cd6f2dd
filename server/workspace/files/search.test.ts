import { expect, test } from "vitest";
import { sh, temporaryFolder } from "../testing/fixtures";
import { searchFiles } from "./search";

async function search(folder: string, pattern: string, path?: string, timeLimitMs?: number) {
  const result = await searchFiles(folder, { pattern, path }, timeLimitMs);
  return result.ok ? result.output : `refused: ${result.error}`;
}

test("finds lines, but not in .git, ignored or binary files unless the path is given", async () => {
  const folder = temporaryFolder({
    ".git/config": "needle",
    ".gitignore": "*.log",
    "node_modules/x/index.js": "needle",
    "src/a.log": "needle",
    "src/binary": "needle\0",
    "src/é.ts": "one\r\na needle\r\n",
  });
  sh(folder, "mkfifo src/pipe");
  expect(await search(folder, "ne+dle$")).toBe("src/é.ts:2: a needle");
  expect(await search(folder, "(?i)NEEDLE", "src")).toBe("src/é.ts:2: a needle");
  expect(await search(folder, "needle", "node_modules/x")).toBe("node_modules/x/index.js:1: needle");
  expect(await search(folder, "needle", "src/a.log")).toBe("src/a.log:1: needle");
  expect(await search(folder, "ab\\-sent")).toBe("No matches.");
  expect(await search(folder, "(")).toMatch(/^refused: Invalid regular expression/);
  expect(await search(folder, "a", "missing")).toMatch(/^refused: .*does not exist/);
});

test("bounds long lines and many matches", async () => {
  const folder = temporaryFolder({ long: `${"x".repeat(9000)}needle${"y".repeat(9000)}`, many: "hit\n".repeat(9000) });
  expect(await search(folder, "needle")).toMatch(/^long:1: …x{100}needley{194}…$/);
  expect(await search(folder, "hit")).toMatch(/many:500: hit\n\[There are more matches.*\]$/);
});

test("stops a catastrophic pattern", async () => {
  const folder = temporaryFolder({ a: `${"a".repeat(100)}!` });
  expect(await search(folder, "^(a+)+$", ".", 1000)).toMatch(/^refused: The search was stopped/);
});
