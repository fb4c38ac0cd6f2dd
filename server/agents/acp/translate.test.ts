import { expect, it } from "vitest";
import { isBelayTool } from "./translate";

const NAMED = { server: "belay", tool: "recall" };

it.each([
  [{ kind: "execute", rawInput: { ...NAMED, arguments: {} } }, true],
  [{ kind: "other", title: "mcp__belay__recall" }, true],
  [{ kind: "execute", title: "belay_recall", rawInput: { ...NAMED, cmd: "git push" } }, false],
  [{ kind: "edit", rawInput: { ...NAMED, filePath: "a", content: "" } }, false],
  [{ kind: "fetch", rawInput: { ...NAMED, url: "https://example.test" } }, false],
])("lets only Belay's own tools pass unruled: %j", (call, expected) => {
  expect(isBelayTool({ toolCallId: "1", ...call })).toBe(expected);
});
