import type { Reading } from "./disk-gauge";
import { readProc, sum, sumOfFields, type Jobs, type Process } from "./processes";

/** A job that wrote this share of what was added is taken for the cause. */
const LARGE_SHARE = 0.25;

/** Works out which jobs filled the disk, so that a server which only stood by is spared. */
export class Writers {
  #before = new Map<number, { written: number; cpuTicks: number }>();

  /** Call it with every reading. The kernel does not count fallocate or a tmpfs as writing, hence `active`. */
  since(jobs: Jobs, { added, held }: Reading): { proven: number[]; active: number[] } {
    const before = this.#before;
    this.#before = new Map(
      [...jobs.values()].flat().map((each) => [each.pid, { written: writtenBy(each), cpuTicks: each.cpuTicks }]),
    );
    const wrote = ({ pid }: Process): number =>
      Math.max(held.get(pid) ?? 0, (this.#before.get(pid)?.written ?? 0) - (before.get(pid)?.written ?? 0));
    const marksOf = (test: (job: Process[]) => boolean): number[] =>
      [...jobs].flatMap(([mark, job]) => (test(job) ? [mark] : []));
    return {
      proven: marksOf((job) => sum(job, wrote) > added * LARGE_SHARE),
      active: marksOf((job) => job.some(({ pid, cpuTicks }) => before.get(pid)?.cpuTicks !== cpuTicks)),
    };
  }
}

function writtenBy({ folder }: Process): number {
  return sumOfFields(readProc(`${folder}/io`), ["write_bytes"]);
}
