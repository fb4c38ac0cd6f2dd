// An ACP agent for tests, on the official SDK. Its argument is a list of turns as JSON, each a list of steps.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { Readable, Writable } from "node:stream";
import { agent, ndJsonStream, PROTOCOL_VERSION, RequestError } from "@agentclientprotocol/sdk";

const { turns, resumes, login } = JSON.parse(process.argv[2] ?? "");
const memory = `${process.env.BELAY_AGENT_STATE}/turns-taken`;
const sessionId = "the-session";
const options = ["allow_always", "allow_once", "reject_once"].map((kind) => ({ optionId: kind, name: kind, kind }));
let calls = 0;
let cancel = () => {};

/** Each step resolves with a stop reason, or with nothing to go on. */
const STEPS = {
  say: (text, { update }) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } }),
  message: ([messageId, text], { update }) =>
    update({ sessionUpdate: "agent_message_chunk", messageId, content: { type: "text", text } }),
  think: (text, { update }) => update({ sessionUpdate: "agent_thought_chunk", content: { type: "text", text } }),
  plan: (steps, { update }) =>
    update({
      sessionUpdate: "plan",
      entries: Object.entries(steps).map(([content, status]) => ({ content, status, priority: "medium" })),
    }),
  echo: (_, turn) => STEPS.say(`Prompt: ${turn.prompt}\n`, turn),
  stop: (reason) => reason,
  quietly: (script) => void spawnSync("sh", ["-c", script], { stdio: ["ignore", "inherit", "inherit"] }),
  exit: (code) => process.exit(code),
  hang: (_, { cancelled }) => cancelled,
  async call({ script, unasked, offers, ...call }, { update, client, cancelled }) {
    const toolCall = { toolCallId: `call-${++calls}`, title: "A call", ...call };
    await update({ sessionUpdate: "tool_call", ...toolCall });
    const { toolCallId } = toolCall;
    if (!unasked) {
      const { outcome } = await client.request("session/request_permission", {
        sessionId,
        toolCall: { toolCallId },
        options: options.filter(({ kind }) => offers?.includes(kind) ?? true),
      });
      if (outcome.outcome === "cancelled") return cancelled;
      if (outcome.optionId !== "allow_once")
        return update({ sessionUpdate: "tool_call_update", toolCallId, status: "failed" });
    }
    const { status, stdout } = spawnSync("sh", ["-c", script], { encoding: "utf8" });
    const content = [{ type: "content", content: { type: "text", text: stdout } }];
    return update({
      sessionUpdate: "tool_call_update",
      toolCallId,
      status: status === 0 ? "completed" : "failed",
      content,
    });
  },
};

agent({ name: "scripted" })
  .onRequest("initialize", () => ({ protocolVersion: PROTOCOL_VERSION, agentCapabilities: { loadSession: resumes } }))
  .onRequest("session/new", () => {
    if (login) throw RequestError.authRequired();
    return { sessionId };
  })
  .onRequest("session/load", async ({ client }) => {
    if (!existsSync(memory)) throw RequestError.resourceNotFound();
    await STEPS.say("Replayed history.", {
      update: (update) => client.notify("session/update", { sessionId, update }),
    });
  })
  .onRequest("session/prompt", async ({ params, client }) => {
    const taken = existsSync(memory) ? Number(readFileSync(memory, "utf8")) : 0;
    writeFileSync(memory, String(taken + 1));
    const update = (update) => client.notify("session/update", { sessionId, update });
    const cancelled = new Promise((resolve) => (cancel = () => resolve("cancelled")));
    for (const step of turns[taken] ?? []) {
      const [[name, value]] = Object.entries(step);
      const stopReason = await STEPS[name](value, { client, update, cancelled, prompt: params.prompt[0].text });
      if (stopReason) return { stopReason };
    }
    return { stopReason: "end_turn" };
  })
  .onNotification("session/cancel", () => {
    console.error("Heard the cancel.");
    cancel();
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
