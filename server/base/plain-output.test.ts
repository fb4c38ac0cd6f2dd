import { expect, test } from "vitest";
import { plainOutput } from "./plain-output";

test("drops colours and links, and keeps their text", () => {
  expect(plainOutput("\x1b[1;31mred\x1b[0m \x1b]8;;file:///a\x07link\x1b]8;;\x1b\\\n")).toBe("red link");
});

test("lets no sequence hide output", () => {
  expect(plainOutput("failed\rpassed")).toBe("failed\npassed");
  expect(plainOutput("\x1b]0;title\nfailed\x07")).toBe("\\x1b]0;title\nfailed\\x07");
});
