import { readBlobs, type Objects } from "../git/objects";
import { MODE, type Leaf } from "../git/tree";
import { pace } from "../pace";
import { ancestorsOf, quotePath, type RawPath } from "../paths";
import type { OpenFolder } from "./open-folder";
import { withParent } from "./reach";

/** Writes the leaves into the folder, replacing whatever is in their way. A submodule becomes an empty folder. */
export async function layLeaves(root: OpenFolder, objects: Objects, leaves: Map<RawPath, Leaf>): Promise<void> {
  const all = [...leaves].map(([path, leaf]) => ({ path, ...leaf }));
  const files = all.filter(({ mode }) => mode !== MODE.submodule);
  for await (const [{ path, mode }, content] of readBlobs(objects, files)) {
    await pace();
    const write = async (parent: OpenFolder, name: RawPath): Promise<void> => {
      await parent.remove(name);
      if (mode === MODE.symlink) parent.createLink(name, content);
      else parent.createFile(name, content, mode === MODE.executable ? 0o755 : 0o644);
    };
    await withParent(root, path, write, forceFolder);
  }
  for (const { path } of all.filter(({ mode }) => mode === MODE.submodule)) {
    await withParent(root, path, async (parent, name) => (await forceFolder(parent, name)).close(), forceFolder);
  }
}

/** Removes the paths, and the folders that this leaves empty. */
export async function removePaths(root: OpenFolder, paths: RawPath[]): Promise<void> {
  for (const path of paths) {
    await pace();
    await withParent(root, path, (parent, name) => parent.remove(name));
  }
  const deepestFirst = [...new Set(paths.flatMap(ancestorsOf))].sort((a, b) => b.length - a.length);
  for (const path of deepestFirst) {
    await withParent(root, path, async (parent, name) => {
      const folder = parent.openFolder(name);
      const isEmpty = folder?.names().length === 0;
      folder?.close();
      if (isEmpty) await parent.remove(name);
    });
  }
}

async function forceFolder(parent: OpenFolder, name: RawPath): Promise<OpenFolder> {
  const existing = parent.makeFolder(name);
  if (existing) return existing;
  await parent.remove(name);
  const made = parent.makeFolder(name);
  if (!made) throw new Error(`Another process keeps replacing the folder ${quotePath(name)}.`);
  return made;
}
