import assert from "node:assert/strict";
import { test } from "node:test";
import { totalCents } from "../src/total.js";

test("adds up the lines of an order", () => {
  assert.equal(totalCents([{ price: 2.5, quantity: 2 }, { price: 10, quantity: 1 }]), 1500);
});
