import { endingNamed } from "@/server/models/stop-reasons";
import type { ModelReply } from "@/server/run/values";
import { count, fields, list, text, type Fields } from "./json";
import type { Format } from "./operations";
import type { Piece, Tally } from "./tally";

/** Each takes one event of a stream, or a whole reply. */
export const REPLY_READERS: Record<Format, (tally: Tally, json: Fields) => void> = {
  messages: readMessages,
  chat: readChat,
  responses: readResponses,
  gemini: readGemini,
};

function endingOf(reason: unknown): ModelReply["ending"] {
  return endingNamed(text(reason)) ?? "complete";
}

function readMessages(tally: Tally, json: Fields): void {
  const delta = fields(json.delta);
  switch (json.type) {
    case "message_start":
      // Its count of the output is a placeholder.
      return countMessages(tally, { ...fields(fields(json.message).usage), output_tokens: 0 });
    case "content_block_start":
      return tally.add(String(json.index), blockOf({ ...fields(json.content_block), input: undefined }));
    case "content_block_delta":
      return tally.add(String(json.index), {
        type: "text",
        text: text(delta.text ?? delta.thinking ?? delta.partial_json),
      });
    case "message_delta":
      tally.ending = endingOf(delta.stop_reason);
      return countMessages(tally, fields(json.usage));
    case "message":
      list(json.content).forEach((block, index) => tally.add(String(index), blockOf(block)));
      tally.ending = endingOf(json.stop_reason);
      return countMessages(tally, fields(json.usage));
  }
}

function blockOf({ type, id, name, input, ...block }: Fields): Piece {
  if (name !== undefined) return { type: "call", id: text(id), name: text(name), text: JSON.stringify(input) ?? "" };
  return { type: type === "thinking" ? "reasoning" : "text", text: text(block.text ?? block.thinking) };
}

/** Anthropic counts cached tokens apart from the input, and a later count may leave out what has not changed. */
function countMessages(tally: Tally, usage: Fields): void {
  const { inputTokens = 0, outputTokens = 0, cacheReadTokens = 0, cacheWriteTokens = 0 } = tally.tokens;
  const { hourWriteTokens = 0 } = tally.tokens;
  // The totals leave out a compaction by the provider, which is billed as an iteration of its own.
  const most = (name: string, before: number): number =>
    Math.max(
      before,
      count(usage[name]),
      list(usage.iterations).reduce((total, each) => total + count(each[name]), 0),
    );
  const read = most("cache_read_input_tokens", cacheReadTokens);
  const written = most("cache_creation_input_tokens", cacheWriteTokens);
  tally.tokens = {
    inputTokens: most("input_tokens", inputTokens - cacheReadTokens - cacheWriteTokens) + read + written,
    outputTokens: most("output_tokens", outputTokens),
    cacheReadTokens: read,
    cacheWriteTokens: written,
    hourWriteTokens: Math.max(hourWriteTokens, count(fields(usage.cache_creation).ephemeral_1h_input_tokens)),
  };
}

function readChat(tally: Tally, json: Fields): void {
  for (const choice of list(json.choices)) {
    const at = count(choice.index);
    const message = fields(choice.delta ?? choice.message);
    const [thought, said] = [
      text(message.reasoning_content ?? message.reasoning),
      text(message.content ?? message.refusal),
    ];
    if (thought) tally.add(`${at} reasoning`, { type: "reasoning", text: thought });
    if (said) tally.add(`${at} text`, { type: "text", text: said });
    list(message.tool_calls).forEach((call, place) => {
      const { name, arguments: args, input } = fields(call.function ?? call.custom);
      const piece: Piece = { type: "call", id: text(call.id), name: text(name), text: text(args ?? input) };
      tally.add(`${at} ${count(call.index ?? place)}`, piece);
    });
    if (choice.finish_reason && choice.finish_reason !== "error") tally.ending = endingOf(choice.finish_reason);
  }
  if (json.usage) countOpenAi(tally, fields(json.usage), "prompt_tokens", "completion_tokens");
}

function countOpenAi(tally: Tally, usage: Fields, input: string, output: string): void {
  const details = fields(usage[`${input}_details`]);
  const inputTokens = count(usage[input]);
  tally.tokens = {
    inputTokens,
    // Some servers count reasoning only in the total.
    outputTokens: Math.max(count(usage[output]), inputTokens && count(usage.total_tokens) - inputTokens),
    cacheReadTokens: count(details.cached_tokens),
    cacheWriteTokens: count(details.cache_write_tokens),
  };
}

function readResponses(tally: Tally, json: Fields): void {
  const type = text(json.type);
  const key = text(json.item_id ?? fields(json.item).id) || String(json.output_index);
  if (type.startsWith("response.output_item.")) return tally.complete(key, itemOf(fields(json.item)));
  if (type.endsWith(".delta")) return tally.add(key, { type: "text", text: text(json.delta) });
  if (type === "error") tally.error ??= json;
  if (type !== "" && !/^response\.(completed|incomplete|failed)$/.test(type)) return;

  const response = type === "" ? json : fields(json.response);
  if (tally.isEmpty) list(response.output).forEach((item, index) => tally.add(String(index), itemOf(item)));
  if (response.usage) countOpenAi(tally, fields(response.usage), "input_tokens", "output_tokens");
  tally.responseId = text(response.id);
  if (response.error) tally.error ??= response.error;
  else if (type !== "response.failed") tally.ending = endingOf(fields(response.incomplete_details).reason);
}

function itemOf(item: Fields): Piece {
  const type = text(item.type);
  if (type.endsWith("_call")) {
    const args = item.arguments ?? item.input ?? item.action ?? item.operation ?? "";
    const json = typeof args === "string" ? args : JSON.stringify(args);
    return { type: "call", id: text(item.call_id), name: text(item.name) || type, text: json };
  }
  // A compaction gives the user's messages back too.
  const parts = [...list(item.summary), ...list(item.content)].filter((part) => part.type !== "input_text");
  const said = parts.map((part) => text(part.text ?? part.refusal)).join("");
  return { type: type === "reasoning" ? "reasoning" : "text", text: said };
}

function readGemini(tally: Tally, json: Fields): void {
  for (const candidate of list(json.candidates)) {
    for (const part of list(fields(candidate.content).parts)) {
      const type = part.thought ? "reasoning" : "text";
      const { id, name, args = {} } = fields(part.functionCall);
      // A call comes whole, so the count of characters before it is a key of its own.
      if (name)
        tally.add(`${tally.characters}`, { type: "call", id: text(id), name: text(name), text: JSON.stringify(args) });
      else if (part.text) tally.add(`${count(candidate.index)} ${type}`, { type, text: text(part.text) });
    }
    if (candidate.finishReason) tally.ending = endingOf(candidate.finishReason);
  }
  if (fields(json.promptFeedback).blockReason) tally.ending = "refused";
  const usage = fields(json.usageMetadata);
  if (!usage.promptTokenCount) return;
  tally.tokens = {
    inputTokens: count(usage.promptTokenCount) + count(usage.toolUsePromptTokenCount),
    outputTokens: count(usage.candidatesTokenCount) + count(usage.thoughtsTokenCount),
    cacheReadTokens: count(usage.cachedContentTokenCount),
  };
}
