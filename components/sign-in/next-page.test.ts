import { expect, test } from "vitest";
import { nextPage } from "./next-page";

const ORIGIN = "https://belay.example";

test("goes on to a path of this site", () => {
  expect(nextPage("/runs?verdict=failed", ORIGIN)).toBe(`${ORIGIN}/runs?verdict=failed`);
});

test.each([
  null,
  "",
  "//other.example",
  "/\\other.example",
  "/\t/other.example",
  "/.//other.example",
  "//",
  "https://other.example",
  "javascript:1",
])("stays on this site when asked for %j", (next) => {
  expect(new URL(nextPage(next, ORIGIN), ORIGIN).origin).toBe(ORIGIN);
});
