import { expect, it } from "vitest";
import { supersessionOf } from "./text";

it.each([
  ["status: Deprecated", "Deprecated"],
  ["superseded_by: [adr-7, adr-8]", "superseded by adr-7,adr-8"],
  ["superseded_by: []", undefined],
  ["status: { toString: obsolete }", undefined],
])("reads a document's standing from the front matter %j", (line, standing) => {
  expect(supersessionOf(`---\n${line}\n---\nText.`)).toBe(standing);
});
