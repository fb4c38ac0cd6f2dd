import { link, mkdir, readdir, readFile, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { BelayError } from "@/server/base/errors";
import { writePrivateFile } from "@/server/machine/private-file";
import type { Settings } from "@/server/machine/settings";
import { unlessGone } from "@/server/retention/folder-age";
import { damaged, type Part } from "./format";

const KEY_SETTINGS = ["BELAY_SIGNING_KEY", "BELAY_ENCRYPTION_KEY"];

const folderOf = ({ home }: Settings): string => join(home, "keys");

export function keySettingsOf({ env }: Settings): string[] {
  return KEY_SETTINGS.filter((name) => env[name]?.trim());
}

/** Every file in the keys folder. A link is followed, because a key may be mounted through one. */
export async function* keyParts(settings: Settings): AsyncGenerator<Part> {
  const names = await readdir(folderOf(settings), { recursive: true }).catch(unlessGone);
  for (const name of names?.toSorted() ?? []) {
    const path = join(folderOf(settings), name);
    const bytes = (await stat(path).catch(unlessGone))?.isFile() && (await readFile(path).catch(unlessGone));
    if (bytes) yield { kind: "key", name, bytes };
  }
}

/** The keys that this machine lacks. No key is ever replaced, because it may be the only copy. */
export async function missingKeys(settings: Settings, keys: Part[]): Promise<Part[]> {
  const missing: Part[] = [];
  for (const key of keys) {
    if (key.name.split("/").some((part) => /^\.{0,2}$|\0/.test(part))) throw damaged();
    const path = join(folderOf(settings), key.name);
    const present = await readFile(path).catch(unlessGone);
    if (!present) missing.push(key);
    else if (!present.equals(key.bytes)) {
      const fix = "Move it away, or set BELAY_HOME to a new folder.";
      throw new BelayError("conflict", `Nothing was restored: ${path} is another key than the backup's. ${fix}`);
    }
  }
  return missing;
}

/** Gives the function that takes the key away again. */
export async function writeKey(settings: Settings, { name, bytes }: Part): Promise<() => Promise<void>> {
  const path = join(folderOf(settings), name);
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  await writePrivateFile(path, bytes, link);
  return () => rm(path, { force: true });
}
