import assert from "node:assert/strict";
import { test } from "node:test";
import { cartLine, totalOf } from "./cart.mjs";
import { formatTotal } from "./format.mjs";

test("the cart", () => assert.deepEqual([cartLine("price=1&price=10"), cartLine("price=2.5&price=0.25")], ["Total: 11.00", "Total: 2.75"]));
test("the cause", () => assert.equal(totalOf("price=1&price=10"), 11));
test("formatting is as it was", () => assert.equal(formatTotal(110), "Total: 110.00"));
