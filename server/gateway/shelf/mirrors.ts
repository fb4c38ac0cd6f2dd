import { progressFile } from "@/server/context/progress-file";
import type { RunState } from "@/server/run/state";

export interface Mirror {
  /** Its path on the shelf, such as `progress.md`. */
  file: string;
  /** Pure and cheap: it is asked before each command and each read of the shelf. */
  text: (run: RunState) => string;
}

/** The files of the shelf that follow the run's state. */
export const MIRRORS: Mirror[] = [{ file: "progress.md", text: progressFile }];
