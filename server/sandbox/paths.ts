import { readdirSync, readFileSync, realpathSync, statSync, type Dirent } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import type { Environment } from "@/server/machine/settings";

/** Whether `path` is `folder` or lies under it. Both are absolute and normalised. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? "/" : `${folder}/`);
}

export function operatorHome(env: Environment): string {
  return resolve(env.HOME || homedir());
}

/** The absolute entries of PATH, in order, once each. */
export function pathFolders(env: Environment): string[] {
  const entries = (env.PATH ?? "").split(":").filter((entry) => isAbsolute(entry));
  return [...new Set(entries.map((entry) => resolve(entry)))];
}

export function findInFolders(name: string, folders: string[]): string | undefined {
  return folders.map((folder) => join(folder, name)).find(isFile);
}

// These look at optional parts of the operator's machine, where absent and unreadable mean the same.

export function realPath(path: string): string | undefined {
  return orNothing(() => realpathSync.native(path));
}

export function isFolder(path: string): boolean {
  return orNothing(() => statSync(path).isDirectory()) ?? false;
}

export function isFile(path: string): boolean {
  return orNothing(() => statSync(path).isFile()) ?? false;
}

export function entriesOf(folder: string): Dirent[] {
  return orNothing(() => readdirSync(folder, { withFileTypes: true })) ?? [];
}

export function textOf(path: string | undefined): string {
  return (path && isFile(path) && orNothing(() => readFileSync(path, "utf8"))) || "";
}

export function orNothing<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
