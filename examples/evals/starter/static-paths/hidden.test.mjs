import assert from "node:assert/strict";
import { test } from "node:test";
import { locate } from "./locate.mjs";

test("refuses", () => {
  for (const path of ["/../x", "/%2e%2e/x", "/a/../../www-old/x", "/..", "/%E0%A4", "/a%00.png"]) assert.equal(locate("/site/www", path), null, path);
});
test("serves", () => {
  const served = { "/": "index.html", "/a%20b.txt": "a b.txt", "/a/../b.css": "b.css", "/..notes": "..notes", "/v1..2/": "v1..2/index.html" };
  for (const [path, file] of Object.entries(served)) assert.equal(locate("/site/www", path), `/site/www/${file}`);
});
