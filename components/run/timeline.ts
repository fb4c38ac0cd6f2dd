import type { Role } from "@/server/run/child-events";
import type { JournalEvent } from "@/server/run/events";
import type { Verdict } from "@/server/run/records";
import type { RunState } from "@/server/run/state";
import { verdictOf } from "@/server/run/verdict";
import { isProblem } from "./problems";

/** In milliseconds of work since the run began. */
export interface Span {
  from: number;
  to: number;
  verdict?: Verdict;
}

/** The start, an attempt or a child run. */
export interface Lane extends Span {
  /** Its first event. */
  seq: number;
  label: string;
  /** Only a child has one. */
  role?: Role;
  verifications: Span[];
  /** When something failed, and when the run began to wait for a person. */
  problems: number[];
  waits: number[];
}

/** Where a run's time went. Its clock stands still while nothing works, or a week's wait would dwarf all else. */
export class Timeline {
  readonly lanes: Lane[] = [];
  /** The clock at each event. */
  readonly #clock: number[] = [];
  readonly #childrenAtWork = new Map<string, Lane>();
  #own: Lane | undefined;
  #verifying: Span | undefined;
  #before: RunState | undefined;

  get length(): number {
    return this.#clock.at(-1) ?? 0;
  }

  /** `run` is the state after the event. */
  add(event: JournalEvent, run: RunState): void {
    const now = this.length + this.#workBefore(run);
    this.#clock.push(now);
    this.#before = run;
    for (const span of [this.#own, this.#verifying, ...this.#childrenAtWork.values()]) if (span) span.to = now;

    if (event.type === "attempt.started") this.#own = this.#open(event, `Attempt ${event.attempt}`);
    const own = (this.#own ??= this.#open(
      event,
      run.attested || run.rollback || run.contest || run.workflow ? "Run" : "Start",
    ));
    if (isProblem(event)) own.problems.push(now);
    switch (event.type) {
      case "approval.requested":
      case "run.paused":
        own.waits.push(now);
        break;
      case "verification.started":
        own.verifications.push((this.#verifying = { from: now, to: now }));
        break;
      case "verification.finished": {
        const verification = run.verifications.at(-1);
        if (verification && this.#verifying)
          own.verdict = this.#verifying.verdict = verdictOf(run.contract, verification);
        this.#verifying = undefined;
        break;
      }
      case "run.leased":
      case "run.finished":
        this.#verifying = undefined;
        break;
      case "child.planned": {
        const { runId, label, role } = event.child;
        this.#childrenAtWork.set(runId, Object.assign(this.#open(event, label), { role }));
        break;
      }
      case "child.reported": {
        const lane = this.#childrenAtWork.get(event.childId);
        if (lane) lane.verdict = event.report.verdict;
        this.#childrenAtWork.delete(event.childId);
        break;
      }
    }
  }

  isAtWork(lane: Lane): boolean {
    return !this.#before?.finished && (lane === this.#own || [...this.#childrenAtWork.values()].includes(lane));
  }

  /** The first event that came at or after this time. */
  seqAt(ms: number): number {
    return this.#clock.findIndex((at) => at >= ms) + 1 || this.#clock.length;
  }

  /** A parent holds no worker while its children work, so that time is taken from the wall clock. */
  #workBefore({ activeMs, head }: RunState): number {
    const before = this.#before;
    if (!before) return 0;
    if (this.#childrenAtWork.size === 0) return Math.max(0, activeMs - before.activeMs);
    return Math.max(0, Date.parse(head.at) - Date.parse(before.head.at));
  }

  #open({ seq }: JournalEvent, label: string): Lane {
    const lane = { seq, label, from: this.length, to: this.length, verifications: [], problems: [], waits: [] };
    this.lanes.push(lane);
    return lane;
  }
}
