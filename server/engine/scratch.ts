import { mkdir, mkdtemp, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { BlobStore } from "@/server/base/blobs";
import { sha256 } from "@/server/base/digest";
import { ensureHomeFolder } from "@/server/machine/home";
import type { Settings } from "@/server/machine/settings";
import { removeOrLeave } from "./run-folder";

/** A folder, and blobs that lie in it, for work that is no run and stores nothing. */
export interface Scratch {
  folder: string;
  blobs: BlobStore;
}

/** `behind` has the blobs that the scratch was not given, such as those of an upload. */
export async function withScratch<Result>(
  settings: Settings,
  use: (scratch: Scratch) => Promise<Result>,
  behind?: BlobStore,
): Promise<Result> {
  const folder = await mkdtemp(join(ensureHomeFolder(settings, "scratch"), "passing-"));
  const blobFolder = join(folder, "blobs");
  const blobs: BlobStore = {
    async put(bytes) {
      const digest = sha256(bytes);
      await writeFile(join(blobFolder, digest), bytes);
      return digest;
    },
    get: (digest) =>
      readFile(join(blobFolder, digest)).catch((error: unknown) => behind?.get(digest) ?? Promise.reject(error)),
  };
  try {
    await mkdir(blobFolder, { mode: 0o700 });
    return await use({ folder, blobs });
  } finally {
    await removeOrLeave(folder);
  }
}
