import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { MAX_ARGUMENT_DEPTH } from "./calls";
import type { Message } from "./model";
import { UNKNOWN_MODEL_OUTPUT_TOKENS } from "./sdk";
import { answered, callsOf, MODEL_IDS, open, replyOf, requestOf, scripted, serve, TASK } from "./testing/harness";
import { signatureOf } from "./testing/wire-replies";

const read = { tool: "read_file", args: { path: "a b/é😀.txt" } };

function eventStream(...events: unknown[]) {
  const body = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
  return { status: 200, body, headers: { "content-type": "text/event-stream" } };
}

describe.each(MODEL_IDS)("%s", (id) => {
  test("streams text and calls, and sends their results back", async () => {
    const { model, server } = await scripted(id, [{ text: "😀😀 Looking.", calls: [read, read] }, { text: "Done." }]);
    const first = await replyOf(model);
    const call = { type: "call", name: "read_file", args: read.args };
    expect(first).toMatchObject({ ending: "complete", parts: [{ type: "text", text: "😀😀 Looking." }, call, call] });

    const second = await replyOf(model, [TASK, ...answered(first.parts, "contents")], 2);
    expect(second.parts).toMatchObject([{ type: "text", text: "Done." }]);
    expect(server.requests[1]).toMatchObject({
      format: id.split("/")[0],
      model: id.slice(id.indexOf("/") + 1),
      toolResults: ["contents", "contents"],
    });
    expect(server.requests[0]!.text).toContain("Be careful.");
    expect(server.requests[0]!.text).toContain("Reads a file.");
  });

  test.each([
    ["cut off", '{"path": "a', "cut_off"],
    ["not JSON", "{path: a}", "complete"],
  ] as const)("marks arguments that are %s, and can send them back", async (_, rawArgs, ending) => {
    const { model, server } = await scripted(id, [{ calls: [{ tool: "read_file", rawArgs }], ending }, {}]);
    const { parts } = await replyOf(model);
    expect(parts).toMatchObject([{ type: "call", args: rawArgs, malformed: true }]);
    await replyOf(model, [TASK, ...answered(parts, "Not JSON.")]);
    expect(server.requests[1]!.toolResults).toEqual(["Not JSON."]);
  });

  test("marks arguments that nest too deeply to store", async () => {
    const rawArgs = `${'{"a":'.repeat(MAX_ARGUMENT_DEPTH + 1)}1${"}".repeat(MAX_ARGUMENT_DEPTH + 1)}`;
    const { model } = await scripted(id, [{ calls: [{ tool: "read_file", rawArgs }] }]);
    expect((await replyOf(model)).parts).toMatchObject([{ args: rawArgs, malformed: true }]);
  });

  test("passes on empty arguments, unknown tools and arguments that break the schema", async () => {
    const calls = [
      { tool: "read_file", rawArgs: "" },
      { tool: "no such.tool!", args: { a: 1 } },
      { tool: "read_file", args: { path: 7 } },
      { tool: "read_file", args: [1] },
    ];
    const { model, server } = await scripted(id, [{ calls }, {}]);
    const { parts } = await replyOf(model);
    expect(callsOf(parts).map(({ name, args, malformed }) => [name, args, malformed])).toEqual([
      ["read_file", {}, undefined],
      ["no such.tool!", { a: 1 }, undefined],
      ["read_file", { path: 7 }, undefined],
      ["read_file", [1], undefined],
    ]);
    await replyOf(model, [TASK, ...answered(parts)]);
    expect(server.requests[1]!.toolResults).toHaveLength(4);
  });

  test("does not take a call cut off before its arguments for one without any", async () => {
    const { model } = await scripted(id, [{ calls: [{ tool: "finish", rawArgs: "" }], ending: "cut_off" }]);
    expect(await replyOf(model)).toMatchObject({ ending: "cut_off", parts: [{ args: "", malformed: true }] });
  });

  test("gives repeated and missing call ids unique ones", async () => {
    const calls = ["same", "same", "", ""].map((callId, n) => ({
      tool: "read_file",
      args: { path: `${n}` },
      id: callId,
    }));
    const { model, server } = await scripted(id, () => ({ calls }));
    const messages = [TASK];
    const ids = [];
    for (const turn of [1, 2, 3]) {
      const { parts } = await replyOf(model, messages, turn);
      expect(callsOf(parts).map(({ args }) => args)).toEqual(calls.map(({ args }) => args));
      ids.push(...callsOf(parts).map((call) => call.id));
      messages.push(...answered(parts));
    }
    expect(ids[0]).toBe("same");
    expect(new Set(ids).size).toBe(12);
    expect(server.requests[2]!.toolResults).toHaveLength(8);
  });

  test.each(["cut_off", "refused"] as const)("reports the ending %s", async (ending) => {
    const { model } = await scripted(id, [{ text: "I was", ending }]);
    expect((await replyOf(model)).ending).toBe(ending);
  });

  test("sends back an empty reply, and one of reasoning alone", async () => {
    const { model, server } = await scripted(id, [{}, { reasoning: "Hmm.", ending: "cut_off" }, {}]);
    const empty = await replyOf(model);
    expect(empty.parts).toEqual([]);
    const thought = await replyOf(model, [TASK, ...answered(empty.parts)]);
    await replyOf(model, [TASK, ...answered(empty.parts), ...answered(thought.parts)]);
    expect(server.requests).toHaveLength(3);
  });

  test("makes any history acceptable", async () => {
    const { model, server } = await scripted(id, () => ({}));
    const text = fc.string({ unit: fc.constantFrom("a", " ", "\n", "\0", "\ud83d", "\ude00", "."), maxLength: 4 });
    const args = fc.oneof(text, fc.constant(null), fc.array(text), fc.dictionary(text, text));
    const step = fc.record({
      texts: fc.array(fc.record({ type: fc.constantFrom("text", "reasoning"), text }), { maxLength: 2 }),
      calls: fc.array(fc.record({ name: text, args, output: text, isError: fc.boolean() }), { maxLength: 3 }),
      notes: fc.array(text, { maxLength: 2 }),
    });
    const property = fc.asyncProperty(fc.array(step, { maxLength: 3 }), async (steps) => {
      const history = steps.flatMap(({ texts, calls, notes }, turn): Message[] => {
        const named = calls.map((call, n) => ({ ...call, id: `c${turn}_${n}` }));
        return [
          { role: "assistant", parts: [...texts, ...named.map((call) => ({ ...call, type: "call" as const }))] },
          ...notes.map((note): Message => ({ role: "user", text: note })),
          ...named.map((call): Message => ({ role: "tool", results: [{ ...call, callId: call.id }] })),
        ];
      });
      await replyOf(model, [TASK, ...history, TASK]);
      const request = server.requests.at(-1)!;
      expect(request.toolResults).toHaveLength(steps.flatMap(({ calls }) => calls).length);
      expect(request.toolResults).not.toContain("");
      expect(request.text).not.toContain("\\u0000");
    });
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test("prints nothing, on a reply or a failure", async () => {
    const spies = (["log", "info", "warn", "error"] as const).map((method) => vi.spyOn(console, method));
    const warning = vi.spyOn(process, "emitWarning");
    onTestFinished(() => void vi.restoreAllMocks());
    const { model } = await scripted(id, [{}, { text: "a", fault: "error_event" }]);
    const unsigned = answered([
      { type: "reasoning", text: "Unsigned." },
      { type: "text", text: "Hi." },
    ]);
    await replyOf(model, [TASK, ...unsigned]);
    await model.reply(requestOf(), new AbortController().signal);
    expect([...spies, warning].flatMap((spy) => spy.mock.calls as unknown[])).toEqual([]);
  });

  test("rejects with the caller's reason when aborted", async () => {
    const controller = new AbortController();
    const reason = new Error("cancelled");
    const { model, server } = await scripted(id, [{ text: "a", fault: "silence" }]);
    const reply = model.reply(requestOf(), controller.signal);
    await expect.poll(() => server.requests.length, { timeout: 60_000 }).toBe(1);
    controller.abort(reason);
    await expect(reply).rejects.toBe(reason);
    await expect(model.reply(requestOf(), controller.signal)).rejects.toBe(reason);
    expect(server.requests).toHaveLength(1);
  });
});

describe("signed reasoning after a resume", () => {
  const reasoning = " Think \0 hard.\n";
  const signature = signatureOf(0);

  async function sentBack(id: string, turn: object = { calls: [read] }) {
    const { model, server } = await scripted(id, [{ reasoning, ...turn }, {}]);
    const { parts } = await replyOf(model);
    await replyOf(await open(id, server.env), [TASK, ...answered(parts)]);
    return server.requests[1]!.body;
  }

  test("goes back to Anthropic unchanged", async () => {
    const body = await sentBack("anthropic/claude-sonnet-4-5");
    expect(body.messages[1].content[0]).toEqual({ type: "thinking", thinking: reasoning, signature });
  });

  test("goes back to OpenAI encrypted, with nothing stored", async () => {
    const body = await sentBack("openai/gpt-5", { text: "Reading.", calls: [read] });
    expect(body).toMatchObject({ store: false, include: ["reasoning.encrypted_content"], tools: [{ strict: false }] });
    expect(body.input).toContainEqual(expect.objectContaining({ type: "reasoning", encrypted_content: signature }));
    expect(JSON.stringify(body)).not.toContain("item_reference");
  });

  test.each([{ calls: [read] }, { text: "Done." }])(
    "goes back to Gemini on the part it came with: %j",
    async (turn) => {
      const body = await sentBack("google/gemini-3-pro-preview", turn);
      expect(body.contents[1].parts.at(-1).thoughtSignature).toBe(signature);
    },
  );

  test("goes back to Gemini behind a compatible server", async () => {
    const extra_content = { google: { thought_signature: signature } };
    const call = { index: 0, id: "a", function: { name: "read_file", arguments: "{}" }, extra_content };
    const stream = eventStream({ choices: [{ delta: { tool_calls: [call] }, finish_reason: "tool_calls" }] });
    const body = await sentBack("compatible/gemini", stream);
    expect(body.messages[2].tool_calls[0].extra_content).toEqual(extra_content);
  });

  test("goes back to Anthropic when redacted", async () => {
    const block = { type: "redacted_thinking", data: signature };
    const stream = eventStream(
      { type: "message_start", message: { usage: { input_tokens: 1 } } },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_stop", index: 0 },
      { type: "content_block_start", index: 1, content_block: { type: "text", text: "" } },
      { type: "content_block_delta", index: 1, delta: { type: "text_delta", text: "Hi." } },
      { type: "content_block_stop", index: 1 },
      { type: "message_delta", delta: { stop_reason: "end_turn" }, usage: { output_tokens: 1 } },
      { type: "message_stop" },
    );
    expect((await sentBack("anthropic/claude-sonnet-4-5", stream)).messages[1].content[0]).toEqual(block);
  });
});

test("asks Anthropic to cache the system prompt and the conversation so far", async () => {
  const { model, server } = await scripted("anthropic/claude-sonnet-4-5", [{ calls: [read] }, {}]);
  await replyOf(model, [TASK, ...answered((await replyOf(model)).parts)]);
  const { body, text } = server.requests[1]!;
  expect(body.system[0].cache_control).toEqual({ type: "ephemeral" });
  expect(body.messages.at(-1).content.at(-1).cache_control).toEqual({ type: "ephemeral" });
  expect(text.match(/cache_control/g)).toHaveLength(2);
});

test.each([
  ["claude-sonnet-4-5", 64_000],
  ["claude-future-9", UNKNOWN_MODEL_OUTPUT_TOKENS],
  ["gateway-alias", UNKNOWN_MODEL_OUTPUT_TOKENS],
])("limits the output of anthropic/%s to %i tokens", async (name, limit) => {
  const { model, server } = await scripted(`anthropic/${name}`, [{}]);
  await replyOf(model);
  expect(server.requests[0]!.body.max_tokens).toBe(limit);
});

test.each([
  ["anthropic/m", "ANTHROPIC_BASE_URL", ["", "/", "/v1", "/v1/"]],
  ["google/m", "GEMINI_BASE_URL", ["", "/v1beta/"]],
])("reaches %s with or without the version in %s", async (id, variable, paths) => {
  const server = await serve(() => ({}));
  for (const path of paths) await replyOf(await open(id, { ...server.env, [variable]: server.url + path }));
  expect(server.requests).toHaveLength(paths.length);
});

test("takes no key or URL from the process's own environment", async () => {
  const other = await serve([]);
  for (const [name, value] of Object.entries(other.env)) vi.stubEnv(name, name.endsWith("KEY") ? "wrong" : value);
  onTestFinished(() => void vi.unstubAllEnvs());
  const server = await serve(() => ({}));
  for (const id of MODEL_IDS) await replyOf(await open(id, { ...server.env, BELAY_COMPATIBLE_API_KEY: undefined }));
  expect([server.requests.length, other.requests.length]).toEqual([4, 0]);
});

test("reads a compatible server that has its own finish reason and the wrong content type", async () => {
  const { body } = eventStream({ choices: [{ delta: { content: "Hi." }, finish_reason: "eos" }] });
  const { model } = await scripted("compatible/m", [{ status: 200, body }]);
  expect(await replyOf(model)).toMatchObject({ ending: "complete", parts: [{ text: "Hi." }] });
});

test.each(MODEL_IDS)("the wire server refuses %s a call with no result", async (id) => {
  const { model } = await scripted(id, [{}]);
  const call: Message = { role: "assistant", parts: [{ type: "call", id: "lost", name: "read_file", args: {} }] };
  await expect(replyOf(model, [TASK, call, TASK])).rejects.toThrow("without a matching result: lost");
});
