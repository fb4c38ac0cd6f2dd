import { setTimeout as sleep } from "node:timers/promises";
import type { ToolCallUpdate } from "@agentclientprotocol/sdk";
import { oneLine } from "@/server/base/visible";
import { wordsOf } from "@/server/context/turn";
import { noteUnasked, reportOwnCalls, type Report } from "@/server/gateway/own/report";
import { gistOf } from "@/server/run/calls";
import { untoldMessages } from "@/server/run/outside";
import type { Desk } from "../outside/desk";
import { isBelayTool, outputOf, printedIn, recordOf, translate, type Translated } from "./translate";

export const MAX_OPEN_CALLS = 1000;
const GIST_CHARACTERS = 200;
const PRINTED_CHARACTERS = 64_000;
/** How long a request waits for the arguments of a call that was announced without them. */
const ARGUMENTS_MS = 1000;
const LOOK_MS = 10;

const NOT_HEARD: Report = { status: "interrupted", output: "The agent did not say how this ended." };
const NOT_WHOLE: Report = { status: "error", output: "It did not run, because another part of the same call may not." };

interface Followed {
  /** All that its updates have said so far. */
  call: ToolCallUpdate;
  /** Belay's calls that it has leave for. Undefined until it asks. */
  granted?: string[];
  began: number;
  /** What a command has printed, where the agent streams that. */
  printed: string;
}

/** `interrupt`: no, and the agent's turn should end, so that it can be told why. */
export type Leave = "allow" | "reject" | "interrupt";

/** Follows the tool calls of one process, from their first mention to their result in the journal. */
export class ToolCalls {
  /** What the agent has yet to be told. The protocol carries words to it only in a prompt. */
  readonly news: string[] = [];
  /** How many it has mentioned. */
  seen = 0;
  readonly #desk: Desk;
  readonly #workspace: string;
  readonly #amend: (call: ToolCallUpdate) => ToolCallUpdate;
  readonly #open = new Map<string, Followed>();
  /** Rulings and results, one at a time and in the agent's order. */
  #queue: Promise<unknown> = Promise.resolve();
  #queued = 0;
  #isInterrupted = false;

  constructor(desk: Desk, workspace: string, amend = (call: ToolCallUpdate): ToolCallUpdate => call) {
    this.#desk = desk;
    this.#workspace = workspace;
    this.#amend = amend;
  }

  get openCount(): number {
    return this.#open.size + this.#queued;
  }

  update(update: ToolCallUpdate, isFirst: boolean): void {
    // Some agents go on describing a call after its end.
    if (!isFirst && !this.#open.has(update.toolCallId)) return;
    const followed = this.#follow(update);
    if (followed.printed.length < PRINTED_CHARACTERS) followed.printed += printedIn(update);
    if (update.status !== "completed" && update.status !== "failed") return;
    const status = update.status === "completed" ? "ok" : "error";
    this.#end(followed, {
      status,
      output: outputOf(followed.call) || followed.printed,
      durationMs: Date.now() - followed.began,
    });
  }

  /** Passes the call through the gateway, which may wait for a person. */
  async ask(update: ToolCallUpdate): Promise<Leave> {
    const announced = this.#open.get(update.toolCallId);
    // OpenCode's request can overtake the update with the arguments, and carries only some of them itself.
    for (const end = Date.now() + ARGUMENTS_MS; isEmpty(announced?.call.rawInput) && Date.now() < end;)
      await sleep(LOOK_MS);
    const known = announced?.call.rawInput;
    const followed = this.#follow(update);
    if (typeof update.rawInput === "object") followed.call.rawInput = { ...recordOf(known), ...update.rawInput };
    if (isBelayTool(followed.call)) return "allow";
    followed.granted ??= [];
    const parts = this.#translate(followed.call);
    const leave = await this.#inOrder(() => this.#rule(followed, parts)).catch((): Leave => "interrupt");
    this.#isInterrupted ||= leave === "interrupt";
    return leave;
  }

  /** At the end of a turn or of the process. Resolves when every call that began has a result in the journal. */
  async settle(): Promise<void> {
    for (const followed of this.#open.values()) {
      if (followed.granted || followed.call.status === "in_progress") this.#end(followed, NOT_HEARD);
    }
    this.#open.clear();
    this.#isInterrupted = false;
    await this.#queue;
    // Those of a process that died with its worker.
    const left = this.#desk.run.own.running.map(({ id }) => id);
    if (left.length > 0) await this.#report(() => left, NOT_HEARD);
  }

  #follow(update: ToolCallUpdate): Followed {
    const { toolCallId } = update;
    const followed = this.#open.get(toolCallId) ?? { call: { toolCallId }, began: Date.now(), printed: "" };
    if (!this.#open.has(toolCallId)) this.seen += 1;
    const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    followed.call = { ...followed.call, ...Object.fromEntries(given) };
    this.#open.set(toolCallId, followed);
    return followed;
  }

  #translate(call: ToolCallUpdate): Translated[] {
    return translate(this.#amend(call), this.#workspace);
  }

  async #rule(followed: Followed, parts: Translated[]): Promise<Leave> {
    const desk = this.#desk;
    if (this.#isInterrupted) return "interrupt";
    // Ending the turn would also end the calls that are running.
    const refusal = (): Leave => (desk.run.own.running.length === 0 ? "interrupt" : "reject");
    if ((this.news.length > 0 || untoldMessages(desk.run).length > 0) && refusal() === "interrupt") {
      this.news.push(`Your call ${parts.map(nameOf).join(", ")} has not run. Make it again if you still need it.`);
      return "interrupt";
    }
    const granted: string[] = [];
    for (const part of parts) {
      const result = await desk.call({ ...part, own: true });
      if (desk.run.own.running.some(({ id }) => id === result.callId)) {
        granted.push(result.callId);
        followed.granted?.push(result.callId);
        continue;
      }
      const isRun = result.status === "ok" || result.status === "error";
      const how = isRun ? "was made by Belay in your place, so do not repeat it" : "was not let through";
      const rest = parts.length > 1 ? " No other part of the same call took place." : "";
      this.news.push(`Your call ${nameOf(part)} ${how}.${rest}\n\n${wordsOf(result)}`);
      if (granted.length > 0) await this.#report(() => granted, NOT_WHOLE);
      return refusal();
    }
    followed.began = Date.now();
    return "allow";
  }

  #end(followed: Followed, report: Report): void {
    this.#open.delete(followed.call.toolCallId);
    if (isBelayTool(followed.call)) return;
    const { granted, call } = followed;
    // An agent whose turn Belay ends reports the calls that it had yet to ask about as failed.
    if (!granted && report.status !== "ok" && (this.#isInterrupted || this.#desk.dismissed.aborted)) return;
    const unasked = (): string[] =>
      this.#translate(call).map((part) => noteUnasked(this.#desk.supplies, { ...part, own: true }));
    void this.#inOrder(() => this.#report(granted ? () => granted : unasked, report));
  }

  #inOrder<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#queued += 1;
    const done = this.#queue.then(work).finally(() => (this.#queued -= 1));
    // The desk rejects only with a dismissal. Any other error is the engine's already.
    this.#queue = done.catch(() => {});
    return done;
  }

  async #report(callIds: () => string[], report: Report): Promise<void> {
    this.news.push(...(await this.#desk.inTurn(() => reportOwnCalls(this.#desk.supplies, callIds(), report))));
  }
}

function isEmpty(input: unknown): boolean {
  return JSON.stringify(input) === "{}";
}

function nameOf({ name, args }: Translated): string {
  return `${name} (${oneLine(gistOf(name, args), GIST_CHARACTERS)})`;
}
