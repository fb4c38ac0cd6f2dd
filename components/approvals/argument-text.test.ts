import fc from "fast-check";
import { expect, it } from "vitest";
import { visible } from "@/server/base/visible";
import { argsOfDraft, argsOfJson, draftOf, shownValue } from "./argument-text";

it("quotes text only where it could mislead", () => {
  const values = ["a@example.com", "two\nlines\n", 100, "100", "null", "", " padded", "a\r\nb", ["a"]];
  expect(values.map(shownValue)).toEqual([
    "a@example.com",
    "two\nlines\n",
    "100",
    '"100"',
    '"null"',
    '""',
    '" padded"',
    '"a\\r\\nb"',
    '["a"]',
  ]);
});

it("spells out characters that take no room, and leaves joined scripts and emoji alone", () => {
  expect(visible("pay\u200dpal\u00ad \u202e\u{e0041}\u3164")).toBe("pay\\u200dpal\\xad \\u202e\\u{e0041}\\u3164");
  expect(visible("👩\u200d💻 می\u200cشود")).toBe("👩\u200d💻 می\u200cشود");
});

it("gives back the arguments that nobody edited", () => {
  const property = fc.property(fc.dictionary(fc.string(), fc.jsonValue()), (args) => {
    expect(JSON.stringify(argsOfDraft(draftOf(args)))).toBe(JSON.stringify({ ok: true, args }));
  });
  fc.assert(property, { seed: 1 });
});

it("names the field that is not JSON", () => {
  expect(argsOfDraft([{ name: "amount", text: "1,5", isJson: true }]).error).toMatch(/^amount is not valid JSON/);
  expect(argsOfJson("[]").error).toContain("must be a JSON object");
});
