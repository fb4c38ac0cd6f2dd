import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** The folder that Belay is installed in, whether this code runs from source or from the bundle. */
export function packageRoot(): string {
  let folder = dirname(fileURLToPath(import.meta.url));
  while (!existsSync(join(folder, "bin", "belay"))) {
    if (dirname(folder) === folder) throw new Error("Belay's own folder was not found above its code.");
    folder = dirname(folder);
  }
  return folder;
}
