import { createHash, randomUUID, type Hash } from "node:crypto";
import { mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";
import { deflate, deflateSync } from "node:zlib";
import { pace } from "../pace";
import type { RawPath } from "../paths";
import { git, isolatedGit, splitRecords, streamGit, type GitContext } from "./command";
import type { Leaf, Tree } from "./tree";

const deflateInBackground = promisify(deflate);
const FASTEST = { level: 1 };
const BACKGROUND_DEFLATE_BYTES = 256 * 1024;

export type HashName = "sha1" | "sha256";

/** A bare repository of Belay's own. It has no refs and no index, so a kill leaves no lock behind. */
export interface Objects {
  gitDir: string;
  hash: HashName;
  context: GitContext;
}

export function hashNameOf(objectId: string): HashName {
  return objectId.length === 64 ? "sha256" : "sha1";
}

export function checkedId(objectId: string): string {
  if (!/^([0-9a-f]{40}|[0-9a-f]{64})$/.test(objectId)) throw new Error(`${JSON.stringify(objectId)} is not a git id.`);
  return objectId;
}

export function formatConfig(hash: HashName): string {
  const extension = hash === "sha1" ? "" : `[extensions]\n\tobjectformat = ${hash}\n`;
  return `${extension}[core]\n\trepositoryformatversion = ${extension ? 1 : 0}\n`;
}

/** Makes the repository when it is missing. It can also read the object folders that `borrowed` lists. */
export function openObjects(folder: string, hash: HashName, borrowed: string[] = []): Objects {
  const gitDir = resolve(folder);
  for (const part of ["objects/pack", "refs"]) mkdirSync(join(gitDir, part), { recursive: true });
  replaceFile(join(gitDir, "config"), `${formatConfig(hash)}\tbare = true\n`);
  replaceFile(join(gitDir, "HEAD"), "ref: refs/heads/main\n");
  return { gitDir, hash, context: isolatedGit(gitDir, borrowObjects(borrowed)) };
}

export function borrowObjects(folders: string[]): GitContext["env"] {
  const quoted = folders.map((folder) => `"${folder.replace(/["\\]/g, "\\$&")}"`);
  return { GIT_ALTERNATE_OBJECT_DIRECTORIES: quoted.join(":") };
}

export function replaceFile(path: string, content: string | Uint8Array): void {
  const temporary = join(dirname(path), `tmp_${randomUUID()}`);
  writeFileSync(temporary, content);
  renameSync(temporary, path);
}

export function startBlobHash(hash: HashName, size: number): Hash {
  return createHash(hash).update(`blob ${size}\0`);
}

export function emptyTree(hash: HashName): Tree {
  return { id: createHash(hash).update("tree 0\0").digest("hex"), entries: new Map() };
}

export function writeTree(objects: Objects, content: Buffer): string {
  const object = Buffer.concat([Buffer.from(`tree ${content.length}\0`), content]);
  return writeLoose(objects, object, deflateSync(object, FASTEST));
}

export function writeCommit(objects: Objects, text: string): string {
  const object = Buffer.from(`commit ${Buffer.byteLength(text)}\0${text}`);
  return writeLoose(objects, object, deflateSync(object, FASTEST));
}

export async function writeBlob(objects: Objects, content: Buffer): Promise<string> {
  const object = Buffer.concat([Buffer.from(`blob ${content.length}\0`), content]);
  const large = object.length > BACKGROUND_DEFLATE_BYTES;
  return writeLoose(objects, object, large ? await deflateInBackground(object, FASTEST) : deflateSync(object, FASTEST));
}

function writeLoose(objects: Objects, object: Buffer, deflated: Buffer): string {
  const id = createHash(objects.hash).update(object).digest("hex");
  const folder = join(objects.gitDir, "objects", id.slice(0, 2));
  mkdirSync(folder, { recursive: true });
  replaceFile(join(folder, id.slice(2)), deflated);
  return id;
}

/** With `depth` "top", the tree's folders have their ids but no entries. */
export async function readTree(objects: Objects, id: string, depth: "all" | "top" = "all"): Promise<Tree> {
  const root: Tree = { id, entries: new Map() };
  if (id === emptyTree(objects.hash).id) return root;
  const folders = new Map<RawPath, Tree>([["", root]]);
  const listing = await git(objects.context, [
    "ls-tree",
    "-z",
    ...(depth === "all" ? ["-r", "-t"] : []),
    checkedId(id),
  ]);
  for (const record of splitRecords(listing)) {
    const tab = record.indexOf("\t");
    const [mode, type, entryId = ""] = record.slice(0, tab).split(" ");
    const path = record.slice(tab + 1);
    const slash = path.lastIndexOf("/");
    const parent = folders.get(path.slice(0, Math.max(slash, 0)));
    if (!parent) throw new Error(`The git tree ${id} is malformed.`);
    const entry = type === "tree" ? { id: entryId, entries: new Map() } : { id: entryId, mode: mode as Leaf["mode"] };
    parent.entries.set(path.slice(slash + 1), entry as Tree | Leaf);
    if (type === "tree") folders.set(path, entry as Tree);
    await pace();
  }
  return root;
}

/** Yields each item with the content of its blob, in order, holding one blob in memory at a time. */
export async function* readBlobs<Item extends { id: string }>(
  objects: Objects,
  items: Item[],
): AsyncGenerator<[Item, Buffer]> {
  if (items.length === 0) return;
  const request = items.map((item) => `${item.id}\n`).join("");
  let chunks: Buffer[] = [];
  let buffered = 0;
  let needed = 1;
  let index = 0;
  for await (const chunk of streamGit(objects.context, ["cat-file", "--batch", "--buffer"], request)) {
    chunks.push(chunk);
    buffered += chunk.length;
    if (buffered < needed) continue;
    let rest = Buffer.concat(chunks);
    needed = 1;
    for (let start = rest.indexOf("\n") + 1; start > 0; start = rest.indexOf("\n") + 1) {
      const [id, type, size] = rest.toString("latin1", 0, start - 1).split(" ");
      if (type !== "blob") throw new Error(`The git blob ${id} is missing.`);
      const end = start + Number(size);
      if (rest.length <= end) {
        needed = end + 1;
        break;
      }
      yield [items[index++] as Item, rest.subarray(start, end)];
      rest = rest.subarray(end + 1);
    }
    chunks = [rest];
    buffered = rest.length;
  }
}
