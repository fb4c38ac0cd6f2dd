import { messageOf } from "@/server/base/errors";
import type { Limits } from "@/server/contract/limits";
import type { Breach } from "@/server/run/values";
import { kill, killMarked } from "../inside/process-marks.mjs";
import { diskBreach, fullScratchNote, memoryBreach, processBreach } from "./breaches";
import { Cgroup } from "./cgroup";
import { DiskGauge } from "./disk-gauge";
import type { Storage } from "./disk-usage";
import { memoryOf, roughMemoryOf } from "./memory";
import { jobsOf, ProcessTree, sum, type Jobs, type Process } from "./processes";
import { Writers } from "./writers";

const LOOK_EVERY_MS = 100;
const LONGEST_REST_MS = 1000;
/** A look that took long is followed by a longer rest, so that watching takes a twentieth of a core at most. */
const REST_PER_LOOK = 20;
const MAX_UNTOLD = 5;

export interface Watched {
  /** The sandbox's first process, on the host. */
  root: number;
  /** Whether orphans stay under `root`. */
  keepsOrphans: boolean;
  storage: Storage;
}

export interface WatcherParts extends Watched {
  limits: Limits;
  cgroupParent: string | undefined;
  isOurMark(mark: number): boolean;
  /** From then on, the id of `root` may be another program's. */
  hasEnded(): boolean;
}

/** Holds one sandbox to its limits. It runs in Belay's own process, which no command can see or signal. */
export class Watcher {
  readonly #parts: WatcherParts;
  readonly #tree: ProcessTree;
  readonly #disk: DiskGauge;
  readonly #cgroup: Cgroup | undefined;
  readonly #writers = new Writers();
  readonly #stopped = new AbortController();
  /** The commands whose callers still wait, by mark. */
  readonly #awaited = new Map<number, Breach | undefined>();
  #untold: string[] = [];
  #looking: Promise<void> = Promise.resolve();
  #weighing: Promise<void> | undefined;
  #diskStrikes = 0;
  #isEmpty = true;
  #nextLook: NodeJS.Timeout | undefined;

  constructor(parts: WatcherParts) {
    this.#parts = parts;
    this.#tree = new ProcessTree(parts.root, parts.keepsOrphans ? undefined : parts.isOurMark);
    this.#disk = new DiskGauge(parts.storage, parts.limits.disk);
    this.#cgroup = parts.cgroupParent ? new Cgroup(parts.cgroupParent, parts.limits, this.#tree.own) : undefined;
    this.#lookIn(LONGEST_REST_MS);
  }

  get isDiskFull(): boolean {
    return this.#disk.excess !== undefined;
  }

