import { cp, readFile, rm } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { packageRoot } from "@/server/machine/package-root";
import { programCache } from "@/server/machine/program-search";
import type { Settings } from "@/server/machine/settings";
import type { Kit } from "@/server/sandbox/sandbox";
import { layFiles, readFiles } from "@/server/workspace/loose-files";

/** Puts playwright-core in a folder that a sandbox sees. Resolves with the path that starts Chromium there. */
export async function layChromium(installed: string, kit: Kit, settings: Settings): Promise<string> {
  const library = dirname(createRequire(join(packageRoot(), "package.json")).resolve("playwright-core/package.json"));
  const files = await readFiles(library, "**", Infinity);
  await layFiles(
    kit.folder,
    files.map((file) => ({ ...file, path: `node_modules/playwright-core/${file.path}` })),
  );
  return offerChromium(installed, kit, settings);
}

/** A sandbox sees the system's Chromium where it is. One that Belay unpacked into its cache has to be copied in. */
async function offerChromium(installed: string, { folder, seenAt }: Kit, settings: Settings): Promise<string> {
  if (!installed.startsWith(`${programCache(settings)}/`)) return installed;
  const unpacked = dirname(dirname(installed));
  const inside = `${seenAt}/chromium`;
  await rm(join(folder, "chromium"), { recursive: true, force: true });
  await cp(join(unpacked, "root"), join(folder, "chromium/root"), { recursive: true, verbatimSymlinks: true });
  const launcher = await readFile(installed);
  if (launcher.subarray(0, 2).toString() !== "#!") return `${inside}/root/usr/lib/chromium/chromium`;
  const bytes = Buffer.from(launcher.toString().replaceAll(unpacked, inside));
  await layFiles(folder, [{ path: "launch-chromium", bytes, executable: true }]);
  return `${seenAt}/launch-chromium`;
}
