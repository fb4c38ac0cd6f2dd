import { accessSync, constants, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { BelayError, codeOf, messageOf } from "@/server/base/errors";
import type { Settings } from "./settings";

/** Makes BELAY_HOME and a folder in it, both for their owner alone, and gives that folder's path. */
export function ensureHomeFolder(settings: Settings, name: string): string {
  const folder = join(settings.home, name);
  try {
    mkdirSync(dirname(settings.home), { recursive: true });
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, constants.W_OK);
  } catch (error) {
    throw new BelayError(
      "setup",
      `Cannot write to ${folder} (${codeOf(error) ?? messageOf(error)}). Set BELAY_HOME to a folder of your own.`,
      { cause: error },
    );
  }
  return folder;
}
