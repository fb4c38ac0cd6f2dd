import { mkdir, mkdtemp, realpath, stat } from "node:fs/promises";
import { isAbsolute, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { BlobStore } from "@/server/base/blobs";
import { BelayError, codeOf } from "@/server/base/errors";
import type { Base } from "@/server/run/values";
import { emptyBase, type Capture } from "./capture/capture";
import { captureFolder } from "./capture/folder";
import { captureRepository, findRepository } from "./capture/repository";
import { captureUrl } from "./capture/url";
import { markWithheld, spellingsOf, withheldWithin } from "./capture/withheld";
import { removeFolder } from "./folders";
import type { GitAccess } from "./transport/transport";

/** Stores what a run starts from. `source` is an absolute folder or a git URL; it is only ever read. */
export async function captureBase(input: {
  source: string | undefined;
  ref: string | undefined;
  scratch: string;
  blobs: BlobStore;
  access: GitAccess;
  exclude: string[];
  /** Absolute paths that the agent must not see. Those inside the source are left out of the base. */
  withhold?: string[];
}): Promise<Base> {
  const { source, ref, blobs, access } = input;
  if (source === undefined) {
    if (ref === undefined) return emptyBase();
    throw new BelayError("bad_input", "workspace.ref needs a git repository. Set workspace.source, or remove the ref.");
  }
  if (`${source}${ref}`.includes("\0")) {
    throw new BelayError("bad_input", "workspace.source or workspace.ref holds a NUL character. Remove it.");
  }
  await access.roots.requireSource(source);
  await mkdir(input.scratch, { recursive: true });
  const scratch = await realpath(await mkdtemp(join(input.scratch, "capture-")));
  try {
    const exclude = await Promise.all(input.exclude.map((path) => realpath(path).catch(() => resolve(path))));
    const folder = isAbsolute(source) ? await existingFolder(source) : undefined;
    const onDisk = folder ?? (await folderOfUrl(source));
    const secret = (await Promise.all((input.withhold ?? []).map(spellingsOf))).flat();
    const withheld = onDisk === undefined ? [] : withheldWithin(onDisk, secret);
    const capture: Capture = { ref, blobs, access, scratch, exclude: [...exclude, scratch], withheld };
    return markWithheld(await (folder ? captureLocal(folder, capture) : captureUrl(source, capture)), withheld);
  } catch (error) {
    if (codeOf(error) !== "EACCES") throw error;
    throw new BelayError("bad_input", `Cannot read the source ${JSON.stringify(source)}. Check its permissions.`, {
      cause: error,
    });
  } finally {
    await removeFolder(scratch);
  }
}

async function captureLocal(folder: string, capture: Capture): Promise<Base> {
  const repository = await findRepository(folder);
  return repository ? captureRepository(repository, folder, capture) : captureFolder(folder, capture);
}

async function folderOfUrl(url: string): Promise<string | undefined> {
  if (!url.startsWith("file:///")) return undefined;
  try {
    return (await realpath(fileURLToPath(url))).replace(/\/\.git$/, "");
  } catch {
    // Git has the better account of a URL that names no folder.
    return undefined;
  }
}

export async function existingFolder(source: string): Promise<string> {
  const stats = await stat(source).catch((error: unknown) => {
    if (!["ENOENT", "ENOTDIR", "ELOOP", "ENAMETOOLONG"].includes(codeOf(error) ?? "")) throw error;
  });
  if (stats?.isDirectory()) return realpath(source);
  const problem = stats ? "is not a folder" : "does not exist";
  const fix = "Point workspace.source at a folder or a git URL.";
  throw new BelayError("bad_input", `The source ${JSON.stringify(source)} ${problem}. ${fix}`);
}
