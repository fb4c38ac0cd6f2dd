import { writeBlob, type Objects } from "../git/objects";
import { MODE, type Leaf } from "../git/tree";
import { describeSize, MAX_FILE_BYTES } from "../limits";
import { pace } from "../pace";
import { ancestorsOf, type RawPath } from "../paths";
import type { OpenFolder } from "./open-folder";
import { contentOf, withFile, withParent } from "./reach";
import { modeOf, type Scan } from "./scan";
import { tooMuch } from "./walk";

export interface Allowance {
  /** What the limits are for, such as "one checkpoint". */
  of: string;
  bytes: number;
  files: number;
}

/** Stores the blobs of scanned files, as they are by now. A file that has gone since the scan is not in the result. */
export async function saveFiles(
  root: OpenFolder,
  objects: Objects,
  files: Scan,
  allowance: Allowance,
): Promise<Map<RawPath, Leaf>> {
  checkAllowance(new Map([...files].map(([path, { size }]) => [path, size])), allowance);
  const saved = new Map<RawPath, Leaf>();
  let bytes = 0;
  for (const path of files.keys()) {
    await pace();
    const leaf = await withParent(root, path, async (parent, name): Promise<Leaf | undefined> => {
      const target = parent.stat(name)?.isSymbolicLink() ? parent.readLink(name) : undefined;
      if (target) return { mode: MODE.symlink, id: await writeBlob(objects, target) };
      return withFile(parent, name, async (file) => {
        // A background process may have grown the file since the scan.
        checkFileSize(path, file.stats.size);
        bytes += file.stats.size;
        if (bytes > allowance.bytes) throw overAllowance(path, allowance);
        return { mode: modeOf(file.stats), id: await writeBlob(objects, contentOf(file)) };
      });
    });
    if (leaf) saved.set(path, leaf);
  }
  return saved;
}

export function checkAllowance(sizes: Map<RawPath, number>, allowance: Allowance): void {
  let bytes = 0;
  for (const [path, size] of sizes) {
    checkFileSize(path, size);
    bytes += size;
  }
  if (bytes > allowance.bytes) throw overAllowance(heaviestPath(sizes), allowance);
  if (sizes.size > allowance.files) {
    throw overAllowance(heaviestPath(new Map([...sizes.keys()].map((path) => [path, 1]))), allowance);
  }
}

function checkFileSize(path: RawPath, size: number): void {
  if (size <= MAX_FILE_BYTES) return;
  throw tooMuch(path, `is ${describeSize(size)}, over the limit of ${describeSize(MAX_FILE_BYTES)} for one file`);
}

function overAllowance(path: RawPath, { of, files, bytes }: Allowance): Error {
  return tooMuch(path, `takes ${of} past its limit of ${files} files or ${describeSize(bytes)}`);
}

/** The file or folder most worth removing: the deepest of those that weigh the most. */
function heaviestPath(weights: Map<RawPath, number>): RawPath {
  const totals = new Map<RawPath, number>();
  for (const [path, weight] of weights) {
    for (const holder of [...ancestorsOf(path), path]) totals.set(holder, (totals.get(holder) ?? 0) + weight);
  }
  return [...totals].reduce((heaviest, next) => (next[1] >= heaviest[1] ? next : heaviest))[0];
}
