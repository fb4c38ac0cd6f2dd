/** Someone who reads does not touch anything for a while. This long after their last touch still counts. */
export const IDLE_MS = 30_000;

/** Adds up the time in which a person was at the page. It is told the time, and has no timer. */
export class ActiveClock {
  #totalMs = 0;
  /** The stretch that is being counted. */
  #open: { from: number; until: number } | undefined;

  touch(now: number): void {
    this.leave(now);
    this.#open = { from: now, until: now + IDLE_MS };
  }

  /** Nothing counts from here to the next touch. */
  leave(now: number): void {
    this.#totalMs += this.#openMs(now);
    this.#open = undefined;
  }

  read(now: number): number {
    return Math.round(this.#totalMs + this.#openMs(now));
  }

  #openMs(now: number): number {
    return this.#open ? Math.min(now, this.#open.until) - this.#open.from : 0;
  }
}
