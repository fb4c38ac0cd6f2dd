import { messageOf } from "@/server/base/errors";
import { isOutage } from "@/server/base/outage";
import type { Journal } from "@/server/journal/journal";
import type { Channel } from "@/server/journal/presence";
import { log } from "@/server/machine/log";

/** How long a process that ends still works, before it hands the rest back. */
const LAST_ROUND_MS = 3000;

/** Background work that is rows in Postgres, each with the time at which it is due. */
export interface DueWork<Claim> {
  /** Ends "Could not …" in the log. */
  doing: string;
  /** Its notifications mean "look again". */
  channel?: Channel;
  /** The sweep finds what no notification announces: back-offs that ended, and dead workers' claims. */
  sweepMs: number;
  mostInHand: number;
  /** Takes up to `room` due rows, and moves them out of other workers' reach for as long as `work` may take. */
  claim(room: number, inHand: Claim[]): Promise<Claim[]>;
  /** `cutOff` fires when the process cannot wait any longer. A failure is logged, and the claim then runs out. */
  work(claim: Claim, cutOff: AbortSignal): Promise<void>;
}

/** Claims what is due and works on it side by side, until `stop`. */
export class DueLoop<Claim> {
  readonly #inHand = new Map<Promise<void>, Claim>();
  readonly #cutOff = new AbortController();
  readonly #unlisten: (() => void) | undefined;
  readonly #timer: NodeJS.Timeout;
  #looking: Promise<void> | undefined;
  #isBehind = false;

  constructor(
    private readonly journal: Journal,
    private readonly due: DueWork<Claim>,
  ) {
    this.#unlisten = due.channel && journal.presence.on(due.channel, this.look);
    this.#timer = setInterval(this.look, due.sweepMs);
  }

  /** Looks once more, and finishes what is due by then if that takes no more than a few seconds. */
  async stop(): Promise<void> {
    clearInterval(this.#timer);
    this.#unlisten?.();
    const deadline = setTimeout(() => this.#cutOff.abort(), LAST_ROUND_MS);
    if (this.journal.presence.isLocked) this.look();
    while (this.#looking || this.#inHand.size > 0) await Promise.all([this.#looking, ...this.#inHand.keys()]);
    clearTimeout(deadline);
  }

  /** However many ask during a look, one more follows it. */
  readonly look = (): void => {
    if (this.#cutOff.signal.aborted) return;
    this.#isBehind = this.#looking !== undefined;
    this.#looking ??= this.#takeDue()
      .catch(this.#warn)
      .finally(() => {
        this.#looking = undefined;
        if (this.#isBehind) this.look();
      });
  };

  async #takeDue(): Promise<void> {
    const room = this.due.mostInHand - this.#inHand.size;
    if (room <= 0) return;
    for (const claim of await this.due.claim(room, [...this.#inHand.values()])) {
      const working: Promise<void> = this.due
        .work(claim, this.#cutOff.signal)
        .catch(this.#warn)
        .finally(() => {
          this.#inHand.delete(working);
          this.look();
        });
      this.#inHand.set(working, claim);
      this.#isBehind = true;
    }
  }

  readonly #warn = (error: unknown): void => {
    if (!isOutage(error)) log.warn(`Could not ${this.due.doing}: ${messageOf(error)}`);
  };
}
