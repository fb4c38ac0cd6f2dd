import { closeSync, mkdtempSync, openSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";

/** A socket's address holds about 100 bytes, and the sockets' own names need some of them. */
const LONGEST_FOLDER_BYTES = 75;

export interface ShortPath {
  path: string;
  release(): void;
}

/** A name for the folder that is short enough to reach its sockets by. It works until it is released. */
export function shortPathTo(folder: string): ShortPath {
  if (Buffer.byteLength(folder) <= LONGEST_FOLDER_BYTES) return { path: folder, release: () => {} };
  if (process.platform === "linux") {
    const descriptor = openSync(folder, "r");
    return { path: `${realpathSync("/proc/self")}/fd/${descriptor}`, release: () => closeSync(descriptor) };
  }
  const holder = mkdtempSync("/tmp/belay-");
  symlinkSync(folder, join(holder, "link"));
  return { path: join(holder, "link"), release: () => rmSync(holder, { recursive: true, force: true }) };
}
