// Passes when article.md has the headings of the outline, in their order.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

const headingsIn = (path) => readFileSync(path, "utf8").match(/^#{1,2} .+/gm) ?? [];

const planned = headingsIn(`${process.env.BELAY_FILES}/stages/outline/notes/outline.md`);
assert.ok(planned.length > 1, "The outline has no sections.");
assert.deepEqual(headingsIn("article.md"), planned, `The headings must be: ${planned.join(" | ")}`);
