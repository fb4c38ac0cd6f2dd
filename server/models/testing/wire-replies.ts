import type { ScriptedReply, ScriptedUsage, WireFormat } from "./wire-script";

type WireEvent = Record<string, unknown> | "[DONE]";

interface Reply {
  model: string;
  serial: number;
  text: string;
  reasoning: string;
  calls: { id: string; name: string; namespace: string | undefined; json: string }[];
  usage: Required<ScriptedUsage> | undefined;
  ending: NonNullable<ScriptedReply["ending"]>;
}

interface Events {
  content: WireEvent[];
  finish: WireEvent[];
  error: WireEvent;
}

/** The opaque token with which the reply to request `serial` signs its reasoning. */
export function signatureOf(serial: number): string {
  return `signature+${serial}/==`;
}

/** The server-sent events of one reply: its content, the events that finish it, and an error that could come in their place. */
export function encodeReply(
  format: WireFormat,
  turn: ScriptedReply,
  { model, serial }: { model: string; serial: number },
): { content: string[]; finish: string[]; error: string } {
  const usage = { inputTokens: 100, outputTokens: 20, cacheReadTokens: 0, cacheWriteTokens: 0, ...turn.usage };
  const { content, finish, error } = ENCODERS[format]({
    model,
    serial,
    text: turn.text ?? "",
    reasoning: turn.reasoning ?? "",
    calls: (turn.calls ?? []).map((call, index) => ({
      id: call.id ?? `wire_${serial}_${index}`,
      name: call.tool,
      namespace: call.namespace,
      json: call.rawArgs ?? JSON.stringify(call.args ?? {}),
    })),
    usage: turn.usage === null ? undefined : usage,
    ending: turn.ending ?? "complete",
  });
  return { content: content.map(frame), finish: finish.map(frame), error: frame(error) };
}

