import fc from "fast-check";
import { expect, test } from "vitest";
import { firstOf, stretchesOf } from "./ansi";

const textOf = (output) => stretchesOf(output).reduce((all, { text }) => all + text, "");

test("keeps a look until a code changes it, across lines", () => {
  expect(stretchesOf("a\x1b[1;31mb\nc\x1b[22;44md\x1b[me\n")).toEqual([
    { text: "a", look: {} },
    { text: "b\nc", look: { bold: true, colour: "red" } },
    { text: "d", look: { bold: false, colour: "red", background: "blue" } },
    { text: "e", look: {} },
  ]);
});

test.each([
  ["92", { colour: "green" }],
  ["38;5;9", { colour: "red" }],
  ["38;5;226;1", { colour: "yellow", bold: true }],
  ["38;2;10;200;210", { colour: "cyan" }],
  ["48:2::200:0:200", { background: "magenta" }],
  ["58;5;1", {}],
  ["30;40", { colour: "plain", background: "plain" }],
  ["38;2;255;255;255", { colour: "plain" }],
  ["8", {}],
])("reads the code %s, and never as a look that hides", (code, look) => {
  expect(stretchesOf(`\x1b[${code}mx`)).toEqual([{ text: "x", look }]);
});

test("takes what grep and tput print around a colour as part of it", () => {
  expect(textOf("\x1b[01;31m\x1b[Kfound\x1b[m\x1b[K \x1b[1mbold\x1b(B\x1b[m")).toBe("found bold");
});

test.each([
  ["failed\x1b[2K\x1b[1Gpassed", "failed\\x1b[2K\\x1b[1Gpassed"],
  ["failed\rpassed", "failed\npassed"],
  ["\x1b]8;;https://example.test\x07here\x1b]8;;\x07", "\\x1b]8;;https://example.test\\x07here\\x1b]8;;\\x07"],
  ["\x1b]0;title\x1b\\", "\\x1b]0;title\\x1b\\"],
  ["cut off \x1b[3", "cut off \\x1b[3"],
])("spells out the codes of %j", (output, shown) => {
  expect(textOf(output)).toBe(shown);
});

test("lets no escape through, and cuts where it is told to, whatever the output", () => {
  const piece = fc.constantFrom("\x1b", "\x1b[", "\x9b", "38", "5", "2", ";", ":", "m", "K", "]", "a", "\n");
  fc.assert(
    fc.property(fc.array(piece, { size: "medium" }), fc.nat(30), (pieces, length) => {
      const output = pieces.join("");
      expect([...textOf(output)].filter((character) => "\x1b\x9b".includes(character))).toEqual([]);
      const first = firstOf(stretchesOf(output), length).map(({ text }) => text);
      expect(first.join("")).toBe(textOf(output).slice(0, length));
    }),
  );
});
