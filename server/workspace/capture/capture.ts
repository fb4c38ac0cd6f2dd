import { relative } from "node:path";
import type { BlobStore } from "@/server/base/blobs";
import type { Base } from "@/server/run/values";
import { emptyTree } from "../git/objects";
import { isWithin, quotePath, toRaw, type RawPath } from "../paths";
import type { GitAccess } from "../transport/transport";

const PATHS_IN_A_NOTE = 5;

/** What every kind of source needs for its capture. */
export interface Capture {
  ref: string | undefined;
  blobs: BlobStore;
  access: GitAccess;
  /** A private, empty folder that is removed afterwards. */
  scratch: string;
  /** Real absolute paths. */
  exclude: string[];
  /** Paths of the source that the base must not hold. */
  withheld: RawPath[];
}

export function emptyBase(): Base {
  const tree = emptyTree("sha1").id;
  return { kind: "empty", source: null, subfolder: null, ref: null, commit: null, tree, packs: [], notes: [] };
}

/** The excluded paths that lie in the folder, relative to it. */
export function excludedWithin(folder: string, { exclude }: Capture): RawPath[] {
  return exclude.filter((path) => isWithin(path, folder)).map((path) => toRaw(relative(folder, path)));
}

/** One note that names the first few paths, or none when there is no path. */
export function noteOn(paths: RawPath[], text: string): string[] {
  if (paths.length === 0) return [];
  const more = paths.length > PATHS_IN_A_NOTE ? ` and ${paths.length - PATHS_IN_A_NOTE} more` : "";
  return [`${text}: ${paths.slice(0, PATHS_IN_A_NOTE).map(quotePath).join(", ")}${more}.`];
}
