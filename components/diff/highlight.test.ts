import fc from "fast-check";
import { expect, test } from "vitest";
import { visible } from "@/server/base/visible";
import { changedWords } from "./changed-words";
import { editLines } from "./file-diffs";
import { highlight } from "./highlight";
import { grammarFor } from "./languages";
import { spansOf } from "./spans";

async function spans(path, before, after, budgetMs = Infinity) {
  const lines = editLines(before, after);
  const [words, tokens] = [changedWords(lines), highlight(await grammarFor(path)(), lines, budgetMs)];
  return lines.map((line) => ({ line, spans: spansOf(line.text, words.get(line), tokens.get(line)) }));
}

test.each([
  ["a.tsx", "const a: B = <c />;", "const", "keyword"],
  ["a.py", "def f(): return 'x'", "'x'", "string"],
  ["a.go", "func f() int { return 12 }", "12", "number"],
  ["a.rs", "fn main() {}", "fn", "keyword"],
  ["a.java", "class A {}", "class", "keyword"],
  ["a.c", 'char *a = "b";', '"b"', "string"],
  ["a.php", "return 1;", "return", "keyword"],
  ["a.json", '{ "a": "b" }', '"b"', "string"],
])("colours %s", async (path, code, text, colour) => {
  expect((await spans(path, "", code))[0].spans).toContainEqual({
    text,
    colour: `text-code-${colour}`,
    changed: false,
  });
});

test("reads each side by itself, and keeps the marks of changed words", async () => {
  const [removed, added] = await spans("a.js", "let total = 1; /* open", "let total = 2; // open");
  expect(removed.spans).toContainEqual({ text: "1", colour: "text-code-number", changed: true });
  expect(added.spans[0]).toEqual({ text: "let", colour: "text-code-keyword", changed: false });
});

test("leaves lines plain once its time is up", async () => {
  expect((await spans("a.js", "", "let a;", 0))[0].spans).toEqual([{ text: "let a;", colour: "", changed: false }]);
});

test("shows every character of any line, and spells out the hidden ones", async () => {
  const bits = fc.constantFrom(
    "let",
    " ",
    "a",
    "'",
    "`${",
    "/*",
    "\n",
    "\r",
    "<b>",
    "\u001b[31m",
    "\u202e",
    "\u200d",
    "😀",
  );
  const code = fc.array(bits, { maxLength: 30 }).map((all) => all.join(""));
  await fc.assert(
    fc.asyncProperty(code, code, async (before, after) => {
      for (const row of await spans("a.js", before, after)) {
        expect(row.spans.map(({ text }) => text).join("")).toBe(visible(row.line.text.replace(/\r$/, "")));
      }
    }),
    { seed: 1, numRuns: 100 },
  );
});
