import type { Stats } from "node:fs";
import { lstat } from "node:fs/promises";
import { join } from "node:path";
import { decodeLeniently } from "@/server/base/decode";
import { BelayError } from "@/server/base/errors";
import { leafAt, MODE, sameLeaf } from "@/server/workspace/git/tree";
import { describeSize } from "@/server/workspace/limits";
import { readFiles } from "@/server/workspace/loose-files";
import { treePath } from "@/server/workspace/paths";
import type { DeclaredContext } from "./context";
import { Concluded } from "./findings";

const MAX_BASE_FILE_BYTES = 8 * 1024 * 1024;

export interface TextFile {
  path: string;
  text: string;
}

/** For `catch`: a file that is over a limit, or is no regular file, is the result's fault. */
export function failOnBadInput(error: unknown): never {
  throw error instanceof BelayError && error.kind === "bad_input" ? new Concluded("failed", error.message) : error;
}

export function missing(pattern: string): Concluded {
  return new Concluded(
    "failed",
    `No file matches ${pattern}. A file that git ignores counts only if a build makes it.`,
  );
}

export async function readTexts(folder: string, pattern: string, limitBytes: number): Promise<TextFile[]> {
  const files = await readFiles(folder, pattern, limitBytes).catch(failOnBadInput);
  if (files.length === 0) throw missing(pattern);
  return files.map(({ path, bytes }) => {
    try {
      return { path, text: new TextDecoder("utf-8", { fatal: true }).decode(bytes) };
    } catch {
      throw new Concluded("failed", `${path} is not UTF-8 text.`);
    }
  });
}

/** What stands at a literal path, reached through no symlink and no `..`. */
export async function statInside(folder: string, path: string): Promise<Stats | undefined> {
  let at = folder;
  let stats = await lstat(at);
  for (const name of path.split("/")) {
    if (name === ".." || !stats.isDirectory()) return undefined;
    at = join(at, name);
    const next = await lstat(at).catch(() => undefined);
    if (!next) return undefined;
    stats = next;
  }
  return stats;
}

/** A schema or data that the contract names. It comes from the base, where the agent cannot have changed it. */
export async function readFromBase({ store, run }: DeclaredContext, path: string): Promise<string> {
  const isLink = leafAt(await store.readTree(run.base.tree), treePath(path))?.mode === MODE.symlink;
  const bytes = isLink ? undefined : await store.readFile(run.base.tree, path);
  if (!bytes) throw new Concluded("no_evidence", `${path} is not a file in the base. Commit it before the run.`);
  if (bytes.length <= MAX_BASE_FILE_BYTES) return decodeLeniently(bytes);
  throw new Concluded("no_evidence", `${path} is over the limit of ${describeSize(MAX_BASE_FILE_BYTES)}.`);
}

/** Tells whether a path is a file of the base that the work left as it was. */
export async function untouchedIn({ store, run }: DeclaredContext): Promise<(path: string) => boolean> {
  const [base, result] = await Promise.all([store.readTree(run.base.tree), store.readTree(run.tree)]);
  return (path) => {
    const before = leafAt(base, treePath(path));
    return before !== undefined && sameLeaf(before, leafAt(result, treePath(path)));
  };
}

export async function untouchedRisks(context: DeclaredContext, paths: string[]): Promise<string[]> {
  const untouched = paths.every(await untouchedIn(context));
  return untouched ? ["The work changed no file that it reads, so it proves nothing about the change."] : [];
}
