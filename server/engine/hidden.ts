import { readdir, readFile, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, join, posix, resolve } from "node:path";
import type { BlobStore } from "@/server/base/blobs";
import { BelayError } from "@/server/base/errors";
import type { Contract } from "@/server/contract/contract";
import { decodeContract, MAX_CONTRACT_BYTES } from "@/server/contract/decode";
import { DEFAULTS_FILE, hasSameTerms } from "@/server/contract/project-defaults";
import type { HiddenFile } from "@/server/run/values";
import { checkHiddenSize, hiddenRefusal } from "@/server/workspace/hidden-source";
import type { LooseFile } from "@/server/workspace/loose-files";
import { ancestorsOf, isRefusedByGit, toRaw } from "@/server/workspace/paths";

export interface HiddenSource {
  check: string;
  /** In the verifier's copy. */
  path: string;
  /** Absolute. */
  source: string;
}

export function hiddenSourcesOf(contract: Contract, directory: string | undefined): HiddenSource[] {
  return contract.acceptance.checks.flatMap(({ name, hidden }) =>
    Object.entries(hidden).map(([path, written]) => ({ check: name, path, source: locate(written, directory) })),
  );
}

/** Stores every hidden file, so that nothing that happens to its source afterwards reaches the run. */
export async function storeHidden(
  sources: HiddenSource[],
  read: (source: string, of: HiddenSource) => Promise<LooseFile[]>,
  blobs: BlobStore,
): Promise<HiddenFile[]> {
  const stored: HiddenFile[] = [];
  let total = 0;
  for (const { check, path: target, source } of sources) {
    const files = await read(source, { check, path: target, source });
    if (files.every(({ bytes }) => bytes.length === 0)) {
      throw hiddenRefusal(source, "is empty. Put the check's files there.");
    }
    for (const { path, bytes, executable = false } of files) {
      checkHiddenSize(source, stored.length + 1, (total += bytes.length));
      stored.push({ check, path: placeOf(check, target, path, source), blob: await blobs.put(bytes), executable });
    }
  }
  refuseClashes(stored);
  return stored;
}

/** The files of the folder that hold this contract, and with it the commands of its hidden checks. */
export async function copiesOfContract(text: string, directory: string | undefined): Promise<string[]> {
  if (directory === undefined) return [];
  // As UTF-8 or UTF-16, with or without a byte-order mark.
  const sizes = [0, 3].map((mark) => Buffer.byteLength(text) + mark).concat(text.length * 2, text.length * 2 + 2);
  const copies: string[] = [];
  for (const name of await readdir(directory).catch(() => [])) {
    const path = join(directory, name);
    const stats = await stat(path).catch(() => undefined);
    if (!stats?.isFile() || !(sizes.includes(stats.size) || isDefaults(name, stats.size))) continue;
    const content = await readFile(path)
      .then(decodeContract)
      .catch(() => undefined);
    if (content === text || (name === DEFAULTS_FILE && content && hasSameTerms(content, text))) copies.push(path);
  }
  return copies;
}

function isDefaults(name: string, size: number): boolean {
  return name === DEFAULTS_FILE && size <= MAX_CONTRACT_BYTES;
}

function locate(written: string, directory: string | undefined): string {
  if (written.includes("\0")) throw hiddenRefusal(written, "holds a NUL character. Remove it.");
  if (written.startsWith("~/")) return resolve(homedir(), written.slice(2));
  if (directory !== undefined || isAbsolute(written)) return resolve(directory ?? "/", written);
  throw hiddenRefusal(written, "is relative, but this contract has no folder. Give an absolute path on the server.");
}

function placeOf(check: string, target: string, path: string, source: string): string {
  // A single file with a folder as its target keeps its name.
  const inner = path === "" && /(^\.?|\/)$/.test(target) ? posix.basename(source) : path;
  const place = posix.join(target, inner);
  const isUnsafe = (name: string): boolean => ["", ".", ".."].includes(name) || isRefusedByGit(toRaw(name));
  if (!place.includes("\0") && !place.split("/").some(isUnsafe)) return place;
  const problem = `The check "${check}" puts a hidden file at ${JSON.stringify(place)}`;
  throw new BelayError("bad_input", `${problem}. Give a path inside the workspace, outside .git.`);
}

function refuseClashes(files: HiddenFile[]): void {
  const keys = files.map(({ check, path }) => `${check}\0${path}`);
  const taken = new Set(keys);
  const clash = files.find(
    ({ check, path }, index) =>
      keys.indexOf(`${check}\0${path}`) < index || ancestorsOf(path).some((parent) => taken.has(`${check}\0${parent}`)),
  );
  if (!clash) return;
  const problem = `Two hidden sources of the check "${clash.check}" meet at ${JSON.stringify(clash.path)}`;
  throw new BelayError("bad_input", `${problem}. Give each a path of its own.`);
}
