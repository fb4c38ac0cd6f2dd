cat > shipping.test.mjs <<'END'
import assert from "node:assert/strict";
import { test } from "node:test";
import { shipping } from "./shipping.mjs";

test("prices", () => {
  for (const [cents, grams, express, price] of [[4999, 2000, false, 490], [0, 2001, false, 890], [5000, 30000, false, 0], [5000, 1, true, 600]]) {
    assert.equal(shipping({ cents, grams, express }), price);
  }
});
test("too heavy", () => assert.throws(() => shipping({ cents: 0, grams: 30001 }), RangeError));
END
