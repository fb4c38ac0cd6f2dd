import { stat } from "node:fs/promises";

/** Tells a file or folder from one at the same path on another machine. Undefined when there is none. */
export async function fingerprintOf(path: string): Promise<string | undefined> {
  const stats = await stat(path, { bigint: true }).catch(() => undefined);
  return stats && `${stats.dev}-${stats.ino}-${stats.birthtimeNs}`;
}
