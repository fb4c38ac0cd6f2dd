import type { ReactNode } from "react";
import type { DiffLine, FileDiff } from "./file-diffs";

/** What a page adds to the diff of one file. */
export interface FileNotes {
  /** A file that has any starts open. */
  count: number;
  under(line: DiffLine): ReactNode;
  /** Makes each line's number a button. */
  onPick?: ((line: DiffLine) => void) | undefined;
}

export type NotesOf = (file: FileDiff) => FileNotes;
