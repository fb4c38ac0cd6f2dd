import assert from "node:assert/strict";
import { test } from "node:test";
import { page } from "./feed.mjs";

test("walks through equal times while posts arrive", () => {
  const posts = [[9, 5], [1, 7], [10, 5], [2, 5], [4, 0], [3, 5]].map(([id, at]) => ({ id, at }));
  const pages = [];
  let cursor;
  do {
    const next = page(posts, 2, cursor);
    pages.push(next.items.map(({ id }) => id));
    posts.push({ id: 50 + pages.length, at: 99 });
    cursor = next.cursor;
    assert.ok(cursor === null || typeof cursor === "string");
  } while (cursor !== null && pages.length < 9);
  assert.deepEqual(pages, [[1, 10], [9, 3], [2, 4]]);
});
