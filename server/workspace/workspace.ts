import { existsSync } from "node:fs";
import { BelayError, codeOf } from "@/server/base/errors";
import type { Change, Checkpoint } from "@/server/run/values";
import { IGNORE_FILE } from "./disk/ignore";
import { layLeaves, removePaths } from "./disk/lay";
import type { Access, OpenFolder } from "./disk/open-folder";
import { withFolder, withParent } from "./disk/reach";
import { saveFiles, type Allowance } from "./disk/save";
import { scanFolder, type Scan } from "./disk/scan";
import { isLeftOut, type Selection } from "./disk/walk";
import { excludeFile } from "./git/throwaway";
import { entryAt, isTree, leafAt, leavesOf, sameLeaf, type Leaf, type Tree } from "./git/tree";
import { MAX_CHECKPOINT_BYTES, MAX_CHECKPOINT_FILES } from "./limits";
import { ancestorsOf, isWithin, namesOf, treePath, type RawPath } from "./paths";
import { loadSetupRecord, noSetup, recordSetup, saveSetupRecord, withoutSetup, type SetupRecord } from "./setup-record";
import { saveSnapshot } from "./snapshot";
import type { SnapshotStore } from "./store";

export const ALLOWANCE: Allowance = { of: "one checkpoint", bytes: MAX_CHECKPOINT_BYTES, files: MAX_CHECKPOINT_FILES };
const EVERYTHING: RawPath[] = [""];

/** Fills a missing or empty folder with the base. */
export async function createWorkspace(store: SnapshotStore, folder: string): Promise<Workspace> {
  await store.materialise(store.base.tree, folder);
  saveSetupRecord(store.objects, noSetup());
  const base = await store.readTree(store.base.tree);
  return new Workspace(store, folder, base, base, noSetup());
}

/** Goes on in a folder left by a clean stop. Its next checkpoint is taken against the store's last one. */
export async function reopenWorkspace(store: SnapshotStore, folder: string): Promise<Workspace> {
  const setup = await loadSetupRecord(store.objects).catch((error: unknown) => {
    if (codeOf(error) !== "ENOENT") throw error;
  });
  if (!setup || !existsSync(folder)) {
    throw new BelayError("not_found", `No workspace was left in ${folder}. Rebuild it from its checkpoints.`);
  }
  const [base, latest] = [await store.readTree(store.base.tree), await store.readTree(store.latestTree)];
  return new Workspace(store, folder, base, latest, setup);
}

