import { messageOf } from "@/server/base/errors";
import { isOutage } from "@/server/base/outage";
import type { Journal } from "@/server/journal/journal";
import { log } from "@/server/machine/log";
import type { Settings } from "@/server/machine/settings";
import { claimDue, type Claim } from "@/server/webhooks/claims";

const SWEEP_EVERY_MS = 1000;
const MAX_IN_HAND = 64;
const MAX_IN_HAND_PER_ENDPOINT = 4;
/** How long a process that ends still sends, before it hands the rest back. */
const LAST_ROUND_MS = 3000;

/** Sends what is due in the outbox. With `runId`, only what that run and its descendants put there. */
export class Courier {
  readonly #inHand = new Map<Promise<void>, Claim>();
  readonly #cutOff = new AbortController();
  readonly #unlisten: () => void;
  readonly #timer: NodeJS.Timeout;
  #looking: Promise<void> | undefined;
  #isBehind = false;

  constructor(
    private readonly settings: Settings,
    private readonly journal: Journal,
    private readonly runId?: string,
  ) {
    this.#unlisten = journal.presence.on("outbox", this.#look);
    // The sweep finds what no notification announces: back-offs that ended, and dead workers' claims.
    this.#timer = setInterval(this.#look, SWEEP_EVERY_MS);
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    this.#unlisten();
    const deadline = setTimeout(() => this.#cutOff.abort(), LAST_ROUND_MS);
    if (this.journal.presence.isLocked) this.#look();
    while (this.#looking || this.#inHand.size > 0) await Promise.all([this.#looking, ...this.#inHand.keys()]);
    clearTimeout(deadline);
  }

  /** However many ask during a look, one more follows it. */
  readonly #look = (): void => {
    if (this.#cutOff.signal.aborted) return;
    this.#isBehind = this.#looking !== undefined;
    this.#looking ??= this.#takeDue()
      .catch(warn)
      .finally(() => {
        this.#looking = undefined;
        if (this.#isBehind) this.#look();
      });
  };

  async #takeDue(): Promise<void> {
    const endpoints = [...this.#inHand.values()].map(({ endpoint }) => endpoint.id);
    if (endpoints.length >= MAX_IN_HAND) return;
    const busy = endpoints.filter((id) => endpoints.filter((each) => each === id).length >= MAX_IN_HAND_PER_ENDPOINT);
    const wanted = { most: MAX_IN_HAND - endpoints.length, busy, runId: this.runId };
    for (const claim of await claimDue(this.journal.database.pool, wanted)) {
      const sending: Promise<void> = this.#send(claim)
        .catch(warn)
        .finally(() => {
          this.#inHand.delete(sending);
          this.#look();
        });
      this.#inHand.set(sending, claim);
      this.#isBehind = true;
    }
  }

  async #send(claim: Claim): Promise<void> {
    // Most installations never send one, and a command should start fast.
    const { attempt } = await import("@/server/webhooks/attempt");
    await attempt(this.settings, this.journal.database, claim, this.#cutOff.signal);
  }
}

function warn(error: unknown): void {
  if (!isOutage(error)) log.warn(`Could not work through the outbox: ${messageOf(error)}`);
}
