import { posix } from "node:path";
import type { OpenFolder } from "../disk/open-folder";
import { withFolder } from "../disk/reach";
import { fromRaw, isWithin, namesOf, toRaw, type RawPath } from "../paths";
import { malformedPath, outside, refusalFor, refuse, type Refusal } from "./operation";

/** Where the sandbox mounts the workspace. */
const MOUNT = "/workspace";
const MAX_SYMLINKS = 40;

/** The real path, relative to the workspace, that an agent's path names. The target need not exist. */
export async function resolvePath(folder: string, path: string): Promise<{ ok: true; path: string } | Refusal> {
  const raw = toRaw(path);
  try {
    return malformedPath(raw) ?? (await withFolder(folder, "as-is", (root) => follow(root, raw)));
  } catch (error) {
    return refusalFor(error, raw);
  }
}

/** The path as `resolvePath` would give it if it met no symbolic link. One that leads outside still does. */
export function withoutMount(path: string): string {
  const plain = posix.normalize(path);
  return isWithin(plain, MOUNT) ? posix.relative(MOUNT, plain) || "." : plain;
}

function follow(root: OpenFolder, path: RawPath): { ok: true; path: string } | Refusal {
  const walked: { name: RawPath; folder: OpenFolder | undefined }[] = [];
  const pending: RawPath[] = [];
  const returnToRoot = (): void => walked.splice(0).forEach((step) => step.folder?.close());
  const goTo = (target: RawPath): boolean => {
    const absolute = target.startsWith("/");
    if (absolute && !isWithin(target, MOUNT)) return false;
    if (absolute) returnToRoot();
    pending.push(...namesOf(absolute ? target.slice(MOUNT.length) : target).reverse());
    return true;
  };

  try {
    if (!goTo(path)) return outside(fromRaw(path));
    for (let symlinks = 0, name = pending.pop(); name !== undefined; name = pending.pop()) {
      if (name === "..") {
        if (walked.length === 0) return outside(fromRaw(path));
        walked.pop()?.folder?.close();
        continue;
      }
      const parent = walked.length === 0 ? root : walked.at(-1)?.folder;
      const target = parent?.readLink(name);
      if (!target) walked.push({ name, folder: parent?.openFolder(name) });
      else if (++symlinks > MAX_SYMLINKS) return refuse(`${JSON.stringify(fromRaw(path))} leads into a symlink loop.`);
      else if (!goTo(target.toString("latin1"))) return outside(fromRaw(path));
    }
    const resolved = walked.map((step) => step.name).join("/");
    return malformedPath(resolved) ?? { ok: true, path: fromRaw(resolved) || "." };
  } finally {
    returnToRoot();
  }
}
