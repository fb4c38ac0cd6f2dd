import { posix } from "node:path";

type Read = (path: string) => Promise<Uint8Array | undefined>;

/** The files of the base or of the result. Each is read at most once. */
export interface Tree {
  paths: ReadonlySet<string>;
  text(path: string): Promise<string | undefined>;
}

export function treeOf(paths: Iterable<string>, read: Read): Tree {
  const known = new Set(paths);
  const texts = new Map<string, Promise<string | undefined>>();
  const decode = async (path: string): Promise<string | undefined> => {
    const bytes = known.has(path) ? await read(path) : undefined;
    return bytes && new TextDecoder().decode(bytes);
  };
  return {
    paths: known,
    text(path) {
      if (!texts.has(path)) texts.set(path, decode(path));
      return texts.get(path)!;
    },
  };
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The root folder is the empty string. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function resolve(folder: string, path: string): string {
  return path.startsWith("/") ? path : posix.join(folder, path).replace(/^\.$|^\.\/$|\/$/, "");
}

export function isWithin(path: string, folder: string): boolean {
  return folder === "" || path === folder || path.startsWith(`${folder}/`);
}

/** The folder, then each one above it up to the root. */
export function upFrom(folder: string): string[] {
  return folder === "" ? [""] : [folder, ...upFrom(folderOf(folder))];
}
