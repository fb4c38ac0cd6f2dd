import { messageOf } from "@/server/base/errors";
import { isOutage } from "@/server/base/outage";
import { dueRuns } from "@/server/journal/due";
import type { Journal } from "@/server/journal/journal";
import { log } from "@/server/machine/log";
import type { RunQueue } from "@/server/queue/run-queue";

const SWEEP_EVERY_MS = 1000;
const LOOK_AGAIN_MS = 50;

export interface Slots {
  concurrency: number;
  /** The runs that this worker has been woken for and is not done with. */
  inHand(): string[];
  queue: RunQueue;
}

/**
 * Chooses what goes on the queue. The queue is first in, first out, so it gets only as many runs as this worker has free
 * slots, and the order of the rest stays open.
 */
export class Dispatcher {
  readonly #journal: Journal;
  readonly #slots: Slots;
  readonly #unlisten: (() => void)[];
  #timer: NodeJS.Timeout | undefined;
  #looking: Promise<void> | undefined;
  #isBehind = false;
  #isStopped = false;

  constructor(journal: Journal, slots: Slots) {
    this.#journal = journal;
    this.#slots = slots;
    this.#unlisten = [journal.presence.on("due", this.look), journal.presence.on("limits", this.look)];
  }

  /** However many ask during a look, one more follows it. */
  readonly look = (): void => {
    if (this.#isStopped) return;
    this.#isBehind = this.#looking !== undefined;
    this.#looking ??= this.#lookOnce();
  };

  stop(): void {
    this.#isStopped = true;
    clearTimeout(this.#timer);
    for (const unlisten of this.#unlisten) unlisten();
  }

  async #lookOnce(): Promise<void> {
    clearTimeout(this.#timer);
    const mayBeMore = await this.#fillSlots().catch((error: unknown) => {
      if (!this.#isStopped && !isOutage(error)) log.warn(`Could not look for due runs: ${messageOf(error)}`);
      return false;
    });
    this.#looking = undefined;
    if (this.#isBehind) this.look();
    // The sweep finds what no notification announced: back-offs that ended, dead workers' runs and lost jobs.
    else if (!this.#isStopped) this.#timer = setTimeout(this.look, mayBeMore ? LOOK_AGAIN_MS : SWEEP_EVERY_MS);
  }

  /** True when more runs may be due, for slots that stay free because other workers take the queued jobs. */
  async #fillSlots(): Promise<boolean> {
    const { concurrency, inHand, queue } = this.#slots;
    if (inHand().length >= concurrency) return false;
    // More jobs would only stand in front of runs that come later and have the better claim.
    if (await queue.hasBacklog()) return true;
    // A run in hand may have no lease yet. It keeps its place in the order, and so counts against its project.
    const due = await dueRuns(this.#journal, undefined, concurrency);
    const taken = inHand();
    const free = concurrency - taken.length;
    const chosen = due.filter(({ id }) => !taken.includes(id)).slice(0, free);
    if (!this.#isStopped) await queue.wake(chosen);
    return free > 0 && chosen.length === free;
  }
}
