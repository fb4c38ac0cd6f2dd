import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { dirname, isAbsolute, join } from "node:path";
import { followLinks } from "../follow-links";

/** Git itself gives up on alternates that are nested deeper. */
const MAX_ALTERNATE_DEPTH = 6;

/** Each place that git would read for this folder. A place is given before it is looked into. */
export async function* reachedFrom(folder: string): AsyncGenerator<string> {
  yield folder;
  for (let top = folder; ; top = dirname(top)) {
    const dotGit = join(top, ".git");
    const isBare = top === folder && existsSync(join(top, "HEAD"));
    if (isBare) yield* reachedFromGitDir(top);
    if (existsSync(dotGit)) {
      yield top;
      yield dotGit;
      const pointer = (await textAt(dotGit)).replace(/^gitdir: /, "");
      yield* reachedFromGitDir(pointer ? beside(top, pointer) : dotGit);
      // Git passes over a ".git" folder that is no repository, and looks further up.
      if (pointer || ["HEAD", "objects", "refs"].every((part) => existsSync(join(dotGit, part)))) return;
    }
    if (dirname(top) === top) return;
  }
}

async function* reachedFromGitDir(gitDir: string): AsyncGenerator<string> {
  const seen = new Set<string>();
  yield* linksUnder(gitDir, seen);
  const common = beside(gitDir, (await textAt(`${gitDir}/commondir`)) || ".");
  yield* linksUnder(common, seen);
  yield* alternatesOf(`${common}/objects`, seen, 0);
}

async function* alternatesOf(objects: string, seen: Set<string>, depth: number): AsyncGenerator<string> {
  if (depth > MAX_ALTERNATE_DEPTH) return;
  for (const line of (await textAt(`${objects}/info/alternates`)).split("\n")) {
    if (line === "" || line.startsWith("#")) continue;
    // A quoted path is not unquoted here, so it counts as one that could lead anywhere.
    const borrowed = line.startsWith('"') ? "/" : beside(objects, line);
    yield* linksUnder(borrowed, seen);
    yield* alternatesOf(borrowed, seen, depth + 1);
  }
}

/** The folder, and every symlink under it. Hooks are often links, and Belay never reads them. */
async function* linksUnder(folder: string, seen: Set<string>): AsyncGenerator<string> {
  yield folder;
  const real = await followLinks(folder);
  if (seen.has(real)) return;
  seen.add(real);
  for (const entry of await readdir(real, { withFileTypes: true }).catch(() => [])) {
    const isHooks = entry.name === "hooks" && existsSync(join(real, "config"));
    if (!isHooks && (entry.isDirectory() || entry.isSymbolicLink())) yield* linksUnder(join(real, entry.name), seen);
  }
}

/** Not `resolve`, which would take ".." before a symlink is followed. */
function beside(folder: string, path: string): string {
  return isAbsolute(path) ? path : `${folder}/${path}`;
}

/** Empty for a folder, and for a file that git could not read either. */
async function textAt(file: string): Promise<string> {
  return (await readFile(file, "utf8").catch(() => "")).replace(/[\r\n]+$/, "");
}
