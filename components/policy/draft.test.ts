import { expect, test } from "vitest";
import { parsePolicy } from "@/server/policy/parse-policy";
import { merged } from "./draft";
import { STARTER_POLICY } from "./starter";

const base = { version: 1, text: STARTER_POLICY };
const mine = { base, text: STARTER_POLICY.replace("no env files", "mine") };

test("starts from a policy with no fault and no warning", () => {
  expect(parsePolicy(STARTER_POLICY)).toMatchObject({ ok: true, warnings: [] });
});

test("works in a change to another rule, whatever its line endings", () => {
  const theirs = STARTER_POLICY.replace("review CI changes", "theirs").replaceAll("\n", "\r\n");
  expect(merged(mine, theirs)).toBe(mine.text.replace("review CI changes", "theirs"));
});

test("leaves two changes of one place to a person", () => {
  expect(merged(mine, STARTER_POLICY.replace("no env files", "theirs"))).toBeUndefined();
});

test("moves no change to another place that looks the same", () => {
  const block = "a\nb\nc\nd\ne\n";
  const draft = { base: { version: 1, text: `${block}-\n${block}` }, text: `a\nb\nmine\nd\ne\n-\n${block}` };
  expect(merged(draft, `a\nb\ntheirs\nd\ne\n-\n${block}`)).toBeUndefined();
});
