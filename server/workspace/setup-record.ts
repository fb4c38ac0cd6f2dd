import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { OpenFolder } from "./disk/open-folder";
import { scanFolder, type Scan, type Scanned } from "./disk/scan";
import { replaceFile, type Objects } from "./git/objects";
import { entryAt, isTree, leavesOf, MODE, sameLeaf, type Leaf, type Tree } from "./git/tree";
import { ancestorsOf, isWithin, type RawPath } from "./paths";

const RECORD_FILE = "belay-setup.json";

/** What set-up did to a workspace, which is not the agent's change. */
export interface SetupRecord {
  /** The folders that it created. */
  folders: Set<RawPath>;
  /** The files that it created, changed or deleted (null), as it left them. */
  files: Map<RawPath, Leaf | null>;
  /** Every file at that time, so that a reopened workspace need not read them all again. */
  scan: Scan;
}

export function noSetup(): SetupRecord {
  return { folders: new Set(), files: new Map(), scan: new Map() };
}

/** Compares a folder in which only set-up has run with its base. A folder that `needed` has is recorded file by file. */
export async function recordSetup(root: OpenFolder, objects: Objects, base: Tree, needed: Tree): Promise<SetupRecord> {
  const folders = new Set<RawPath>();
  const skipsFolder = (path: RawPath): boolean => {
    if (!isTree(entryAt(needed, path))) folders.add(path);
    return folders.has(path);
  };
  const scan = await scanFolder(root, objects.hash, { tracked: base, skipsFolder });
  const before = leavesOf(base);
  const files: SetupRecord["files"] = new Map();
  for (const [path, { mode, id }] of scan) if (!sameLeaf(before.get(path), { mode, id })) files.set(path, { mode, id });
  for (const [path, { mode }] of before) if (mode !== MODE.submodule && !scan.has(path)) files.set(path, null);
  return { folders, files, scan };
}

/**
 * What the scanned paths count as: a file that is still as set-up left it counts as the base's, and the base's
 * submodules stay. `own` holds the files that count as themselves.
 */
export function withoutSetup(
  scan: Scan,
  scope: RawPath[],
  setup: SetupRecord,
  base: Tree,
): { own: Scan; fromBase: Map<RawPath, Leaf> } {
  const own = new Map(scan);
  const untouched = new Set<RawPath>();
  for (const [path, left] of setup.files) {
    if (!scope.some((folder) => isWithin(path, folder)) || !sameLeaf(scan.get(path), left ?? undefined)) continue;
    own.delete(path);
    untouched.add(path);
  }
  const fromBase = new Map<RawPath, Leaf>();
  let ownFolders: Set<RawPath> | undefined;
  for (const [path, leaf] of leavesOf(base, scope)) {
    if (leaf.mode !== MODE.submodule && !untouched.has(path)) continue;
    ownFolders ??= new Set([...own.keys()].flatMap(ancestorsOf));
    const displaced = ownFolders.has(path) || ancestorsOf(path).some((folder) => own.has(folder));
    if (!displaced) fromBase.set(path, leaf);
  }
  return { own, fromBase };
}

interface StoredRecord {
  folders: RawPath[];
  files: [RawPath, Leaf | null][];
  scan: [RawPath, Scanned][];
}

export function saveSetupRecord(objects: Objects, { folders, files, scan }: SetupRecord): void {
  const stored: StoredRecord = { folders: [...folders], files: [...files], scan: [...scan] };
  replaceFile(join(objects.gitDir, RECORD_FILE), JSON.stringify(stored));
}

export async function loadSetupRecord(objects: Objects): Promise<SetupRecord> {
  const stored = JSON.parse(await readFile(join(objects.gitDir, RECORD_FILE), "utf8")) as StoredRecord;
  return { folders: new Set(stored.folders), files: new Map(stored.files), scan: new Map(stored.scan) };
}
