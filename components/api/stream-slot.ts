/** Over HTTP/1.1 a browser opens six connections to a server, for all its tabs together. The rest stay free for requests. */
export const STREAMS_PER_BROWSER = 3;

interface Claim {
  tab: string;
  /** When the tab asked for a slot. Absent when it gives its slot back. */
  at?: number;
}

/**
 * Shares the streams among a browser's tabs: those that asked last hold one. Web Locks would do this, but a server
 * on plain HTTP has none. A tab that crashes never gives its slot back, and the others get it by asking again.
 */
export class StreamSlot {
  readonly #tab = Math.random().toString(36).slice(2);
  readonly #channel = new BroadcastChannel("belay-streams");
  readonly #askedLater = new Set<string>();
  #askedAt: number | undefined;

  /** `onChange` is called when another tab's doing wins or loses this one its slot. */
  constructor(onChange: () => void) {
    this.#channel.addEventListener("message", ({ data }: MessageEvent<Claim>) => {
      const wasHeld = this.isHeld;
      if (this.#isLater(data)) this.#askedLater.add(data.tab);
      else this.#askedLater.delete(data.tab);
      if (this.isHeld !== wasHeld) onChange();
    });
  }

  get isHeld(): boolean {
    return this.#askedAt !== undefined && this.#askedLater.size < STREAMS_PER_BROWSER;
  }

  get isWanted(): boolean {
    return this.#askedAt !== undefined;
  }

  ask(): void {
    this.#askedAt = Date.now();
    this.#askedLater.clear();
    this.#channel.postMessage({ tab: this.#tab, at: this.#askedAt } satisfies Claim);
  }

  giveBack(): void {
    if (!this.isWanted) return;
    this.#askedAt = undefined;
    this.#channel.postMessage({ tab: this.#tab } satisfies Claim);
  }

  close(): void {
    this.giveBack();
    this.#channel.close();
  }

  #isLater({ tab, at }: Claim): boolean {
    if (at === undefined || this.#askedAt === undefined) return false;
    return at === this.#askedAt ? tab > this.#tab : at > this.#askedAt;
  }
}
