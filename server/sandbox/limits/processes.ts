import { readdirSync, readFileSync } from "node:fs";
import { orNothing } from "../paths";

export interface Process {
  pid: number;
  parent: number;
  /** Its folder in /proc. */
  folder: string;
  threads: number;
  /** With those of the children that it has waited for. */
  cpuTicks: number;
}

/** The processes that one command started, by that command's mark. */
export type Jobs = Map<number, Process[]>;

export function readProc(path: string): string {
  return orNothing(() => readFileSync(path, "latin1")) ?? "";
}

/** Adds up the named fields of a file like /proc/PID/status. */
export function sumOfFields(text: string, names: string[]): number {
  return sum(names, (name) => Number(new RegExp(`^${name}:\\s*(\\d+)`, "m").exec(text)?.[1] ?? 0));
}

export function sum<Item>(items: Item[], amountOf: (item: Item) => number): number {
  return items.reduce((total, item) => total + amountOf(item), 0);
}

export function jobsOf(processes: Process[]): Jobs {
  const jobs: Jobs = new Map();
  for (const each of processes) {
    const mark = markOf(each.pid);
    if (!jobs.get(mark)?.push(each)) jobs.set(mark, [each]);
  }
  return jobs;
}

/** See inside/process-marks.mjs. Zero for a process that has none. */
function markOf(pid: number): number {
  return Number(/^Max file locks +(\d+)/m.exec(readProc(`/proc/${pid}/limits`))?.[1] ?? 0);
}

/** The processes under a sandbox's first one, as the host sees them. A stranger is read once at most. */
export class ProcessTree {
  /** Those that were there before any command. */
  readonly own: number[];
  readonly #isMember = new Map<number, boolean>();
  readonly #isOurMark: ((mark: number) => boolean) | undefined;

  /**
   * Make it before the first command, when all but the supervisor are strangers and need not be read. With no process
   * namespace `root` is the supervisor, an orphan leaves the tree, and only `isOurMark` finds it.
   */
  constructor(root: number, isOurMark?: (mark: number) => boolean) {
    const pids = processIds();
    this.#isOurMark = isOurMark;
    this.own = isOurMark ? [root] : [root, ...onlyChildOf(root, pids)];
    for (const pid of [0, ...pids]) this.#isMember.set(pid, this.own.includes(pid));
  }

  list(): Process[] {
    const pids = new Set(processIds());
    for (const pid of this.#isMember.keys()) if (pid !== 0 && !pids.has(pid)) this.#isMember.delete(pid);
    return [...pids].flatMap((pid) => (this.#belongs(pid) && !this.own.includes(pid) && readProcess(pid)) || []);
  }

  /** Undefined when an ancestor has just gone or is hidden, which the next look may settle. */
  #belongs(pid: number): boolean | undefined {
    const known = this.#isMember.get(pid);
    if (known !== undefined) return known;
    const parent = readProcess(pid)?.parent;
    if (parent === undefined) return undefined;
    const belongs = this.#isOurMark?.(markOf(pid)) || this.#belongs(parent);
    if (belongs !== undefined) this.#isMember.set(pid, belongs);
    return belongs;
  }
}

function processIds(): number[] {
  return readdirSync("/proc").map(Number).filter(Number.isInteger);
}

/** Ids are given in rising order until they wrap, so it is nearly always the first that is read. */
function onlyChildOf(parent: number, pids: number[]): number[] {
  const likeliestFirst = [...pids.filter((pid) => pid > parent), ...pids.filter((pid) => pid < parent)];
  const child = likeliestFirst.find((pid) => readProcess(pid)?.parent === parent);
  return child === undefined ? [] : [child];
}

function readProcess(pid: number): Process | undefined {
  const stat = readProc(`/proc/${pid}/stat`);
  if (!stat) return undefined;
  // The name, in brackets, may hold anything. The fields after it are numbered from 3 in proc(5).
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const field = (number: number): number => Number(fields[number - 3]);
  const threads = Math.max(1, field(20));
  // When the first thread has ended, only the others show the memory and the files.
  const living = fields[0] === "Z" && threads > 1 && orNothing(() => readdirSync(`/proc/${pid}/task`).at(-1));
  const folder = living ? `/proc/${pid}/task/${living}` : `/proc/${pid}`;
  return { pid, parent: field(4), folder, threads, cpuTicks: sum([14, 15, 16, 17], field) };
}
