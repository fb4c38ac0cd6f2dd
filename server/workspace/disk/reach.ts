import { closeSync, readSync } from "node:fs";
import { namesOf, type RawPath } from "../paths";
import { OpenFolder, type Access, type OpenFile } from "./open-folder";

const CHUNK_BYTES = 256 * 1024;

type Awaitable<Value> = Value | Promise<Value>;

/** How to get from a folder to one inside it. Undefined ends the descent. */
export type Descend = (folder: OpenFolder, name: RawPath) => Awaitable<OpenFolder | undefined>;

export async function withFolder<Result>(
  path: string,
  access: Access,
  action: (root: OpenFolder) => Awaitable<Result>,
): Promise<Result> {
  const root = OpenFolder.open(path, access);
  try {
    return await action(root);
  } finally {
    root.close();
  }
}

/** Calls `action` with the folder that holds the path's last name. Undefined when a part of the way is no real folder. */
export async function withParent<Result>(
  root: OpenFolder,
  path: RawPath,
  action: (parent: OpenFolder, name: RawPath) => Awaitable<Result>,
  descend: Descend = (folder, name) => folder.openFolder(name),
): Promise<Result | undefined> {
  const names = namesOf(path);
  const opened: OpenFolder[] = [];
  try {
    for (const name of names.slice(0, -1)) {
      const next = await descend(opened.at(-1) ?? root, name);
      if (!next) return undefined;
      opened.push(next);
    }
    return await action(opened.at(-1) ?? root, names.at(-1) ?? "");
  } finally {
    for (const folder of opened.reverse()) folder.close();
  }
}

/** Undefined unless the name is a regular file. */
export async function withFile<Result>(
  parent: OpenFolder,
  name: RawPath,
  action: (file: OpenFile) => Awaitable<Result>,
): Promise<Result | undefined> {
  const file = parent.openFile(name);
  if (!file) return undefined;
  try {
    return await action(file);
  } finally {
    closeSync(file.fd);
  }
}

/** Reads no further than the size that the file had when opened, so one that keeps growing still ends. */
export function* chunksOf({ fd, stats }: OpenFile): Generator<Buffer> {
  for (let position = 0; position < stats.size;) {
    const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, stats.size - position));
    const length = readSync(fd, chunk, 0, chunk.length, position);
    if (length === 0) return;
    position += length;
    yield chunk.subarray(0, length);
  }
}

export function contentOf(file: OpenFile): Buffer {
  return Buffer.concat([...chunksOf(file)]);
}
