import { posix } from "node:path";
import { decodeText } from "@/server/project/text";
import { readBlobs, type Objects } from "@/server/workspace/git/objects";
import { entryAt, isTree, leavesOf, MODE, type Leaf, type Tree } from "@/server/workspace/git/tree";
import { describeSize } from "@/server/workspace/limits";
import { fromRaw, treePath } from "@/server/workspace/paths";

const MAX_TEXT_BYTES: number = 1024 * 1024;
const MAX_SYMLINKS = 8;

/** Whether the agent may see a file's content, or the names in a folder. */
export type MaySee = (path: string, as: "file" | "folder") => boolean;

/** `problem` and `flaw` end a sentence that starts with the file's name. */
export type Text = { ok: true; text: string; flaw?: string } | { ok: false; problem: string };

interface Content {
  /** No more than `MAX_TEXT_BYTES`. */
  head: Buffer;
  size: number;
}

interface Request {
  id: string;
  resolve(content: Content): void;
  reject(error: unknown): void;
}

/** The files of one git tree, as far as policy shows them. Reads that are asked for together share one git process. */
export class Repository {
  readonly #contents = new Map<string, Promise<Content>>();
  #waiting: Request[] = [];
  #paths: string[] | undefined;

  constructor(
    readonly objects: Objects,
    readonly tree: Tree,
    readonly maySee: MaySee,
  ) {}

  /** Every file and symlink, whatever policy says. */
  get paths(): string[] {
    return (this.#paths ??= this.pathsIn(""));
  }

  pathsIn(folder: string): string[] {
    const leaves = [...leavesOf(this.tree, [treePath(folder)])];
    return leaves.filter(([, { mode }]) => mode !== MODE.submodule).map(([path]) => fromRaw(path));
  }

  entry(path: string): Leaf | Tree | undefined {
    return entryAt(this.tree, treePath(path));
  }

  namesIn(folder: string): string[] {
    const entry = this.entry(folder);
    return isTree(entry) ? [...entry.entries.keys()].map(fromRaw) : [];
  }

  /** The path with its symlinks followed. Undefined when it leads nowhere, or out of the tree. */
  async resolve(path: string, links: number = 0): Promise<string | undefined> {
    const names = posix.normalize(path).split("/");
    if (path.startsWith("/") || names[0] === ".." || links > MAX_SYMLINKS) return undefined;
    for (let depth = 1; depth <= names.length; depth++) {
      const entry = this.entry(names.slice(0, depth).join("/"));
      if (!entry) return undefined;
      if (isTree(entry) || entry.mode !== MODE.symlink) continue;
      const target = (await this.#content(entry.id)).head.toString();
      if (target.startsWith("/")) return undefined;
      return this.resolve(posix.join(...names.slice(0, depth - 1), target, ...names.slice(depth)), links + 1);
    }
    return names.filter((name) => name !== "" && name !== ".").join("/");
  }

  /** The first `MAX_TEXT_BYTES` of a regular file that the agent may read. */
  async head(path: string): Promise<Content | undefined> {
    const entry = this.entry(path);
    const isFile = entry && !isTree(entry) && (entry.mode === MODE.file || entry.mode === MODE.executable);
    return isFile && this.maySee(path, "file") ? this.#content(entry.id) : undefined;
  }

  async text(path: string): Promise<Text> {
    if (!this.maySee(path, "file")) return { ok: false, problem: "may not be read under this run's policy" };
    const content = await this.head(path);
    return content ? textOf(content.head, content.size) : { ok: false, problem: "is not a file" };
  }

  #content(id: string): Promise<Content> {
    const known =
      this.#contents.get(id) ??
      new Promise<Content>((resolve, reject) => {
        if (this.#waiting.push({ id, resolve, reject }) === 1) setImmediate(() => void this.#readWaiting());
      });
    this.#contents.set(id, known);
    return known;
  }

  async #readWaiting(): Promise<void> {
    const requests = this.#waiting;
    this.#waiting = [];
    try {
      for await (const [{ resolve }, bytes] of readBlobs(this.objects, requests)) {
        resolve({ head: Buffer.from(bytes.subarray(0, MAX_TEXT_BYTES)), size: bytes.length });
      }
    } catch (error) {
      for (const { reject } of requests) reject(error);
    }
  }
}

function textOf(bytes: Uint8Array, size: number = bytes.length): Text {
  if (size > MAX_TEXT_BYTES) {
    return { ok: false, problem: `is ${describeSize(size)}, over the limit of ${describeSize(MAX_TEXT_BYTES)}` };
  }
  const decoded = decodeText(bytes);
  if (!decoded) return { ok: false, problem: "is a binary file" };
  return {
    ok: true,
    text: decoded.text,
    ...(decoded.isGuessed && { flaw: "is not UTF-8, and was read as Windows-1252" }),
  };
}
