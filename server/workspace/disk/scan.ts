import type { Stats } from "node:fs";
import { startBlobHash, type HashName } from "../git/objects";
import { MODE, type Leaf } from "../git/tree";
import { describeSize, MAX_FILE_BYTES, MAX_WORKSPACE_BYTES, MAX_WORKSPACE_FILES } from "../limits";
import { pace } from "../pace";
import type { RawPath } from "../paths";
import type { OpenFolder } from "./open-folder";
import { chunksOf, withFile } from "./reach";
import { tooMuch, walk, type Found, type Walk } from "./walk";

/** A file written again within one tick of the file system's clock keeps its times, so a fresh file proves nothing. */
const FINE_CLOCK_TICK_MS = 50;
const COARSE_CLOCK_TICK_MS = 2500;

/** A file as it is on disk. Its blob has not been stored. */
export interface Scanned extends Leaf {
  size: number;
  /** While the file's stamp is this one, its content is the same. Absent for a file too fresh to tell. */
  stamp?: string;
}

export type Scan = Map<RawPath, Scanned>;

/** Identifies every file that the walk visits. Files whose stamp is in `earlier` are not read again. */
export async function scanFolder(
  root: OpenFolder,
  hash: HashName,
  options: Omit<Walk, "visit">,
  earlier?: Scan,
): Promise<Scan> {
  const scan: Scan = new Map();
  let bytes = 0;
  await walk(root, {
    ...options,
    async visit(found: Found): Promise<void> {
      if (found.stats.size <= MAX_FILE_BYTES) bytes += found.stats.size;
      if (bytes > MAX_WORKSPACE_BYTES || scan.size >= MAX_WORKSPACE_FILES) {
        const limits = `${MAX_WORKSPACE_FILES} files or ${describeSize(MAX_WORKSPACE_BYTES)}`;
        throw tooMuch(found.path, `takes the workspace past ${limits}`);
      }
      const known = earlier?.get(found.path);
      const scanned = known?.stamp === stampOf(found.stats) ? known : await identify(found, hash);
      if (scanned) scan.set(found.path, scanned);
    },
  });
  return scan;
}

/** Undefined when the name is neither a regular file nor a symlink. */
export async function identify(
  { parent, name }: Pick<Found, "parent" | "name">,
  hash: HashName,
): Promise<Scanned | undefined> {
  const readAt = Date.now();
  const scanned = await withFile(parent, name, async (file): Promise<Scanned> => {
    const { size, mtimeMs, ctimeMs } = file.stats;
    const mode = modeOf(file.stats);
    // Such a file can never be stored, but set-up may leave one, and must then be told from the agent's.
    if (size > MAX_FILE_BYTES) return { mode, size, id: `too large ${size} ${mtimeMs}` };
    const digest = startBlobHash(hash, size);
    for (const chunk of chunksOf(file)) {
      digest.update(chunk);
      await pace();
    }
    const settled = readAt - ctimeMs > (ctimeMs % 1000 === 0 ? COARSE_CLOCK_TICK_MS : FINE_CLOCK_TICK_MS);
    return { mode, size, id: digest.digest("hex"), stamp: settled ? stampOf(file.stats) : undefined };
  });
  if (scanned) return scanned;
  const target = parent.readLink(name);
  if (!target) return undefined;
  return {
    mode: MODE.symlink,
    size: target.length,
    id: startBlobHash(hash, target.length).update(target).digest("hex"),
  };
}

export function modeOf(stats: Stats): Leaf["mode"] {
  return stats.mode & 0o100 ? MODE.executable : MODE.file;
}

// A program can set the modification time, but not the change time.
function stampOf({ ino, size, mode, mtimeMs, ctimeMs }: Stats): string {
  return `${ino} ${size} ${mode} ${mtimeMs} ${ctimeMs}`;
}
