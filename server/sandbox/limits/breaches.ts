import { describeBytes, type Limits } from "@/server/contract/limits";
import type { Breach, CommandOutcome } from "@/server/run/values";
import { FILE_BYTES_WHILE_FULL, scratchBytes } from "./backstops";
import { FILE_BYTES, type Usage } from "./disk-usage";

const HELD = "The sandbox held";

/** A command that broke a limit has failed, even if it ended by itself before the watcher could end it. */
export function withLimits(outcome: CommandOutcome, breach: Breach | undefined, notes: string[]): CommandOutcome {
  const told = [
    ...(breach ? [breach.detail] : []),
    ...notes.filter((note) => breach?.limit !== "disk" || !note.startsWith(HELD)),
  ];
  if (told.length === 0) return outcome;
  const output = [outcome.output.trimEnd(), ...told.map((line) => `[Belay] ${line}`)].filter(Boolean).join("\n");
  return { ...outcome, output, ...(breach && { breach, exitCode: null, signal: "SIGKILL" }) };
}

export function memoryBreach({ memory }: Limits, used: number | undefined): Breach {
  const amount = used === undefined ? "more than" : `${describeBytes(used)}, ${describeBytes(used - memory)} over`;
  return {
    limit: "memory",
    detail: `The sandbox used ${amount} its memory limit of ${describeBytes(memory)}. Run less at once, or work on smaller pieces.`,
  };
}

export function processBreach({ processes }: Limits, used: number): Breach {
  return {
    limit: "processes",
    detail: `The sandbox ran ${used} processes and threads, ${used - processes} over its limit of ${processes}. Use fewer workers, and end jobs that are no longer needed.`,
  };
}

export function diskBreach({ disk }: Limits, { bytes, files }: Usage): Breach {
  const held = `${describeBytes(bytes)} in ${files} files (each counts as at least ${describeBytes(FILE_BYTES)})`;
  return {
    limit: "disk",
    detail: `${HELD} ${held}, ${describeBytes(bytes - disk)} over its disk limit of ${describeBytes(disk)}. Delete files in the workspace, HOME or /tmp; while it is over, no command can write a file past ${describeBytes(FILE_BYTES_WHILE_FULL)}.`,
  };
}

export function fullScratchNote(limits: Limits, folder: string): string {
  return `${folder} is full: it is kept in memory, and limited to ${describeBytes(scratchBytes(limits))}. Delete files there.`;
}
