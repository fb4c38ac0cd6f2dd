import { statSync } from "node:fs";
import { MIB } from "@/server/contract/limits";
import { orNothing } from "../paths";
import { FILE_BYTES, fileSystemUsage, heldOpen, walk, type Storage, type Usage } from "./disk-usage";
import { sum, type Process } from "./processes";

/** What a sandbox that is over the limit may still add, so that the commands which clean up can run. */
const SLACK = MIB;
const FIRST_WALK_AFTER_BYTES = 64 * MIB;
/** Another program's deletions can hide growth from the file system's totals, so there is also a walk now and then. */
const WALK_EVERY_MS = 30_000;
/** About a hundred times a walk's cost. Going by the clock instead would let a busy machine stretch the wait. */
const REST_MS_PER_FILE = 1;

export interface Reading extends Usage {
  /** Since the reading before. */
  added: number;
  isBreach: boolean;
  held: Map<number, number>;
}

/** Knows when a walk is worth its cost: once the file system has grown by more than the sandbox had left. */
export class DiskGauge {
  readonly #storage: Storage;
  readonly #limit: number;
  readonly #fileSystems: Map<string, Usage>;
  #last: Usage | undefined;
  /** An upper bound, since other programs write to the same file system. */
  #grown = 0;
  #nextWalkAt = performance.now() + WALK_EVERY_MS;
  /** The least that it has held since it went over the limit. */
  #floor = 0;

  constructor(storage: Storage, limit: number) {
    this.#storage = storage;
    this.#limit = limit;
    const paths = [...storage.folders, ...Object.values(storage.scratch)];
    const byDevice = new Map(paths.map((path) => [orNothing(() => statSync(path).dev), path]));
    this.#fileSystems = new Map([...byDevice.values()].map((path) => [path, fileSystemUsage(path)]));
  }

  /** The last reading, if that was over the limit. */
  get excess(): Usage | undefined {
    return this.#last && this.#last.bytes > this.#limit ? this.#last : undefined;
  }

  get fullScratch(): string[] {
    return Object.entries(this.#storage.scratch).flatMap(([name, path]) =>
      fileSystemUsage(path).isFull ? [name] : [],
    );
  }

  isDue(): boolean {
    this.#sample();
    const room = this.#last ? this.#allowed() - this.#last.bytes : Math.min(this.#limit / 16, FIRST_WALK_AFTER_BYTES);
    return this.#grown > room || performance.now() > this.#nextWalkAt;
  }

  async read(processes: Process[], signal: AbortSignal): Promise<Reading> {
    this.#sample();
    const grown = this.#grown;
    this.#grown = 0;
    const stored = await walk(this.#storage, signal);
    const held = await heldOpen(processes, this.#storage);
    const scratch = Object.values(this.#storage.scratch).map(fileSystemUsage);
    const bytes =
      stored.bytes +
      sum([...held.values()], Number) +
      sum(scratch, ({ bytes: used, files }) => used + files * FILE_BYTES);
    const files = stored.files + sum(scratch, (each) => each.files);
    this.#nextWalkAt = performance.now() + Math.max(WALK_EVERY_MS, REST_MS_PER_FILE * files);

    const before = this.#last?.bytes ?? bytes - grown;
    if (!this.#last) this.#floor = before;
    const isBreach = bytes > this.#allowed();
    this.#floor = isBreach ? bytes : Math.min(this.#floor, bytes);
    this.#last = { bytes, files };
    return { bytes, files, added: bytes - before, isBreach, held };
  }

  #allowed(): number {
    return this.#floor > this.#limit ? this.#floor + SLACK : this.#limit;
  }

  #sample(): void {
    for (const [path, before] of this.#fileSystems) {
      const now = fileSystemUsage(path);
      this.#grown += Math.max(0, now.bytes - before.bytes) + Math.max(0, now.files - before.files) * FILE_BYTES;
      this.#fileSystems.set(path, now);
    }
  }
}
