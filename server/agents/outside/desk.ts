import { setTimeout as sleep } from "node:timers/promises";
import { newId } from "@/server/base/ids";
import type { Gateway } from "@/server/gateway/tool";
import type { RunEvent } from "@/server/run/events";
import type { CallResult } from "@/server/run/records";
import type { RunState } from "@/server/run/state";
import type { ToolCall } from "@/server/run/values";
import type { SandboxSession } from "@/server/sandbox/sandbox";
import { OutputTail } from "./fault";

/** How long a dismissed driver has to end its agent politely. */
const FAREWELL_MS = 2000;

/** Runs one process of an outside agent, and resolves with its summary when it is done. It throws an `AgentFault`. */
export type Driver = (desk: Desk) => Promise<string>;

export type Ending = { summary: string } | { error: unknown };

export class Dismissed extends Error {
  constructor() {
    super("Belay has ended this process of the agent.");
  }
}

/** Everything but the signal, which belongs to one step, while an agent outlives many. */
export type Supplies = Omit<Gateway, "signal" | "session">;

/**
 * Where an outside agent's driver meets the engine. The driver runs beside the engine's loop, and only a step may write
 * the journal, so the driver leaves tasks here and the step `attend_agent` does them, in order.
 */
export class Desk {
  readonly supplies: Supplies;
  readonly session: SandboxSession;
  /** For the stop, when the agent fails or falls silent. */
  readonly stderr: OutputTail = new OutputTail();
  /** With stdout, where some programs ask to log in. */
  readonly printed: OutputTail = new OutputTail();
  checkpointedAt: number = Date.now();
  readonly #dismissal = new AbortController();
  readonly #tasks: (() => Promise<void>)[] = [];
  #driving: Promise<void> = Promise.resolve();
  #ending: Ending | undefined;
  #asked: { id: string; answer(result: CallResult): void; fail(error: Error): void } | undefined;
  #wake: (() => void) | undefined;
  #isLeft = false;
  #heardAt = Date.now();
  #holds = 0;

  constructor(supplies: Supplies, session: SandboxSession) {
    this.supplies = supplies;
    this.session = session;
  }

  get run(): RunState {
    return this.supplies.recorder.run;
  }

  /** Aborts when the process must go: the run ends, is paused, or has waited too long for a person. */
  get dismissed(): AbortSignal {
    return this.#dismissal.signal;
  }

  /** Does `task` when the engine is between two calls. What it records is committed before this resolves. */
  inTurn<Result>(task: () => Result | Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.#isLeft) return reject(new Dismissed());
      this.#leave(async () => {
        try {
          const result = await task();
          await this.supplies.recorder.commit();
          resolve(result);
        } catch (error) {
          reject(new Dismissed());
          throw error;
        }
      });
    });
  }

  /** Records an event that nothing waits for. */
  note(event: RunEvent): void {
    if (!this.#isLeft) this.#leave(async () => this.supplies.recorder.record(event));
  }

  /** Passes a call through the gateway. It may wait for a person, and rejects with `Dismissed` if that takes too long. */
  call(asked: Omit<ToolCall, "id">): Promise<CallResult> {
    return new Promise((answer, fail) => {
      if (this.dismissed.aborted) return fail(new Dismissed());
      this.#leave(async () => {
        if (this.dismissed.aborted) return fail(new Dismissed());
        this.#asked = { id: newId("call"), answer, fail };
        this.supplies.recorder.record({ type: "agent.called", call: { ...asked, id: this.#asked.id } });
      });
    });
  }

  /** A sign of life. Every task is one too. */
  heard(): void {
    this.#heardAt = Date.now();
  }

  /** The agent is not silent while it waits for `work`, such as a model's reply. */
  async during<Result>(work: Promise<Result>): Promise<Result> {
    this.#holds += 1;
    try {
      return await work;
    } finally {
      this.#holds -= 1;
      this.heard();
    }
  }

  // The rest is the engine's side.

  start(driver: Driver): void {
    const end = (ending: Ending): void => {
      this.#ending = ending;
      this.#wake?.();
    };
    this.#driving = driver(this).then(
      (summary) => end({ summary }),
      (error: unknown) => end({ error }),
    );
  }

  /** How the driver ended, once all that it left has been done. */
  get ending(): Ending | undefined {
    return this.#tasks.length === 0 && !this.#asked ? this.#ending : undefined;
  }

  get silentMs(): number {
    return this.#holds > 0 || this.#asked ? 0 : Date.now() - this.#heardAt;
  }

  /** Hands over the result of the agent's call, and resolves when there is something to do. */
  async stirred(): Promise<void> {
    const { lastCall } = this.run.outside;
    if (this.#asked && lastCall?.call.id === this.#asked.id) {
      await this.supplies.recorder.commit();
      this.#asked?.answer(lastCall.result);
      this.#asked = undefined;
      this.heard();
    }
    if (this.#tasks.length === 0 && !this.#ending) await new Promise<void>((resolve) => (this.#wake = resolve));
  }

  /** Does the tasks that wait now, up to the first call, which is the gateway's to make. */
  async serve(): Promise<void> {
    for (let left = this.#tasks.length; left > 0 && !this.#asked; left--) await this.#tasks.shift()?.();
  }

  /** Tells the driver to stop, and gives it a moment. */
  async dismiss(): Promise<void> {
    this.#dismissal.abort(new Dismissed());
    this.#asked?.fail(new Dismissed());
    this.#asked = undefined;
    await this.#withinFarewell();
  }

  /** Once the sandbox has closed: does what the driver left, such as its last words and what its requests cost. */
  async clear(): Promise<void> {
    try {
      await this.#withinFarewell();
      while (this.#tasks.length > 0) await this.serve();
    } finally {
      this.#isLeft = true;
    }
  }

  async #withinFarewell(): Promise<void> {
    const timer = new AbortController();
    let isOver = false;
    const over = Promise.race([this.#driving, sleep(FAREWELL_MS, undefined, { signal: timer.signal })]).then(() => {
      isOver = true;
      timer.abort();
    });
    // The driver may itself wait for a task.
    for (let last = false; !last;) {
      if (this.#tasks.length === 0) await Promise.race([over, new Promise<void>((resolve) => (this.#wake = resolve))]);
      last = isOver;
      await this.serve();
    }
  }

  #leave(task: () => Promise<void>): void {
    this.#tasks.push(task);
    this.heard();
    this.#wake?.();
  }
}
