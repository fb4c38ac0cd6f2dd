import { rename, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { DAY_MS } from "@/server/base/durations";
import { removeFolder } from "@/server/workspace/folders";
import { isOlderThan, namesIn, unlessGone } from "./folder-age";
import type { Sweep } from "./sweep-blobs";

/** Far longer than any capture, diff or discovery takes, so only a killed process leaves one this old. */
const SCRATCH_MS = DAY_MS;
const UNUSED_CACHE_MS = 30 * DAY_MS;
const DROPPED_CACHE = "caches-dropped-";

/** Removes what killed processes left under BELAY_HOME, and tool caches and maps that nothing uses. Gives their paths. */
export async function sweepScratch(home: string, { dryRun, stop }: Sweep): Promise<string[]> {
  const inside = async (folder: string, lead: string = ""): Promise<string[]> =>
    (await namesIn(folder)).filter((name) => name.startsWith(lead)).map((name) => join(folder, name));
  const removed: string[] = [];
  const removeOld = async (paths: string[], ageMs: number, remove = removeFolder): Promise<void> => {
    for (const path of paths) {
      stop.throwIfAborted();
      if (!(await isOlderThan(path, ageMs))) continue;
      if (!dryRun) await remove(path);
      removed.push(path);
    }
  };

  await removeOld(await inside(join(home, "scratch")), SCRATCH_MS);
  await removeOld(await inside(join(home, "discoveries")), SCRATCH_MS);
  await removeOld(await inside(home, DROPPED_CACHE), SCRATCH_MS);
  await removeOld(await inside(join(home, "maps")), UNUSED_CACHE_MS, (file) => rm(file, { force: true }));
  const caches = await inside(join(home, "caches"));
  await removeOld(caches, UNUSED_CACHE_MS, async (cache) => {
    // Renamed first, so that nobody starts to copy a half-removed cache.
    const dropped = join(home, DROPPED_CACHE + basename(cache));
    await rename(cache, dropped).catch(unlessGone);
    await removeFolder(dropped);
  });
  for (const cache of caches.filter((each) => !removed.includes(each))) {
    await removeOld(await inside(cache, "draft-"), SCRATCH_MS);
  }
  return removed;
}