function frame(event: WireEvent): string {
  if (typeof event === "string") return `data: ${event}\n\n`;
  return `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
}

function pieces(text: string): string[] {
  const size = Math.ceil(text.length / 3);
  return [0, 1, 2].map((index) => text.slice(index * size, (index + 1) * size)).filter(Boolean);
}

function anthropic({ model, serial, text, reasoning, calls, usage, ending }: Reply): Events {
  const blocks: [start: object, deltas: object[]][] = [];
  if (reasoning) {
    const deltas = pieces(reasoning).map((thinking) => ({ type: "thinking_delta", thinking }));
    const signature = { type: "signature_delta", signature: signatureOf(serial) };
    blocks.push([{ type: "thinking", thinking: "" }, [...deltas, signature]]);
  }
  if (text) blocks.push([{ type: "text", text: "" }, pieces(text).map((part) => ({ type: "text_delta", text: part }))]);
  for (const { id, name, json } of calls) {
    const deltas = pieces(json).map((part) => ({ type: "input_json_delta", partial_json: part }));
    blocks.push([{ type: "tool_use", id, name, input: {} }, deltas]);
  }
  const input = {
    input_tokens: usage ? usage.inputTokens - usage.cacheReadTokens - usage.cacheWriteTokens : 0,
    cache_read_input_tokens: usage?.cacheReadTokens,
    cache_creation_input_tokens: usage?.cacheWriteTokens,
  };
  const stop = { complete: calls.length > 0 ? "tool_use" : "end_turn", cut_off: "max_tokens", refused: "refusal" };
  return {
    content: [
      { type: "message_start", message: { id: `msg_${serial}`, role: "assistant", model, content: [], usage: input } },
      { type: "ping" },
      ...blocks.flatMap(([start, deltas], index) => [
        { type: "content_block_start", index, content_block: start },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
    ],
    finish: [
      {
        type: "message_delta",
        delta: { stop_reason: stop[ending] },
        usage: { output_tokens: usage?.outputTokens ?? 0 },
      },
      { type: "message_stop" },
    ],
    error: { type: "error", error: { type: "overloaded_error", message: "Overloaded" } },
  };
}

function openai({ model, serial, text, reasoning, calls, usage, ending }: Reply): Events {
  const response = { id: `resp_${serial}`, created_at: 1_700_000_000, model };
  const content: WireEvent[] = [{ type: "response.created", response }];
  let items = 0;
  const addItem = (item: { id: string; [field: string]: unknown }, events: object[], done: object): void => {
    const output_index = items++;
    content.push(
      { type: "response.output_item.added", output_index, item },
      ...events.map((event) => ({ ...event, item_id: item.id, output_index })),
      { type: "response.output_item.done", output_index, item: { ...item, ...done } },
    );
  };
  const deltas = (type: string, whole: string, rest?: object): object[] =>
    pieces(whole).map((delta) => ({ type: `response.${type}.delta`, delta, ...rest }));

  if (reasoning) {
    const summary = { summary_index: 0 };
    const events = [
      { type: "response.reasoning_summary_part.added", ...summary },
      ...deltas("reasoning_summary_text", reasoning, summary),
      { type: "response.reasoning_summary_part.done", ...summary },
    ];
    addItem({ type: "reasoning", id: `rs_${serial}` }, events, { encrypted_content: signatureOf(serial) });
  }
  if (text) {
    const done = { content: [{ type: "output_text", text, annotations: [] }] };
    addItem(
      { type: "message", id: `msg_${serial}`, role: "assistant", content: [] },
      deltas("output_text", text),
      done,
    );
  }
  for (const [index, { id, name, namespace, json }] of calls.entries()) {
    const item = { type: "function_call", id: `fc_${serial}_${index}`, call_id: id, name, namespace, arguments: "" };
    const status = ending === "cut_off" && index === calls.length - 1 ? "incomplete" : "completed";
    addItem(item, deltas("function_call_arguments", json), { arguments: json, status });
  }
  const reason = { complete: undefined, cut_off: "max_output_tokens", refused: "content_filter" }[ending];
  const counts = usage && {
    input_tokens: usage.inputTokens,
    input_tokens_details: { cached_tokens: usage.cacheReadTokens, cache_write_tokens: usage.cacheWriteTokens },
    output_tokens: usage.outputTokens,
    total_tokens: usage.inputTokens + usage.outputTokens,
  };
  return {
    content,
    finish: [
      {
        type: reason ? "response.incomplete" : "response.completed",
        response: { ...response, incomplete_details: reason ? { reason } : null, usage: counts },
      },
    ],
    error: {
      type: "error",
      sequence_number: 99,
      error: { type: "server_error", code: "server_error", message: "Overloaded" },
    },
  };
}

function compatible({ model, serial, text, reasoning, calls, usage, ending }: Reply): Events {
  const head = { id: `chatcmpl-${serial}`, object: "chat.completion.chunk", created: 1_700_000_000, model };
  const chunk = (delta: object, finish_reason: string | null = null): WireEvent => ({
    ...head,
    choices: [{ index: 0, delta, finish_reason }],
  });
  const stop = { complete: calls.length > 0 ? "tool_calls" : "stop", cut_off: "length", refused: "content_filter" };
  const counts = usage && {
    prompt_tokens: usage.inputTokens,
    prompt_tokens_details: { cached_tokens: usage.cacheReadTokens },
    completion_tokens: usage.outputTokens,
  };
  return {
    content: [
      chunk({ role: "assistant", content: "" }),
      ...pieces(reasoning).map((part) => chunk({ reasoning_content: part })),
      ...pieces(text).map((part) => chunk({ content: part })),
      ...calls.flatMap(({ id, name, json }, index) => [
        chunk({ tool_calls: [{ index, id: id || undefined, type: "function", function: { name, arguments: "" } }] }),
        ...pieces(json).map((part) => chunk({ tool_calls: [{ index, function: { arguments: part } }] })),
      ]),
    ],
    finish: [chunk({}, stop[ending]), ...(counts ? [{ ...head, choices: [], usage: counts }] : []), "[DONE]"],
    error: { error: { type: "server_error", message: "Overloaded" } },
  };
}

/** Gemini sends each call whole and parsed. One that does not parse becomes a finish reason. */
function google({ serial, text, reasoning, calls, usage, ending }: Reply): Events {
  const chunk = (part: object, rest?: object): Record<string, unknown> => ({
    candidates: [{ content: { role: "model", parts: [part] }, ...rest }],
  });
  const signed = { thoughtSignature: signatureOf(serial) };
  const broken = calls.find(({ json }) => json.trim() !== "" && !isJson(json));
  const whole = broken ? calls.slice(0, calls.indexOf(broken)) : calls;
  const stop = broken
    ? { finishReason: "MALFORMED_FUNCTION_CALL", finishMessage: broken.json }
    : { finishReason: { complete: "STOP", cut_off: "MAX_TOKENS", refused: "SAFETY" }[ending] };
  const usageMetadata = usage && {
    promptTokenCount: usage.inputTokens,
    cachedContentTokenCount: usage.cacheReadTokens,
    candidatesTokenCount: usage.outputTokens,
  };
  return {
    content: [
      ...pieces(reasoning).map((part) => chunk({ text: part, thought: true })),
      ...pieces(text).map((part) => chunk({ text: part })),
      ...whole.map(({ id, name, json }, index) => {
        const functionCall = { id: id || undefined, name, args: json.trim() ? JSON.parse(json) : undefined };
        return chunk({ functionCall, ...(reasoning && index === 0 && signed) });
      }),
    ],
    finish: [{ ...chunk({ text: "", ...(reasoning && calls.length === 0 && signed) }, stop), usageMetadata }],
    error: { error: { code: 503, status: "UNAVAILABLE", message: "Overloaded" } },
  };
}

function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

const ENCODERS: Record<WireFormat, (reply: Reply) => Events> = { anthropic, openai, google, compatible };
