import type { TRPCClient } from "@trpc/client";
import { statusOf } from "@/components/api/failure";
import { StreamSlot } from "@/components/api/stream-slot";
import type { AppRouter } from "@/server/api/router";
import type { JournalEvent } from "@/server/run/events";
import type { RunState } from "@/server/run/state";
import { RunRecord } from "./run-record";

/** The first event after a quiet spell is drawn at once, and a stream of them this often. */
const LIVE_MS = 50;
const LOADING_MS = 100;
/** How often a tab with no stream asks, whether it has lost its stream or has no slot for one. */
const ASK_MS = 1000;
const PAGES_AT_ONCE = 3;
const FINAL_REFUSALS = [400, 401, 403, 404];

export interface FollowedJournal {
  record: RunRecord;
  /** Another object whenever the record has grown. */
  run?: RunState | undefined;
  /** While a long journal first loads: how many events it has. `run` is then a state of the past. */
  loadingUpTo?: number | undefined;
  /** Why Belay cannot be heard just now. */
  error?: unknown;
}

/** Reads a journal by pages until it has caught up, then by a stream, and by pages again after any break. */
export class JournalFollower {
  journal: FollowedJournal = { record: new RunRecord() };
  readonly #runs: TRPCClient<AppRouter>["runs"];
  readonly #runId: string;
  #slot: StreamSlot | undefined;
  #following = new AbortController();
  #onChange = (): void => {};
  /** The record grows only as the page is told, so that a render never sees a story ahead of its `run`. */
  #arrived: JournalEvent[] = [];
  #headSeq = 0;
  #hasLoaded = false;
  #error: unknown;
  #batch: ReturnType<typeof setTimeout> | undefined;
  #publishedAt = -Infinity;

  constructor(client: TRPCClient<AppRouter>, runId: string) {
    this.#runs = client.runs;
    this.#runId = runId;
  }

  /** Follows the run until the function that it returns is called. */
  readonly subscribe = (onChange: () => void): (() => void) => {
    const slot = new StreamSlot(this.follow);
    const onFocus = (): void => {
      if (slot.isHeld) return;
      if (slot.isWanted) slot.ask();
      this.follow();
    };
    this.#slot = slot;
    this.#onChange = onChange;
    const listening = new AbortController();
    document.addEventListener("visibilitychange", this.follow, listening);
    addEventListener("focus", onFocus, listening);
    addEventListener("pagehide", () => slot.giveBack(), listening);
    this.follow();
    return () => {
      listening.abort();
      this.#following.abort();
      this.#slot = undefined;
      slot.close();
    };
  };

  /** Goes on from the last event that came. Following ends with the run, so a run that is reopened needs this. */
  readonly follow = (): void => {
    this.#following.abort();
    this.#following = new AbortController();
    if (this.#slot) void this.#keepUp(this.#slot, this.#following.signal);
  };

  get #seq(): number {
    return this.journal.record.events.length + this.#arrived.length;
  }

  async #keepUp(slot: StreamSlot, signal: AbortSignal): Promise<void> {
    while (!signal.aborted && !(document.hidden && this.#hasLoaded)) {
      try {
        await this.#catchUp(signal);
        if (this.journal.run?.finished || document.hidden) break;
        if (!slot.isWanted) slot.ask();
        if (slot.isHeld && (await this.#stream(signal)) === "ended") continue;
      } catch (error) {
        if (signal.aborted) return;
        this.#error = error;
        this.#publish();
        if (FINAL_REFUSALS.includes(statusOf(error) ?? 0)) break;
      }
      await new Promise((resolve) => setTimeout(resolve, ASK_MS));
    }
    if (!signal.aborted) slot.giveBack();
  }

  /** Events are numbered with no gaps, so once the first page has shown the size of one, several can be on their way. */
  async #catchUp(signal: AbortSignal): Promise<void> {
    const read = (afterSeq: number): Promise<{ events: unknown[]; headSeq: number }> => {
      const page = this.#runs.journal.query({ runId: this.#runId, afterSeq }, { signal });
      // It is awaited in its turn, unless one before it fails.
      page.catch(() => {});
      return page;
    };
    const coming = [read(this.#seq)];
    let askedUpTo = 0;
    let pageSize = 0;
    for (let page = coming.shift(); page; page = coming.shift()) {
      const { events, headSeq } = await page;
      signal.throwIfAborted();
      for (const event of events) this.#take(event as JournalEvent);
      if (pageSize === 0) [pageSize, askedUpTo, this.#headSeq] = [events.length, this.#seq, headSeq];
      for (; pageSize > 0 && askedUpTo < this.#headSeq && coming.length < PAGES_AT_ONCE; askedUpTo += pageSize)
        coming.push(read(askedUpTo));
      if (coming.length > 0 && !this.#hasLoaded) this.#publishWithin(LOADING_MS);
    }
    this.#hasLoaded = true;
    this.#error = undefined;
    this.#publish();
  }

  /** EventSource hides why it was refused, so a break only ends the stream, and the next page tells the cause. */
  #stream(signal: AbortSignal): Promise<"ended" | "broken"> {
    return new Promise((resolve) => {
      const end = (how: "ended" | "broken"): void => {
        resolve(how);
        signal.removeEventListener("abort", broken);
        queueMicrotask(() => stream.unsubscribe());
      };
      const broken = (): void => end("broken");
      const stream = this.#runs.events.subscribe(
        { runId: this.#runId, lastEventId: this.#seq },
        {
          onData: ({ data }) => {
            if (this.#take(data as JournalEvent)) this.#publishWithin(LIVE_MS);
            else broken();
          },
          onConnectionStateChange: ({ error }) => error && broken(),
          onStopped: () => end("ended"),
          onError: broken,
        },
      );
      signal.addEventListener("abort", broken);
    });
  }

  /** Takes only the very next event. False when one before it is missing. */
  #take(event: JournalEvent): boolean {
    if (event.seq === this.#seq + 1) this.#arrived.push(event);
    return event.seq <= this.#seq;
  }

  #publishWithin(ms: number): void {
    this.#batch ??= setTimeout(() => this.#publish(), Math.max(0, this.#publishedAt + ms - performance.now()));
  }

  #publish(): void {
    clearTimeout(this.#batch);
    this.#batch = undefined;
    const { record, run, loadingUpTo, error } = this.journal;
    for (const event of this.#arrived.splice(0)) record.add(event);
    const upTo = this.#hasLoaded ? undefined : this.#headSeq;
    if (record.run === run && upTo === loadingUpTo && this.#error === error) return;
    this.journal = { record, run: record.run, loadingUpTo: upTo, error: this.#error };
    this.#publishedAt = performance.now();
    this.#onChange();
  }
}
