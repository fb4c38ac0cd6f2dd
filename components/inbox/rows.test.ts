import { expect, it } from "vitest";
import { keyOf, neighbour, rowsOf } from "./rows";

const item = (id, position, revision = "1") => ({ id, kind: "approval", position, revision });
const [a, b, c] = [item("a", "2-1"), item("b", "4-1"), item("c", "4-2")];
const shown = (rows) => rows.map(({ item, hasLeft }) => item.id + (hasLeft ? " left" : ""));

it("puts a riskier arrival first, and keeps an opened item that has left in its place", () => {
  expect(shown(rowsOf([a, c], [b], null))).toEqual(["a", "b left", "c"]);
});

it("does not take an item beyond the pages that were read for gone", () => {
  expect(shown(rowsOf([b], [a, c], b.position))).toEqual(["a left", "b", "c"]);
});

it("makes another row of an item that has changed", () => {
  expect(shown(rowsOf([item("b", "4-1", "2")], [b], null))).toEqual(["b left", "b"]);
});

it("moves over the rows that need no answer", () => {
  const rows = rowsOf([a, c], [b], null);
  const open = rows.filter(({ hasLeft }) => !hasLeft);
  const from = (start, step) => neighbour(rows, open, start && keyOf(start), step)?.item.id;
  expect([from(undefined, 1), from(a, 1), from(b, -1), from(c, 1)]).toEqual(["a", "c", "a", undefined]);
});
