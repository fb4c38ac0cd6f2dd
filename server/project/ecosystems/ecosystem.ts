import type { Tree } from "@/server/base/text-tree";
import type { Stage } from "@/server/contract/stages";

/** An acceptance item, as a contract would have it. */
export interface DetectedCheck {
  name: string;
  run: string;
  stage: Stage;
  report?: string;
  build?: true;
}

export type EcosystemName = "npm" | "pnpm" | "yarn" | "uv" | "poetry" | "pip" | "go" | "cargo" | "make";

/** What one folder's manifests say. Commands and paths are relative to that folder. */
export interface Finding {
  name: EcosystemName;
  setup: string[];
  /** A check with `within` runs in that subfolder. */
  checks: (DetectedCheck & { within?: string })[];
  /** The files where its programs start. */
  entries: string[];
  notes: string[];
}

export interface Ecosystem {
  manifest: RegExp;
  /** Whether the commands of a folder already cover the manifests in its subfolders. */
  coversSubfolders(files: Tree): boolean | Promise<boolean>;
  examine(files: Tree): Promise<Finding | undefined>;
}

export function subtree(files: Tree, folder: string): Tree {
  if (folder === "") return files;
  const prefix = `${folder}/`;
  const inside = [...files.paths].filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
  return { paths: new Set(inside), text: (path) => files.text(prefix + path) };
}

export function pathsLike(files: Tree, pattern: RegExp): string[] {
  return [...files.paths].filter((path) => pattern.test(path));
}

export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

export function unreadable(manifest: string): string {
  return `${manifest} cannot be parsed, so its commands are not known.`;
}