/** The agent's folder. Belay reads it without git, so nothing that the agent writes there is ever obeyed or run. */
export class Workspace {
  readonly folder: string;
  readonly #store: SnapshotStore;
  readonly #base: Tree;
  #current: Tree;
  #setup: SetupRecord;
  #lastScan: Scan;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(store: SnapshotStore, folder: string, base: Tree, current: Tree, setup: SetupRecord) {
    this.folder = folder;
    this.#store = store;
    this.#base = base;
    this.#current = current;
    this.#setup = setup;
    this.#lastScan = setup.scan;
  }

  get tree(): string {
    return this.#current.id;
  }

  /** Takes everything that differs from the base for set-up's doing. Call it before the first checkpoint or restore. */
  markSetupDone(): Promise<void> {
    return this.#inTurn("read", async (root) => {
      if (this.#current.id !== this.#base.id) throw new Error("Set-up must be marked done before the first change.");
      await this.#adopt(root, await recordSetup(root, this.#store.objects, this.#base, this.#base));
    });
  }

  /** Brings the files to a checkpoint. Ignored files, and those that only set-up changed, stay as they are. */
  restore(tree: string): Promise<void> {
    return this.#inTurn("write", async (root) => {
      const target = await this.#store.readTree(tree);
      await this.#adopt(root, await this.#setupYieldingTo(root, target));
      const { own, fromBase } = await this.#survey(root, EVERYTHING);
      const wanted = leavesOf(target);
      const extra = [...own.keys(), ...fromBase.keys()].filter((path) => !wanted.has(path));
      const stale = [...wanted].filter(([path, leaf]) => !sameLeaf(own.get(path) ?? fromBase.get(path), leaf));
      await removePaths(root, extra);
      await layLeaves(root, this.#store.objects, new Map(stale));
      this.#moveTo(target);
    });
  }

  /** Saves what changed since the last tree, or only what changed at those paths. Undefined when nothing did. */
  checkpoint(only?: string[]): Promise<{ checkpoint: Checkpoint; changes: Change[] } | undefined> {
    return this.#inTurn("read", async (root) => {
      const scope = only ? this.#scopeOf(only.map(treePath)) : EVERYTHING;
      const { own, fromBase } = await this.#survey(root, scope);

      const before = leavesOf(this.#current, scope);
      const edits = new Map<RawPath, Leaf | undefined>();
      for (const path of before.keys()) if (!own.has(path) && !fromBase.has(path)) edits.set(path, undefined);
      for (const [path, leaf] of fromBase) if (!sameLeaf(before.get(path), leaf)) edits.set(path, leaf);
      const changed = new Map([...own].filter(([path, file]) => !sameLeaf(before.get(path), file)));
      for (const [path, leaf] of await saveFiles(root, this.#store.objects, changed, ALLOWANCE)) edits.set(path, leaf);

      const snapshot = await saveSnapshot(this.#store, this.#current, edits);
      if (!snapshot) return undefined;
      this.#moveTo(snapshot.tree);
      return { checkpoint: snapshot.checkpoint, changes: snapshot.changes };
    });
  }

  /** Whether checkpoints leave the path out. It need not exist. */
  isIgnored(path: string): Promise<boolean> {
    return this.#inTurn("read", (root) => isLeftOut(root, treePath(path), this.#selection()));
  }

  /** A change at these paths can also affect what is ignored, or a file that stood where their folder now is. */
  #scopeOf(paths: RawPath[]): RawPath[] {
    if (paths.some((path) => namesOf(path).at(-1) === IGNORE_FILE)) return EVERYTHING;
    return paths.map((path) => ancestorsOf(path).find((folder) => leafAt(this.#current, folder)) ?? path);
  }

  async #survey(root: OpenFolder, scope: RawPath[]): Promise<ReturnType<typeof withoutSetup>> {
    const unreadable: RawPath[] = [];
    const onLeftOut = (path: RawPath, reason: string): void => {
      if (reason === "unreadable") unreadable.push(path);
    };
    const options = { ...this.#selection(), only: scope, onLeftOut };
    const scan = await scanFolder(root, this.#store.objects.hash, options, this.#lastScan);
    if (scope === EVERYTHING) this.#lastScan = scan;
    const survey = withoutSetup(scan, scope, this.#setup, this.#base);
    // What cannot be read even after lifting its permissions has not been deleted.
    for (const [path, leaf] of leavesOf(this.#current, unreadable)) {
      if (scope.some((folder) => isWithin(path, folder))) survey.fromBase.set(path, leaf);
    }
    return survey;
  }

  #selection(): Selection {
    return { tracked: this.#base, skipsFolder: (path) => this.#setup.folders.has(path) };
  }

  /** Set-up may go differently on a rebuild. What the checkpoint holds stays the agent's, whatever set-up did this time. */
  async #setupYieldingTo(root: OpenFolder, target: Tree): Promise<SetupRecord> {
    const hidesWork = [...this.#setup.folders].some((path) => isTree(entryAt(target, path)));
    const setup = hidesWork ? await recordSetup(root, this.#store.objects, this.#base, target) : this.#setup;
    const files = [...setup.files].filter(([path, left]) => !sameLeaf(leafAt(target, path), left ?? undefined));
    return { ...setup, files: new Map(files) };
  }

  async #adopt(root: OpenFolder, setup: SetupRecord): Promise<void> {
    this.#setup = setup;
    this.#lastScan = setup.scan;
    saveSetupRecord(this.#store.objects, setup);
    try {
      await withParent(root, ".git/info/exclude", (parent, name) =>
        parent.replaceFile(name, excludeFile([...setup.folders]), 0o644),
      );
    } catch (error) {
      // This only tidies the agent's `git status`, and set-up is free to have wrecked that repository.
      if (codeOf(error) !== "EACCES" && codeOf(error) !== "EISDIR") throw error;
    }
  }

  #moveTo(tree: Tree): void {
    this.#current = tree;
    this.#store.latestTree = tree.id;
  }

  #inTurn<Result>(access: Access, action: (root: OpenFolder) => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(() => withFolder(this.folder, access, action));
    this.#queue = result.catch(() => undefined);
    return result;
  }
}
