import assert from "node:assert/strict";
import { test } from "node:test";
import { pageCount } from "../src/pages.js";

test("counts full pages", () => {
  assert.equal(pageCount(20, 10), 2);
});
