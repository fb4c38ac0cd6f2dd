import fc from "fast-check";
import { expect, test } from "vitest";
import { sh, temporaryFolder, writeFiles } from "../testing/fixtures";
import { matchesIgnoreRules, parseIgnoreRules } from "./ignore";
import { withFolder } from "./reach";
import { walk } from "./walk";

test("leaves out the same files as git", async () => {
  const names = ["ab", "b.c", "A1", "x y", "[a]", "#a", "!a", "a ", "-"];
  const paths = ["", "a/", "a/b/", "b/", "b/a/a/"].flatMap((folder) => names.map((name) => folder + name));
  const folder = temporaryFolder(Object.fromEntries(paths.map((path) => [path, ""])));
  sh(folder, "git init -q");
  const wildcards = ["a", "b", "*", "**", "**", "a*", "*b", "*.c", "?", "??", "a?", "*a*"];
  const sets = ["[a-b]", "[!a]*", "[^/]*", "[]a]b", "[a-]", "[", "[b-a]", "[[:upper:]][[:digit:]]", "a[[:no:]]"];
  const escapes = ["\\[a]", "\\#a", "#a", "\\!a", "a\\ ", "x y", "ab  ", "a\\"];
  const part = fc.constantFrom(...wildcards, ...sets, ...escapes);
  const [start, end] = [fc.constantFrom("", "", "!", "/", "!/"), fc.constantFrom("", "", "/", "\r")];
  const line = fc.tuple(start, fc.array(part, { minLength: 1, maxLength: 3 }), end);
  const file = fc
    .array(line, { maxLength: 5 })
    .map((lines) => lines.map(([a, b, c]) => a + b.join("/") + c).join("\n"));

  const property = fc.asyncProperty(file, file, async (top, nested) => {
    writeFiles(folder, { ".gitignore": top, "a/.gitignore": nested });
    const seen: string[] = [];
    await withFolder(folder, "as-is", (root) => walk(root, { visit: ({ path }) => void seen.push(path) }));
    const byGit = sh(folder, "git ls-files -z --others --exclude-standard").split("\0").slice(0, -1);
    expect(seen.sort()).toEqual(byGit.sort());
  });
  await fc.assert(property, { seed: 7, numRuns: 250 });
});

test("a pattern made to backtrack is answered", () => {
  const rules = parseIgnoreRules(`${"*a".repeat(60)}b\n${"**/a/".repeat(40)}b`, 0);
  expect(matchesIgnoreRules(rules, `${"a/".repeat(100)}${"a".repeat(250)}`, false)).toBe(false);
});
