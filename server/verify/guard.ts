import { posix } from "node:path";
import { pathMatcher } from "@/server/policy/paths";
import { listed } from "@/server/receipt/not-verified";
import type { JudgeEdit } from "@/server/run/evidence";
import type { RunState } from "@/server/run/state";
import type { Change } from "@/server/run/values";
import type { LooseFile } from "@/server/workspace/loose-files";
import { findJudges } from "./judges/find";
import type { Lab } from "./lab";

/** Leaves room under the sandbox's limit on mounts. */
const MAX_READ_ONLY_MOUNTS = 2400;

/** How the files that define the checks are held against the work. */
export interface Guard {
  /** For the receipt. */
  edits: JudgeEdit[];
  /** The guarded copy has the base's version of `reverted`, and `merged` in place of the work's. */
  reverted: string[];
  merged: LooseFile[];
  /** Added tests. They run with the rest, but the base's tests must also pass without them. */
  newTests: string[];
  /** Every test file that the work added, changed or removed. */
  touchedTests: string[];
  /** Test files whose change the scope or a person allowed. */
  liftedTests: string[];
  testFiles: string[];
  protectedPaths: string[];
  readOnly: string[];
  /** There were too many files to make them all read-only. */
  partlyWritable: boolean;
}

export async function guardOf({ recorder: { run }, store }: Lab, changes: Change[]): Promise<Guard> {
  const basePaths = await store.listPaths(run.base.tree);
  const judges = await findJudges({
    contract: run.contract,
    changes,
    basePaths,
    readBase: (path) => store.readFile(run.base.tree, path),
    readResult: (path) => store.readFile(run.tree, path),
  });
  const liftOf = lifter(run);
  const held = judges.edits.filter(({ path }) => !liftOf(path));
  const testEdits = judges.edits.filter(({ isTest }) => isTest).map(({ path }) => path);
  const protectedPaths = basePaths.filter(pathMatcher(run.contract.constraints.protect));
  const wanted = [...new Set([...protectedPaths, ...judges.readOnly])];
  const readOnly = [wanted, protectedPaths].find(fitsInSandbox) ?? [];
  return {
    edits: judges.edits.map(({ path, what, guarded }) => ({
      path,
      what,
      held: liftOf(path) ?? (guarded.kind === "kept" ? "only_added_to" : "both"),
    })),
    reverted: held.filter(({ guarded }) => guarded.kind === "base").map(({ path }) => path),
    merged: held.flatMap(({ path, guarded }) => (guarded.kind === "merged" ? [{ path, bytes: guarded.bytes }] : [])),
    newTests: judges.newTests.filter((path) => !liftOf(path)),
    touchedTests: [...judges.newTests, ...testEdits],
    liftedTests: testEdits.filter(liftOf),
    testFiles: judges.testFiles,
    protectedPaths,
    readOnly,
    partlyWritable: readOnly !== wanted,
  };
}

/** The files in which the guarded copy differs from the result. */
export function guardedPaths({ reverted, merged }: Guard): string[] {
  return [...reverted, ...merged.map(({ path }) => path)];
}

/** Why a check that passes on the result fails all the same. */
export function thanksTo(paths: string[], reason: string | undefined): string {
  return `It passes only thanks to changes to ${listed(paths)}. With those as on the base: ${reason} To allow such a change, put the file's exact path in the scope.`;
}

/** A glob is not enough: `test/**` in the scope invites new tests, not weaker ones. */
function lifter({ contract, unapprovedPaths }: RunState): (path: string) => "in_scope" | "approved" | undefined {
  const named = new Set(contract.scope.paths.map((path) => posix.normalize(path)));
  const gated = pathMatcher(contract.approvalRequired.paths);
  return (path) => {
    if (named.has(path)) return "in_scope";
    return gated(path) && !unapprovedPaths.includes(path) ? "approved" : undefined;
  };
}

function fitsInSandbox(paths: string[]): boolean {
  const mounts = new Set<string>();
  for (const path of paths) for (let each = path; each !== "."; each = posix.dirname(each)) mounts.add(each);
  return mounts.size <= MAX_READ_ONLY_MOUNTS;
}
