import type { EventOf } from "@/server/run/events";
import type { Desk } from "./desk";

const GATHER_MS = 300;
/** What one event holds, with no character cut in half. */
const ONE_EVENT = /.{1,16000}/gsu;
const MAX_SPEECH_CHARACTERS = 2_000_000;
/** How long half a line waits for its end. Cutting it could split a secret, which redaction would then miss. */
const HELD_BACK_MS = 2000;

type Channel = EventOf<"agent.said">["channel"];

/** Gathers what an agent streams into events of a readable size. */
export class Speech {
  readonly #desk: Desk;
  readonly #pending = new Map<Channel, { text: string; since: number }>();
  #timer: NodeJS.Timeout | undefined;
  #characters = 0;

  constructor(desk: Desk) {
    this.#desk = desk;
  }

  add(channel: Channel, text: string): void {
    this.#desk.heard();
    if (channel === "stderr") this.#desk.stderr.add(text);
    if (channel === "stderr" || channel === "stdout") this.#desk.printed.add(text);
    if (this.#characters > MAX_SPEECH_CHARACTERS) return;
    this.#characters += text.length;
    const pending = this.#pending.get(channel) ?? { text: "", since: Date.now() };
    pending.text += text;
    this.#pending.set(channel, pending);
    if (this.#characters > MAX_SPEECH_CHARACTERS) {
      pending.text += `\n[Belay keeps no more than ${MAX_SPEECH_CHARACTERS} characters of one process.]\n`;
    }
    this.#timer ??= setTimeout(() => this.#send(false), GATHER_MS);
  }

  /** Call it before recording anything that must stand after these words, and at the end. */
  flush(): void {
    this.#send(true);
  }

  /** Keeps nothing that comes later. */
  end(): void {
    this.flush();
    this.#characters = Infinity;
  }

  #send(isAll: boolean): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    for (const [channel, { text, since }] of this.#pending) {
      const end = isAll || Date.now() - since > HELD_BACK_MS ? text.length : text.lastIndexOf("\n") + 1;
      const whole = this.#desk.supplies.vault.redact(text.slice(0, end));
      for (const piece of whole.match(ONE_EVENT) ?? []) this.#desk.note({ type: "agent.said", channel, text: piece });
      if (end === text.length) this.#pending.delete(channel);
      else if (end > 0) this.#pending.set(channel, { text: text.slice(end), since: Date.now() });
    }
    if (this.#pending.size > 0) this.#timer = setTimeout(() => this.#send(false), GATHER_MS);
  }
}
