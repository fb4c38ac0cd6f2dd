import { expect, test } from "vitest";
import { replyOf, scripted } from "./testing/harness";

const stream = (...events) => ({
  status: 200,
  body: events.map((each) => `data: ${JSON.stringify(each)}\n\n`).join(""),
});

test.each([
  ["LANGUAGE", { ending: "refused" }],
  ["IMAGE_PROHIBITED_CONTENT", { ending: "refused" }],
  ["TOO_MANY_TOOL_CALLS", { ending: "cut_off" }],
  ["MALFORMED_FUNCTION_CALL", { ending: "complete", parts: [{ malformed: true }] }],
  ["UNEXPECTED_TOOL_CALL", { ending: "complete", parts: [{ malformed: true }] }],
])("takes Gemini's %s for a reply, not an outage", async (finishReason, expected) => {
  const { model } = await scripted("google/m", [stream({ candidates: [{ finishReason }] })]);
  expect(await replyOf(model)).toMatchObject(expected);
});

test.each([
  ["pause_turn", "cut_off"],
  ["server_timeout", "cut_off"],
  ["refusal", "refused"],
])("runs no call that Anthropic's %s ended before its arguments", async (stop_reason, ending) => {
  const { model } = await scripted("anthropic/m", [
    stream(
      { type: "message_start", message: { id: "m", usage: { input_tokens: 1 } } },
      { type: "content_block_start", index: 0, content_block: { type: "tool_use", id: "c", name: "finish" } },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 1 } },
      { type: "message_stop" },
    ),
  ]);
  expect(await replyOf(model)).toMatchObject({ ending, parts: [{ malformed: true }] });
});
