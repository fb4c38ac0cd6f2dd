import assert from "node:assert/strict";
import { test } from "node:test";
import { invoiceTotal } from "../src/invoice.js";

test("adds up its lines", () => {
  const lines = [
    { price: 20, quantity: 2 },
    { price: 2.5, quantity: 1 },
  ];
  assert.equal(invoiceTotal(lines), 42.5);
});

test("rounds less than half a cent down", () => {
  assert.equal(invoiceTotal([{ price: 1.004, quantity: 1 }]), 1);
});

test("rounds tax of more than half a cent up", () => {
  assert.equal(invoiceTotal([{ price: 9.99, quantity: 1 }], 0.2), 11.99);
});

test("rounds exactly half a cent up", () => {
  assert.equal(invoiceTotal([{ price: 1.005, quantity: 1 }]), 1.01);
});
