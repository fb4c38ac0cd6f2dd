import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { BlobStore } from "@/server/base/blobs";
import { MAX_BLOB_BYTES } from "../limits";
import { rawBytes, type RawPath } from "../paths";
import { git, streamGit } from "./command";
import { joinPacks } from "./join-packs";
import type { Objects } from "./objects";

/** Names the packs whose objects are all in the repository, one a line. */
const PRESENT_PACKS = "belay-packs";
const UNPACK_OBJECTS = ["unpack-objects", "-q"];
const PACK_OBJECTS = ["pack-objects", "--stdout", "--quiet", "--delta-base-offset", "--threads=1"];

/** Stores what a tree holds, less what the tree `stored` does. Returns the blobs that, joined in order, make one git pack. */
export function saveTreePack(objects: Objects, tree: string, blobs: BlobStore, stored?: string): Promise<string[]> {
  const request = stored ? `${tree}\n^${stored}\n` : `${tree}\n`;
  return savePieces(streamGit(objects.context, [...PACK_OBJECTS, "--revs", "--window=0"], request), blobs);
}

/** Stores the `added` objects, by id, as deltas against what `previousTree` has at the same path. */
export async function saveDeltaPack(
  objects: Objects,
  previousTree: string,
  added: Map<string, RawPath>,
  blobs: BlobStore,
): Promise<string[]> {
  // The path is only a hint, and git reads it up to a line's end or about 1,000 bytes.
  const lines = [...added].map(([id, path]) => `${id} ${path.replaceAll("\n", "?").slice(0, 900)}\n`);
  const request = rawBytes(`-${previousTree}\n${lines.join("")}`);
  const pieces = await savePieces(streamGit(objects.context, PACK_OBJECTS, request), blobs);
  markPresent(objects, pieces);
  return pieces;
}

/** Reads the packs that the repository lacks. Each may hold deltas against the ones before it. */
export async function loadPacks(objects: Objects, base: string[], later: string[][], blobs: BlobStore): Promise<void> {
  const list = join(objects.gitDir, PRESENT_PACKS);
  const present = new Set(existsSync(list) ? readFileSync(list, "latin1").split("\n") : []);
  const isMissing = (pieces: string[]): boolean => pieces.length > 0 && !present.has(pieces.join());
  if (isMissing(base)) {
    await git(objects.context, ["index-pack", "--stdin"], readPieces(base, blobs));
    markPresent(objects, base);
  }
  await unpack(objects, later.filter(isMissing), blobs);
}

/** Checkpoints are unpacked, because git slows down with every pack that it has to search. Small ones share a process. */
async function unpack(objects: Objects, packs: string[][], blobs: BlobStore): Promise<void> {
  let waiting: { pieces: string[]; bytes: Uint8Array }[] = [];
  let size = 0;
  const flush = async (): Promise<void> => {
    if (waiting.length === 0) return;
    await git(
      objects.context,
      UNPACK_OBJECTS,
      joinPacks(
        waiting.map(({ bytes }) => bytes),
        objects.hash,
      ),
    );
    for (const { pieces } of waiting) markPresent(objects, pieces);
    [waiting, size] = [[], 0];
  };
  for (const pieces of packs) {
    const [first = "", ...more] = pieces;
    if (more.length > 0) {
      await flush();
      await git(objects.context, UNPACK_OBJECTS, readPieces(pieces, blobs));
      markPresent(objects, pieces);
      continue;
    }
    const bytes = await blobs.get(first);
    waiting.push({ pieces, bytes });
    size += bytes.length;
    if (size > MAX_BLOB_BYTES) await flush();
  }
  await flush();
}

function markPresent(objects: Objects, pieces: string[]): void {
  appendFileSync(join(objects.gitDir, PRESENT_PACKS), `${pieces.join()}\n`);
}

async function savePieces(pack: AsyncIterable<Buffer>, blobs: BlobStore): Promise<string[]> {
  const digests: string[] = [];
  let chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of pack) {
    chunks.push(chunk);
    size += chunk.length;
    if (size <= MAX_BLOB_BYTES) continue;
    const joined = Buffer.concat(chunks);
    digests.push(await blobs.put(joined.subarray(0, MAX_BLOB_BYTES)));
    chunks = [joined.subarray(MAX_BLOB_BYTES)];
    size -= MAX_BLOB_BYTES;
  }
  digests.push(await blobs.put(Buffer.concat(chunks)));
  return digests;
}

async function* readPieces(digests: string[], blobs: BlobStore): AsyncGenerator<Uint8Array> {
  for (const digest of digests) yield await blobs.get(digest);
}
