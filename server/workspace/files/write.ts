import type { OpenFolder } from "../disk/open-folder";
import { withParent } from "../disk/reach";
import { describeSize, MAX_FOLDER_DEPTH } from "../limits";
import { isRefusedByGit, namesOf, quotePath, type RawPath } from "../paths";
import { notAFile, operate, refuse, succeed, type FileResult, type Refusal } from "./operation";

/** The largest file that the tools write or edit. */
const MAX_WRITE_BYTES = 16 * 1024 * 1024;

export function writeFile(folder: string, { path, content }: { path: string; content: string }): Promise<FileResult> {
  return operate(folder, path, async (root, raw) => {
    const bytes = Buffer.from(content);
    const refusal = refuseWrite(raw, bytes.length);
    if (refusal) return refusal;
    const write = (parent: OpenFolder, name: RawPath): FileResult => {
      const existing = parent.stat(name);
      if (existing && !existing.isFile()) return notAFile(raw, existing);
      parent.replaceFile(name, bytes, existing ? existing.mode & 0o777 : 0o644);
      return succeed(`${existing ? "Replaced" : "Created"} ${quotePath(raw)} (${describeSize(bytes.length)}).`);
    };
    const result = await withParent(root, raw, write, (parent, name) => parent.makeFolder(name));
    return result ?? refuse(`Cannot write ${quotePath(raw)}: a part of its path exists and is not a folder.`);
  });
}

export function refuseWrite(path: RawPath, size: number): Refusal | undefined {
  const names = namesOf(path);
  const cannot = (cause: string): Refusal => refuse(`Cannot write ${quotePath(path)}: ${cause}.`);
  if (names.length === 0) return cannot("it is a folder");
  if (names.some((name) => isRefusedByGit(name))) return cannot("the name .git is reserved for git's own files");
  if (names.length - 1 > MAX_FOLDER_DEPTH) return cannot(`it is over ${MAX_FOLDER_DEPTH} folders deep`);
  if (size > MAX_WRITE_BYTES) return cannot(`it is over ${describeSize(MAX_WRITE_BYTES)}. Use run_command`);
  return undefined;
}
