/** What stands in a file's place in the guarded copy. `base` is no file at all where the base has none. */
export type Guarded = { kind: "base" } | { kind: "merged"; bytes: Uint8Array } | { kind: "kept" };

export interface JudgeEdit {
  path: string;
  /** Completes "PATH was changed, and is …". */
  what: string;
  /** Test code, a fixture or a snapshot, as opposed to settings. */
  isTest: boolean;
  guarded: Guarded;
}

export interface Judges {
  /** Changed, deleted or added files that define a check, with both sides of a rename. */
  edits: JudgeEdit[];
  /** Test files, with their fixtures and snapshots, that the work added. */
  newTests: string[];
  /** The base's files that hold tests. */
  testFiles: string[];
  /** The base's files that nothing may write while a check runs. */
  readOnly: string[];
}

export const BASE: Guarded = { kind: "base" };
export const KEPT: Guarded = { kind: "kept" };

export function merged(text: string): Guarded {
  return { kind: "merged", bytes: new TextEncoder().encode(text) };
}

export function settingsEdit(path: string, what: string, guarded: Guarded = BASE): JudgeEdit {
  return { path, what, isTest: false, guarded };
}
