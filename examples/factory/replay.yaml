# A scripted model: each entry is one reply. It knows one issue, "Totals are a cent short", in the folder shop.
# A stage that runs again goes on where it stopped.
stages:
  triage:
    - calls:
        - { tool: read_file, args: { path: src/total.js } }
        - tool: write_file
          args:
            path: notes/triage.md
            content: |
              # Triage

              ## Finding

              `totalCents` rounds each price down, so some lose a cent.

              ## Evidence

              In floating point, `19.99 * 100` is just under 1999, and `src/total.js` floors it.
    - calls:
        - tool: finish
          args: { summary: 'The cause is found. {"actionable": true, "reason": "Prices are rounded down."}' }

  spec:
    - calls:
        - tool: write_file
          args:
            path: notes/spec.md
            content: |
              # Totals to the cent

              ## Behaviour

              - One item at 19.99 costs 1999 cents.
              - A refund of one item at 19.99 gives -1999 cents.

              ## Out of scope

              Currencies and tax.
    - calls:
        - { tool: finish, args: { summary: The specification has two examples. } }

  implement:
    - calls:
        - tool: write_file
          args:
            path: test/cents.test.js
            content: |
              import assert from "node:assert/strict";
              import { test } from "node:test";
              import { totalCents } from "../src/total.js";

              test("loses no cent of a price", () => {
                assert.equal(totalCents([{ price: 19.99, quantity: 1 }]), 1999);
              });
        - tool: edit_file
          args: { path: src/total.js, old: Math.floor(price * 100), new: 'Number(price.toFixed(2).replace(".", ""))' }
    - calls:
        - { tool: finish, args: { summary: Prices are rounded to the nearest cent. } }
    - text: The review asks for a test of refunds.
      calls:
        - tool: write_file
          args:
            path: test/refunds.test.js
            content: |
              import assert from "node:assert/strict";
              import { test } from "node:test";
              import { totalCents } from "../src/total.js";

              test("refunds every cent of a price", () => {
                assert.equal(totalCents([{ price: 19.99, quantity: -1 }]), -1999);
              });
    - calls:
        - { tool: finish, args: { summary: "Prices are rounded to the nearest cent, also in refunds." } }

  review:
    - calls:
        - { tool: list_directory, args: { path: test } }
        - { tool: write_file, args: { path: notes/review.md, content: "# Review\n\nThe refund example has no test.\n" } }
    - calls:
        - tool: finish
          args: { summary: 'One example is not tested. {"approved": false, "comments": "Add a test of the refund."}' }
    - calls:
        - { tool: write_file, args: { path: notes/review.md, content: "# Review\n\nBoth examples are tested.\n" } }
    - calls:
        - { tool: finish, args: { summary: 'Both examples are tested. {"approved": true, "comments": "None."}' } }