  expect(mark: number): void {
    if (this.#isIdle) this.#lookIn(LOOK_EVERY_MS);
    this.#awaited.set(mark, undefined);
  }

  /** For a command that has ended: the limit that it broke. */
  async settle(mark: number): Promise<Breach | undefined> {
    const { limits } = this.#parts;
    // A burst that the kernel cut short would leave the next command unable to fork.
    await this.#look();
    await this.#weighing;
    if (this.#isWatching && (this.isDiskFull || this.#disk.isDue())) await this.#weigh(mark);
    const breach = this.#awaited.get(mark) ?? (this.#cgroup?.takeKill() ? memoryBreach(limits, undefined) : undefined);
    this.#awaited.delete(mark);
    return breach;
  }

  takeNotes(): string[] {
    if (!this.#isWatching) return this.#untold.splice(0);
    const { limits } = this.#parts;
    const notes = [
      ...this.#untold.splice(0),
      ...this.#disk.fullScratch.map((folder) => fullScratchNote(limits, folder)),
    ];
    const { excess } = this.#disk;
    if (excess && notes.length === 0) notes.push(diskBreach(limits, excess).detail);
    return notes;
  }

  /** Call it once the sandbox's processes have gone. */
  stop(): void {
    this.#stopped.abort();
    this.#cgroup?.remove();
  }

  get #isWatching(): boolean {
    return !this.#stopped.signal.aborted && !this.#parts.hasEnded();
  }

  /** A sandbox spends most of its life so, while the model thinks. */
  get #isIdle(): boolean {
    return this.#isEmpty && this.#awaited.size === 0;
  }

  #lookIn(ms: number): void {
    const look = async (): Promise<void> => {
      if (!this.#isWatching) return;
      const began = performance.now();
      await this.#look();
      const rest = Math.max(LOOK_EVERY_MS, REST_PER_LOOK * (performance.now() - began));
      this.#lookIn(this.#isIdle ? LONGEST_REST_MS : Math.min(LONGEST_REST_MS, rest));
    };
    clearTimeout(this.#nextLook);
    this.#nextLook = setTimeout(() => void look(), ms).unref();
  }

  /** One at a time, so that no breach is punished twice. */
  #look(): Promise<void> {
    this.#looking = this.#looking
      .then(() => this.#holdProcesses())
      .catch((error: unknown) => this.#giveUp("processes", error));
    return this.#looking;
  }

  async #holdProcesses(): Promise<void> {
    if (!this.#isWatching) return;
    const { limits } = this.#parts;
    const processes = this.#tree.list();
    this.#isEmpty = processes.length === 0;
    if (this.#isEmpty) return;
    // Not awaited: memory must be watched during a long walk too.
    if (!this.#weighing && this.#disk.isDue()) void this.#weigh(undefined);
    const threads = sum(processes, (each) => each.threads);
    if (threads > limits.processes) {
      return this.#endLargest(processes, (each) => each.threads, limits.processes, processBreach(limits, threads));
    }
    if (sum(processes, roughMemoryOf) <= limits.memory) return;
    const shares = new Map<Process, number>();
    for (const each of processes) shares.set(each, await memoryOf(each));
    const used = sum([...shares.values()], Number);
    await this.#endLargest(processes, (each) => shares.get(each) ?? 0, limits.memory, memoryBreach(limits, used));
  }

  /** Ends jobs, the largest first, until the rest fit. */
  async #endLargest(
    processes: Process[],
    sizeOf: (each: Process) => number,
    limit: number,
    breach: Breach,
  ): Promise<void> {
    const jobs = jobsOf(processes);
    const sizes = [...jobs].map(([mark, job]) => ({ mark, size: sum(job, sizeOf) })).sort((a, b) => a.size - b.size);
    let kept = 0;
    await this.#end(
      jobs,
      sizes.flatMap(({ mark, size }) => ((kept += size) > limit ? [mark] : [])),
      breach,
    );
  }

  /** One walk at a time. `ended` is a command that has just ended, and so shows in no list of processes. */
  #weigh(ended: number | undefined): Promise<void> {
    const weighing: Promise<void> = Promise.resolve(this.#weighing)
      .then(() => this.#holdDisk(ended))
      .catch((error: unknown) => this.#giveUp("disk", error))
      .finally(() => this.#weighing === weighing && (this.#weighing = undefined));
    return (this.#weighing = weighing);
  }

  async #holdDisk(ended: number | undefined): Promise<void> {
    const { signal } = this.#stopped;
    const reading = await this.#disk.read(this.#tree.list(), signal);
    const jobs = jobsOf(this.#tree.list());
    const { proven, active } = this.#writers.since(jobs, reading);
    if (!reading.isBreach) return void (this.#diskStrikes = 0);

    const breach = diskBreach(this.#parts.limits, reading);
    const gone = [...this.#awaited.keys()].filter((mark) => mark === ended || !jobs.has(mark));
    // A writer that finished during the walk before shows no activity now, which leaves the commands under way.
    const likely = [proven, gone, active].find((marks) => marks.length > 0) ?? [...this.#awaited.keys()];
    // When it has grown again, the last guess was wrong.
    await this.#end(jobs, ++this.#diskStrikes > 1 && gone.length === 0 ? [...jobs.keys()] : likely, breach);
    // What they wrote during the walk must not count against the next command.
    await this.#disk.read(this.#tree.list(), signal);
  }

  async #end(jobs: Jobs, marks: number[], breach: Breach): Promise<void> {
    if (!this.#isWatching) return;
    for (const mark of marks) {
      if (this.#awaited.has(mark)) this.#awaited.set(mark, this.#awaited.get(mark) ?? breach);
      else if (this.#untold.length < MAX_UNTOLD) this.#untold.push(`A background job was ended. ${breach.detail}`);
      for (const { pid } of jobs.get(mark) ?? []) kill(pid);
    }
    // They may have forked since the list was read.
    await Promise.all(marks.filter(this.#parts.isOurMark).map((mark) => killMarked(mark, mark)));
  }

  /** What cannot be measured does not go on running. */
  #giveUp(limit: Breach["limit"], error: unknown): void {
    if (!this.#isWatching) return;
    const detail = `Belay could not measure the sandbox (${messageOf(error)}), so it ended it. Run \`belay doctor\`.`;
    for (const mark of this.#awaited.keys()) this.#awaited.set(mark, { limit, detail });
    this.#stopped.abort();
    kill(this.#parts.root);
  }
}
