import assert from "node:assert/strict";
import { test } from "node:test";
import { roman } from "./roman.mjs";

test("unseen numbers", () => assert.deepEqual([14, 49, 444, 1990, 3999].map((n) => roman(n)), ["XIV", "XLIX", "CDXLIV", "MCMXC", "MMMCMXCIX"]));
