import { mkdir } from "node:fs/promises";
import type { BlobStore } from "@/server/base/blobs";
import { codeOf } from "@/server/base/errors";
import type { Base, Change, Checkpoint } from "@/server/run/values";
import { layLeaves, removePaths } from "./disk/lay";
import type { OpenFolder } from "./disk/open-folder";
import { withFolder, withParent } from "./disk/reach";
import { identify } from "./disk/scan";
import { git } from "./git/command";
import { diffChanges, diffPatch } from "./git/diff";
import { hashNameOf, openObjects, readTree, type Objects } from "./git/objects";
import { loadPacks } from "./git/packs";
import { addThrowawayGit } from "./git/throwaway";
import { entryAt, leafAt, leavesOf, MODE, sameLeaf, type Leaf, type Tree } from "./git/tree";
import { pace } from "./pace";
import { fromRaw, treePath, type RawPath } from "./paths";

/** Opens Belay's git directory for one run, and reads from the blobs what it lacks. Checkpoints are in their order. */
export async function openSnapshotStore(input: {
  gitDir: string;
  base: Base;
  checkpoints: Checkpoint[];
  blobs: BlobStore;
}): Promise<SnapshotStore> {
  const { gitDir, base, checkpoints, blobs } = input;
  const objects = openObjects(gitDir, hashNameOf(base.tree));
  const later = [base.added ?? [], ...checkpoints.map((checkpoint) => checkpoint.packs)];
  await loadPacks(objects, base.packs, later, blobs);
  return new SnapshotStore(objects, base, blobs, checkpoints.at(-1)?.tree ?? base.tree);
}

/** The trees of a run's base and checkpoints. Paths are literal and relative to the tree's top. */
export class SnapshotStore {
  readonly objects: Objects;
  readonly base: Base;
  readonly blobs: BlobStore;
  /** The tree of the last checkpoint, or of the base when there is none. */
  latestTree: string;
  #baseTree: Tree | undefined;
  /** A verification asks for the result again and again. */
  #lastRead: Tree | undefined;

  constructor(objects: Objects, base: Base, blobs: BlobStore, latestTree: string) {
    this.objects = objects;
    this.base = base;
    this.blobs = blobs;
    this.latestTree = latestTree;
  }

  changes(fromTree: string, toTree: string): Promise<Change[]> {
    return diffChanges(this.objects, fromTree, toTree);
  }

  /** A patch for `git apply`. To see a rename as one, `paths` must hold both of its names. */
  patch(fromTree: string, toTree: string, paths?: string[]): Promise<Uint8Array> {
    return diffPatch(this.objects, fromTree, toTree, paths?.map(treePath));
  }

  /** Files and symlinks, without submodules. */
  async listPaths(tree: string): Promise<string[]> {
    const leaves = [...leavesOf(await this.readTree(tree))];
    return leaves.filter(([, leaf]) => leaf.mode !== MODE.submodule).map(([path]) => fromRaw(path));
  }

  /** A symlink's content is its target. */
  async readFile(tree: string, path: string): Promise<Uint8Array | undefined> {
    const leaf = leafAt(await this.readTree(tree), treePath(path));
    if (!leaf || leaf.mode === MODE.submodule) return undefined;
    return git(this.objects.context, ["cat-file", "blob", leaf.id]);
  }

  /** Fills a missing or empty folder with the tree's files and a `.git` that has one commit of them. */
  async materialise(tree: string, folder: string): Promise<void> {
    const leaves = leavesOf(await this.readTree(tree));
    await mkdir(folder, { recursive: true });
    await withFolder(folder, "as-is", async (root) => {
      if (root.names().length > 0) throw new Error(`Cannot make a fresh copy in ${folder}: it is not empty.`);
      await layLeaves(root, this.objects, leaves);
      await addThrowawayGit(this.objects, tree, folder, root.owner);
    });
  }

  /** Makes those files of the folder what the tree has. A path that the tree lacks is removed. */
  async restore(tree: string, folder: string, paths: string[]): Promise<void> {
    const wanted = await this.readTree(tree);
    const rawPaths = paths.map(treePath);
    const absent = rawPaths.filter((path) => !entryAt(wanted, path));
    await withFolder(folder, "write", async (root) => {
      await removePaths(root, absent);
      await layLeaves(root, this.objects, leavesOf(wanted, rawPaths));
    });
  }

  /** Those of the files whose content, kind or executable bit in the folder is not the tree's. */
  async altered(tree: string, folder: string, paths: string[]): Promise<string[]> {
    const wanted = await this.readTree(tree);
    return withFolder(folder, "as-is", async (root) => {
      const altered: string[] = [];
      for (const path of paths) {
        const leaves = leavesOf(wanted, [treePath(path)]);
        const expected = leaves.size > 0 ? leaves : new Map([[treePath(path), undefined]]);
        if (!(await this.#holds(root, expected))) altered.push(path);
      }
      return altered;
    });
  }

  async readTree(tree: string): Promise<Tree> {
    if (tree === this.base.tree) return (this.#baseTree ??= await readTree(this.objects, tree));
    if (this.#lastRead?.id === tree) return this.#lastRead;
    return (this.#lastRead = await readTree(this.objects, tree));
  }

  async #holds(root: OpenFolder, expected: Map<RawPath, Leaf | undefined>): Promise<boolean> {
    for (const [path, leaf] of expected) {
      if (leaf?.mode === MODE.submodule) continue;
      await pace();
      try {
        const holds = await withParent(root, path, async (parent, name) =>
          leaf ? sameLeaf(await identify({ parent, name }, this.objects.hash), leaf) : !parent.stat(name),
        );
        if (!(holds ?? !leaf)) return false;
      } catch (error) {
        if (codeOf(error) === "EACCES") return false;
        throw error;
      }
    }
    return true;
  }
}
