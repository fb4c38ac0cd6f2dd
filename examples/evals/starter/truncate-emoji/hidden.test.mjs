import assert from "node:assert/strict";
import { test } from "node:test";
import { truncate } from "./truncate.mjs";

const family = "\u{1F468}\u200d\u{1F469}\u200d\u{1F467}";
test("counts the ellipsis", () => assert.deepEqual([truncate("abcdef", 4), truncate("ab", 1)], ["abc…", "…"]));
test("keeps what fits", () => assert.equal(truncate(family.repeat(3), 3), family.repeat(3)));
test("cuts between characters", () => assert.equal(truncate(`e\u0301${family}\u{1F1F3}\u{1F1F4}xy`, 4), `e\u0301${family}\u{1F1F3}\u{1F1F4}…`));
