# A scripted model: each entry is one reply.
- calls:
    - { tool: read_file, args: { path: src/pages.js } }
- text: Math.floor drops the last page. I will add a test that shows it, and round up.
  calls:
    - tool: write_file
      args:
        path: test/last-page.test.js
        content: |
          import assert from "node:assert/strict";
          import { test } from "node:test";
          import { pageCount } from "../src/pages.js";

          test("counts a partly full last page", () => {
            assert.equal(pageCount(21, 10), 3);
          });
    - { tool: edit_file, args: { path: src/pages.js, old: Math.floor, new: Math.ceil } }
- calls:
    - { tool: finish, args: { summary: pageCount now rounds up. } }
