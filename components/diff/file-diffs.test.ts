import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { boundText } from "@/server/base/bounded-text";
import { changedWords } from "./changed-words";
import { editLines, fileDiffs } from "./file-diffs";

function gitPatch(before, after) {
  const folder = mkdtempSync(join(tmpdir(), "belay-diff-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
  const git = (...args) => execFileSync("git", args, { cwd: folder, env, encoding: "utf8", stdio: "pipe" });
  git("init");
  const trees = [before, after].map((files) => {
    git("rm", "-rf", "--ignore-unmatch", ".");
    for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
    git("add", "--all");
    return git("write-tree").trim();
  });
  return git("diff", "--binary", "--find-renames", ...trees);
}

test.each(["with space.txt", "é.txt", "-dash", "new\nline", 'a"quote', "tab\there", "back\\slash", " edge "])(
  "reads the name %j of a text, an empty and a binary file",
  (name) => {
    for (const content of ["text\n", "", "\0\0"]) {
      const binary = content.includes("\0");
      expect(fileDiffs(gitPatch({}, { [name]: content }))).toMatchObject([{ path: name, change: "added", binary }]);
      expect(fileDiffs(gitPatch({ [name]: content }, {}))).toMatchObject([{ path: name, change: "deleted" }]);
    }
    expect(fileDiffs(gitPatch({ old: "text\n" }, { [name]: "text\n" }))).toMatchObject([
      { path: name, from: "old", change: "renamed" },
    ]);
  },
);

test("numbers lines, and takes content that looks like a header for content", () => {
  const [file, ...others] = fileDiffs(gitPatch({ a: "one\n-- a/x\n" }, { a: "one\n++ b/x\nx\rdiff --git a/y b/y" }));
  expect(others).toEqual([]);
  expect(file.lines.slice(1)).toEqual([
    { kind: "kept", text: "one", oldNumber: 1, newNumber: 1 },
    { kind: "removed", text: "-- a/x", oldNumber: 2 },
    { kind: "added", text: "++ b/x", newNumber: 2 },
    { kind: "added", text: "x\rdiff --git a/y b/y", newNumber: 3 },
    { kind: "note", text: " No newline at end of file" },
  ]);
});

test("keeps the mark of a cut in sight, wherever the cut falls", () => {
  const patch = gitPatch({ a: "1\n", b: "1\n", c: "1\n" }, { a: "2\n", b: "3\n", c: "4\n" });
  for (let limit = 2; limit < patch.length - 40; limit += 1) {
    const unread = fileDiffs(boundText(patch, limit)).map((part) => part.text);
    expect(unread.join(""), `cut to ${limit}`).toContain("left out");
  }
});

test("loses no line of either side", () => {
  const line = fc.oneof(
    fc.string(),
    fc.constantFrom("--- a/x", "+++ b/x", "@@ -1 +1 @@", "\\", "", "x\r", "diff --git a b"),
  );
  const side = (lines, other) => lines.filter(({ kind }) => kind !== other && kind !== "note").map(({ text }) => text);
  fc.assert(
    fc.property(fc.array(line), fc.array(line), (before, after) => {
      const [old, now] = [before, after].map((lines) => lines.map((text) => `${text}\n`).join(""));
      fc.pre(old !== now);
      const patch = createTwoFilesPatch("a/f", "b/f", old, now, undefined, undefined, {
        context: 100,
        headerOptions: FILE_HEADERS_ONLY,
      });
      for (const lines of [fileDiffs(patch)[0].lines, editLines(old, now)]) {
        expect([side(lines, "added"), side(lines, "removed")]).toEqual([before, after]);
      }
    }),
    { seed: 1, numRuns: 300 },
  );
});

test("marks the words that differ between like lines, and none between unlike ones", () => {
  const marked = (before, after) =>
    [...changedWords(editLines(before, after)).values()]
      .flat()
      .filter(({ changed }) => changed)
      .map(({ text }) => text);
  expect(marked("return Math.floor(amount);", "return Math.round(amount);")).toEqual(["floor", "round"]);
  expect(marked("one thing", "something else entirely")).toEqual([]);
});
