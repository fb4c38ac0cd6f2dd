import { chmod, mkdir, rename, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { BlobStore } from "@/server/base/blobs";
import { outputFile, SHELF, turnFile } from "@/server/base/shelf";
import { transcriptOf } from "@/server/context/turn";
import type { RunState } from "@/server/run/state";
import { MIRRORS } from "./mirrors";

/** The files that the agent sees in /belay. They all come from the journal, so any worker can lay them out again. */
export class Shelf {
  /** Holds only `folder`, so that a path from here reads as it does in the sandbox. */
  readonly root: string;
  readonly folder: string;
  readonly #blobs: BlobStore;
  readonly #laid = new Set<string>();
  readonly #mirrored = new Map<string, string>();
  #queue: Promise<unknown> = Promise.resolve();
  #isMade = false;

  constructor(root: string, blobs: BlobStore) {
    this.root = root;
    this.folder = join(root, SHELF);
    this.#blobs = blobs;
  }

  /** Brings the files up to this state. It writes only what is new. */
  stock(run: RunState): Promise<void> {
    const stocked = this.#queue.then(() => this.#stock(run));
    this.#queue = stocked.catch(() => undefined);
    return stocked;
  }

  async #stock(run: RunState): Promise<void> {
    if (!this.#isMade) await makeFolder(this.folder);
    this.#isMade = true;
    for (const { blob } of this.#missing(run.context.outputs, ({ blob }) => outputFile(blob))) {
      await this.#lay(outputFile(blob), await this.#blobs.get(blob));
    }
    const { turns, context } = run;
    const outOfView = [context.pastTurns, turns.slice(0, turns.findLastIndex(({ shown }) => shown) + 1)];
    for (const turn of outOfView.flatMap((each) => this.#missing(each, ({ number }) => turnFile(number)))) {
      await this.#lay(turnFile(turn.number), transcriptOf(turn));
    }
    for (const { file, text } of MIRRORS) {
      const now = text(run);
      if (now !== this.#mirrored.get(file)) await this.#lay(file, now);
      this.#mirrored.set(file, now);
    }
  }

  /** Of a list that grows at its end. */
  #missing<Item>(items: Item[], fileOf: (item: Item) => string): Item[] {
    return items.slice(items.findLastIndex((item) => this.#laid.has(fileOf(item))) + 1);
  }

  async #lay(file: string, content: string | Uint8Array): Promise<void> {
    const path = join(this.folder, file);
    // Renamed into place, so that a background job never reads half a file.
    const draft = join(this.root, "draft");
    await makeFolder(dirname(path));
    await writeFile(draft, content);
    await chmod(draft, 0o644);
    await rename(draft, path);
    this.#laid.add(file);
  }
}

/** Whatever the operator's umask, the sandbox's user must be able to read it. */
async function makeFolder(folder: string): Promise<void> {
  await mkdir(folder, { recursive: true });
  await chmod(folder, 0o755);
}
