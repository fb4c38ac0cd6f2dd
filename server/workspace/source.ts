import { mkdir, mkdtemp, realpath, stat } from "node:fs/promises";
import { isAbsolute, join, resolve } from "node:path";
import type { BlobStore } from "@/server/base/blobs";
import { BelayError, codeOf } from "@/server/base/errors";
import type { Base } from "@/server/run/values";
import { emptyBase, type Capture } from "./capture/capture";
import { captureFolder } from "./capture/folder";
import { captureRepository, findRepository } from "./capture/repository";
import { captureUrl } from "./capture/url";
import { removeFolder } from "./folders";

/** Stores what a run starts from. `source` is an absolute folder or a git URL; it is only ever read. */
export async function captureBase(input: {
  source: string | undefined;
  ref: string | undefined;
  scratch: string;
  blobs: BlobStore;
  exclude: string[];
}): Promise<Base> {
  const { source, ref, blobs } = input;
  if (source === undefined) {
    if (ref === undefined) return emptyBase();
    throw new BelayError("bad_input", "workspace.ref needs a git repository. Set workspace.source, or remove the ref.");
  }
  if (`${source}${ref}`.includes("\0")) {
    throw new BelayError("bad_input", "workspace.source or workspace.ref holds a NUL character. Remove it.");
  }
  await mkdir(input.scratch, { recursive: true });
  const scratch = await realpath(await mkdtemp(join(input.scratch, "capture-")));
  try {
    const exclude = await Promise.all(input.exclude.map((path) => realpath(path).catch(() => resolve(path))));
    const capture: Capture = { ref, blobs, scratch, exclude: [...exclude, scratch] };
    if (!isAbsolute(source)) return await captureUrl(source, capture);
    const folder = await existingFolder(source);
    const repository = await findRepository(folder);
    return await (repository ? captureRepository(repository, folder, capture) : captureFolder(folder, capture));
  } catch (error) {
    if (codeOf(error) !== "EACCES") throw error;
    throw new BelayError("bad_input", `Cannot read the source ${JSON.stringify(source)}. Check its permissions.`, {
      cause: error,
    });
  } finally {
    await removeFolder(scratch);
  }
}

async function existingFolder(source: string): Promise<string> {
  const stats = await stat(source).catch((error: unknown) => {
    if (!["ENOENT", "ENOTDIR", "ELOOP", "ENAMETOOLONG"].includes(codeOf(error) ?? "")) throw error;
  });
  if (stats?.isDirectory()) return realpath(source);
  const problem = stats ? "is not a folder" : "does not exist";
  const fix = "Point workspace.source at a folder or a git URL.";
  throw new BelayError("bad_input", `The source ${JSON.stringify(source)} ${problem}. ${fix}`);
}
