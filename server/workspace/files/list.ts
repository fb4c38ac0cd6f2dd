import type { OpenFolder } from "../disk/open-folder";
import { withParent } from "../disk/reach";
import { describeSize } from "../limits";
import { fromRaw, quotePath, type RawPath } from "../paths";
import { MAX_OUTPUT_BYTES, missing, operate, refuse, succeed, type FileResult } from "./operation";

/** One entry a line: `folder/`, `file (size)` or `link -> target`. */
export function listDirectory(folder: string, { path }: { path: string }): Promise<FileResult> {
  return operate(folder, path, async (root, raw) => {
    if (raw === "") return list(root);
    const result = await withParent(root, raw, (parent, name) => {
      const listed = parent.openFolder(name);
      if (!listed) return parent.stat(name) && refuse(`${quotePath(raw)} is not a folder.`);
      try {
        return list(listed);
      } finally {
        listed.close();
      }
    });
    return result ?? missing(raw);
  });
}

/** Quoted only when it would otherwise break its line. */
export function showPath(path: RawPath): string {
  return /\p{Cc}/u.test(fromRaw(path)) ? quotePath(path) : fromRaw(path);
}

function list(folder: OpenFolder): FileResult {
  const names = folder.names().filter((name) => name !== ".git");
  const lines: string[] = [];
  let bytes = 0;
  for (const name of names) {
    const line = describe(folder, name);
    bytes += Buffer.byteLength(line) + 1;
    if (bytes > MAX_OUTPUT_BYTES) break;
    lines.push(line);
  }
  const more = names.length - lines.length;
  if (more > 0) lines.push(`[${more} more entries. Narrow them down with run_command.]`);
  return succeed(lines.join("\n") || "[The folder is empty.]");
}

function describe(folder: OpenFolder, name: RawPath): string {
  const stats = folder.stat(name);
  if (stats?.isDirectory()) return `${showPath(name)}/`;
  if (stats?.isFile()) return `${showPath(name)} (${describeSize(stats.size)})`;
  const target = folder.readLink(name);
  return target ? `${showPath(name)} -> ${showPath(target.toString("latin1"))}` : `${showPath(name)} (special file)`;
}
