import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, realpath, rename, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import { sha256 } from "@/server/base/digest";
import { log } from "@/server/machine/log";
import type { Settings } from "@/server/machine/settings";
import type { RunState } from "@/server/run/state";
import { copyFolder, removeFolder } from "@/server/workspace/folders";
import { removeFiles } from "@/server/workspace/loose-files";

// Tools' caches under a sandbox's HOME, kept for each base. Only what ran on the untouched base ever writes them, and
// every other sandbox gets a copy. Each is keyed by content, so it cannot stand in for a changed file.

const NEEDED_ONLY_BY_SETUP = [".npm/_cacache", ".cache/pip"];
const CACHES = [
  ...NEEDED_ONLY_BY_SETUP,
  ".cache/node/corepack",
  ".local/share/pnpm/store",
  ".cargo/registry",
  "go/pkg/mod",
  ".cache/go-build",
];
const BASES_KEPT = 8;

function folderOf(settings: Settings, { base, contract }: RunState): string {
  return join(settings.home, "caches", sha256(JSON.stringify([base.tree, contract.workspace])).slice(0, 32));
}

/** Fills a new HOME. A cache that cannot be copied whole is left out, which costs only time. */
export async function seedCaches(settings: Settings, run: RunState, home: string): Promise<void> {
  // Its time says when it was last used, which is what clean-up goes by. A new base has no folder yet.
  await utimes(folderOf(settings, run), new Date(), new Date()).catch(() => {});
  for (const cache of CACHES) {
    const kept = join(folderOf(settings, run), encodeURIComponent(cache));
    if (existsSync(kept)) await copyFolder(kept, join(home, cache)).catch(() => removeFolder(join(home, cache)));
  }
}

/** Keeps what a closed sandbox downloaded or compiled. No agent's code and no hidden file may have been in it. */
export async function keepCaches(settings: Settings, run: RunState, home: string): Promise<void> {
  const folder = folderOf(settings, run);
  for (const cache of CACHES) {
    const [made, kept] = [join(home, cache), join(folder, encodeURIComponent(cache))];
    if (!existsSync(made) || existsSync(kept) || (await realpath(made)) !== join(await realpath(home), cache)) continue;
    try {
      await mkdir(folder, { recursive: true, mode: 0o700 });
      await utimes(folder, new Date(), new Date());
      const draft = await mkdtemp(join(folder, "draft-"));
      await copyFolder(made, draft)
        .then(() => rename(draft, kept))
        .finally(() => removeFolder(draft));
      await dropOldest(join(settings.home, "caches"));
    } catch (error) {
      // Another run may have kept the same cache first.
      if (!existsSync(kept)) log.warn({ err: error }, `Could not keep the cache ${cache}.`);
    }
  }
}

/** Each check copies HOME, so what only set-up reads is removed after it. */
export async function dropSetupCaches(home: string): Promise<void> {
  if (existsSync(home)) await removeFiles(home, NEEDED_ONLY_BY_SETUP);
}

async function dropOldest(root: string): Promise<void> {
  const names = await readdir(root);
  if (names.length <= BASES_KEPT) return;
  const dated = await Promise.all(names.map(async (name) => ({ name, time: (await stat(join(root, name))).mtimeMs })));
  for (const { name } of dated.toSorted((a, b) => b.time - a.time).slice(BASES_KEPT)) {
    // Renamed first, so that nobody starts to copy a half-removed cache.
    const doomed = join(root, "..", `caches-dropped-${name}`);
    await rename(join(root, name), doomed);
    await removeFolder(doomed);
  }
}
