import { sha256 } from "@/server/base/digest";
import { oneLine } from "@/server/base/visible";
import { decodeText } from "@/server/project/text";
import { componentOf, type Component } from "./components";

export const MAX_HARNESS_FILES = 500;
export const MAX_HARNESS_BYTES: number = 2 * 1024 * 1024;

/** Kept byte for byte as it was saved. */
export interface HarnessFile {
  path: string;
  bytes: Uint8Array;
  executable: boolean;
}

/** A file without its content. */
export interface ManifestEntry {
  path: string;
  digest: string;
  size: number;
  executable: boolean;
}

export interface HarnessProblem {
  path: string;
  line?: number;
  column?: number;
  reason: string;
}

export function problemLine({ path, line, column, reason }: HarnessProblem): string {
  return `${oneLine(path, 300)}${line === undefined ? ":" : `:${line}:${column}`} ${reason}`;
}

export function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : Number(a.path > b.path);
}

export function manifestOf(files: HarnessFile[]): ManifestEntry[] {
  return files
    .map(({ path, bytes, executable }) => ({ path, digest: sha256(bytes), size: bytes.length, executable }))
    .toSorted(byPath);
}

/** A version's address. Equal files give an equal digest in any project. */
export function digestOf(manifest: ManifestEntry[]): string {
  return sha256(JSON.stringify(manifest.map(({ path, executable, digest }) => [path, executable, digest])));
}

/** With no BOM and with LF. Undefined for a binary file. */
export function textOf({ bytes }: Pick<HarnessFile, "bytes">): string | undefined {
  return decodeText(bytes)?.text;
}

export function withoutComponents(files: HarnessFile[], components: Component[]): HarnessFile[] {
  return files.filter(({ path }) => !components.some((component) => component === componentOf(path)));
}
