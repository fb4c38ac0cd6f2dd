import type { Contract } from "@/server/contract/contract";
import type { Change } from "@/server/run/values";
import { testRole } from "./test-names";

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

export interface Work {
  contract: Contract;
  changes: Change[];
  basePaths: string[];
  readBase(path: string): Promise<Uint8Array | undefined>;
  readResult(path: string): Promise<Uint8Array | undefined>;
}

export async function findJudges({ changes, basePaths }: Work): Promise<Judges> {
  const inBase = new Set(basePaths);
  const touched = changes.flatMap(({ path, from }) => (from === undefined ? [path] : [from, path]));
  const tests = touched.filter((path) => testRole(path));
  return {
    edits: tests
      .filter((path) => inBase.has(path))
      .map((path) => ({ path, what: "an existing test file", isTest: true, guarded: { kind: "base" } })),
    newTests: tests.filter((path) => !inBase.has(path)),
    testFiles: basePaths.filter((path) => testRole(path) === "test"),
    readOnly: basePaths.filter((path) => testRole(path) && testRole(path) !== "fixture"),
  };
}
