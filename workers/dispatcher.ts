import { messageOf } from "@/server/base/errors";
import { isOutage } from "@/server/base/outage";
import { dueRuns, type DueRun } from "@/server/journal/due";
import type { Journal } from "@/server/journal/journal";
import { log } from "@/server/machine/log";

const SWEEP_EVERY_MS = 1000;
const LOOK_AGAIN_MS = 100;

export interface Slots {
  concurrency: number;
  /** The runs that this worker has been woken for and is not done with. */
  inHand(): string[];
  wake(runs: DueRun[]): Promise<void>;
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

  /** True when it found a run for every slot. Other workers may take those, and leave the slots free for the next ones. */
  async #fillSlots(): Promise<boolean> {
    const { concurrency, inHand, wake } = this.#slots;
    if (inHand().length >= concurrency) return false;
    // A run in hand may have no lease yet. It keeps its place in the order, and so counts against its project.
    const due = await dueRuns(this.#journal, undefined, concurrency);
    const taken = inHand();
    const free = concurrency - taken.length;
    const chosen = due.filter(({ id }) => !taken.includes(id)).slice(0, free);
    if (!this.#isStopped) await wake(chosen);
    return free > 0 && chosen.length === free;
  }
}
