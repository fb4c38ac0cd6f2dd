import { resolve } from "@/server/base/text-tree";
import { oneLine } from "@/server/base/visible";
import { isTree, type Tree } from "@/server/workspace/git/tree";
import { fromRaw } from "@/server/workspace/paths";
import type { Repository } from "../repository";

/** Other people's code and what builds leave. They are counted, and opened only on request. */
export const FOREIGN: RegExp =
  /(^|\/)(node_modules|vendor|third[-_]party|dist|target|\.venv|venv|\.yarn|_*fixtures_*|testdata)(\/|$)/;

const LAYOUT_CHARACTERS = 2000;
const ROOT_LINE_CHARACTERS = 700;
const LINE_CHARACTERS = 200;
const NAME_CHARACTERS = 80;

export interface Folder {
  path: string;
  files: number;
}

const counts = new WeakMap<Tree, number>();

function filesIn(tree: Tree): number {
  let count = counts.get(tree);
  if (count !== undefined) return count;
  count = 0;
  for (const entry of tree.entries.values()) count += isTree(entry) ? filesIn(entry) : 1;
  counts.set(tree, count);
  return count;
}

/** A folder's subfolders, largest first, and its files. One that holds only another is joined with it. */
export function childrenOf(repository: Repository, path: string): { folders: Folder[]; files: string[] } {
  const tree = repository.entry(path);
  const folders: Folder[] = [];
  const files: string[] = [];
  for (const [raw, entry] of isTree(tree) ? tree.entries : []) {
    const child = resolve(path, fromRaw(raw));
    if (isTree(entry)) folders.push({ path: deepened(repository, child, entry), files: filesIn(entry) });
    else files.push(child);
  }
  const isDotted = (file: string): number => Number(/(^|\/)\.[^/]*$/.test(file));
  return { folders: folders.sort((a, b) => b.files - a.files), files: files.sort((a, b) => isDotted(a) - isDotted(b)) };
}

function deepened(repository: Repository, path: string, { entries }: Tree): string {
  const [[name, only] = []] = entries;
  const goesOn = entries.size === 1 && isTree(only) && repository.maySee(path, "folder");
  return goesOn ? deepened(repository, `${path}/${fromRaw(name!)}`, only) : path;
}

/** A line a folder, for the largest and shallowest that fit. */
export function layoutOf(repository: Repository): string[] {
  const lines: { path: string; text: string }[] = [];
  const open = [{ path: "", depth: 0, weight: 0 }];
  for (let room = LAYOUT_CHARACTERS; open.length > 0 && room >= LINE_CHARACTERS;) {
    const { path, depth } = open.sort((a, b) => a.weight - b.weight).pop()!;
    if (!repository.maySee(path, "folder")) continue;
    const { text, shown } = lineOf(repository, path, depth === 0 ? ROOT_LINE_CHARACTERS : LINE_CHARACTERS);
    lines.push({ path, text });
    room -= text.length + 3;
    const own = shown.filter((folder) => !FOREIGN.test(folder.path) && !/(^|\/)\./.test(folder.path));
    open.push(...own.map((folder) => ({ path: folder.path, depth: depth + 1, weight: folder.files / 4 ** depth })));
  }
  return lines.sort((a, b) => (a.path < b.path ? -1 : 1)).map(({ text }) => text);
}

function lineOf(repository: Repository, path: string, room: number): { text: string; shown: Folder[] } {
  const { folders, files } = childrenOf(repository, path);
  const nameOf = (child: string): string => oneLine(child.slice(path === "" ? 0 : path.length + 1), NAME_CHARACTERS);
  const lead = `${oneLine(path, NAME_CHARACTERS) || "."}/: `;
  const words: string[] = [];
  let left = room - lead.length;
  const add = (word: string): boolean => (left -= word.length + 2) >= 0 && words.push(word) > 0;

  const shown = folders.filter((folder) => add(`${nameOf(folder.path)}/ (${folder.files})`));
  for (const file of files) if (left > 0 && repository.maySee(file, "file")) add(nameOf(file));
  const more = folders.length + files.length - words.length;
  return { text: lead + [...words, ...(more > 0 ? [`${more} more`] : [])].join(", "), shown };
}
