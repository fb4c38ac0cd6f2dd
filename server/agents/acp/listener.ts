import type {
  AnyMessage,
  PermissionOption,
  RequestPermissionRequest,
  RequestPermissionResponse,
  SessionUpdate,
} from "@agentclientprotocol/sdk";
import { z } from "zod";
import { tailOf } from "@/server/base/bounded-text";
import { listedSteps } from "@/server/run/plan";
import type { Desk } from "../outside/desk";
import type { Speech } from "../outside/speech";
import type { ToolCalls } from "./tool-calls";

const SUMMARY_CHARACTERS = 2000;
const JOURNALLED = new Set(["agent_message_chunk", "agent_thought_chunk", "tool_call", "tool_call_update", "plan"]);
const STEP_STATUS = { pending: "pending", in_progress: "in_progress", completed: "done" } as const;
/** OpenCode keeps its plan with a tool, and sends no other word of it. */
const TODOS = z.object({
  todos: z.array(
    z.object({ content: z.string(), status: z.enum(["pending", "in_progress", "completed", "cancelled"]) }),
  ),
});
const CANCELLED: RequestPermissionResponse = { outcome: { outcome: "cancelled" } };

/** Turns what an agent sends during a turn into the run's events. */
export class Listener {
  /** Its last words, since its last tool call. */
  summary = "";
  /** Until its first prompt, an agent sends only what a session that it loads has said before. */
  isPrompted = false;
  lastReplayAt = 0;
  readonly #desk: Desk;
  readonly #speech: Speech;
  readonly #calls: ToolCalls;
  #channel: "message" | "thought" | undefined;
  #messageId: string | null | undefined;
  #plan = "";

  constructor(desk: Desk, speech: Speech, calls: ToolCalls) {
    this.#desk = desk;
    this.#speech = speech;
    this.#calls = calls;
  }

  /** The SDK would print a complaint for each kind of update that is newer than it is. */
  wants(message: AnyMessage): boolean {
    if (!("method" in message) || message.method !== "session/update") return true;
    const { update } = (message.params ?? {}) as { update?: { sessionUpdate?: string } };
    if (!this.isPrompted) this.lastReplayAt = Date.now();
    return this.isPrompted && JOURNALLED.has(update?.sessionUpdate ?? "");
  }

  update(update: SessionUpdate): void {
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
      case "agent_thought_chunk": {
        if (update.content.type !== "text") return;
        const channel = update.sessionUpdate === "agent_message_chunk" ? "message" : "thought";
        if (channel !== this.#channel) this.#speech.flush();
        this.#channel = channel;
        if (channel === "thought") return this.#speech.add(channel, update.content.text);
        const { messageId = this.#messageId } = update;
        const isNext = messageId !== this.#messageId && /\S$/.test(this.summary);
        const text = (isNext ? "\n\n" : "") + update.content.text;
        this.#messageId = messageId;
        this.summary = tailOf(this.summary + text, SUMMARY_CHARACTERS);
        return this.#speech.add(channel, text);
      }
      case "tool_call":
      case "tool_call_update": {
        this.#speech.flush();
        const todos = TODOS.safeParse(update.rawInput).data?.todos;
        if (todos) this.#notePlan(todos);
        if (update.sessionUpdate === "tool_call") this.summary = "";
        return this.#calls.update(update, update.sessionUpdate === "tool_call");
      }
      case "plan":
        return this.#notePlan(update.entries);
    }
  }

  #notePlan(entries: z.infer<typeof TODOS>["todos"]): void {
    const steps = listedSteps(
      entries.flatMap(({ content, status }) =>
        status === "cancelled" ? [] : { text: content, status: STEP_STATUS[status] },
      ),
    );
    if (JSON.stringify(steps) === this.#plan) return;
    this.#plan = JSON.stringify(steps);
    this.#speech.flush();
    this.#desk.note({ type: "plan.updated", steps });
  }

  /** Never picks "always", which would let later calls past the gateway. */
  async permit(
    { toolCall, options }: RequestPermissionRequest,
    endTurn: () => Promise<void>,
  ): Promise<RequestPermissionResponse> {
    this.#speech.flush();
    const once = optionOf(options, "allow_once");
    const leave = once ? await this.#calls.ask(toolCall) : "reject";
    const chosen = { allow: once, reject: optionOf(options, "reject_once"), interrupt: undefined }[leave];
    if (chosen) return chosen;
    // This answer is only for a turn that has been cancelled.
    await endTurn();
    return CANCELLED;
  }
}

function optionOf(options: PermissionOption[], kind: PermissionOption["kind"]): RequestPermissionResponse | undefined {
  const option = options.find((each) => each.kind === kind);
  return option && { outcome: { outcome: "selected", optionId: option.optionId } };
}
