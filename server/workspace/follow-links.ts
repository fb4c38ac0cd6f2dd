import { readlink } from "node:fs/promises";
import { isAbsolute, join } from "node:path";
import { BelayError } from "@/server/base/errors";

const MAX_SYMLINKS = 40;

/** Resolves an absolute path one name at a time. `targetOf` says where a step leads when it is a symlink. */
export async function followLinks(
  path: string,
  targetOf: (step: string) => Promise<string | undefined> = linkAt,
): Promise<string> {
  const names = path.split("/");
  let current = "/";
  let links = 0;
  for (let name = names.shift(); name !== undefined; name = names.shift()) {
    const step = join(current, name);
    const target = ["", ".", ".."].includes(name) ? undefined : await targetOf(step);
    if (target === undefined) {
      current = step;
      continue;
    }
    if (++links > MAX_SYMLINKS) {
      throw new BelayError("bad_input", `${path} passes through over ${MAX_SYMLINKS} symlinks. Name the file itself.`);
    }
    if (isAbsolute(target)) current = "/";
    names.unshift(...target.split("/"));
  }
  return current;
}

export function linkAt(path: string): Promise<string | undefined> {
  return readlink(path).catch(() => undefined);
}
