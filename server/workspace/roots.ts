import { existsSync } from "node:fs";
import { realpath } from "node:fs/promises";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { unescape } from "node:querystring";
import { BelayError } from "@/server/base/errors";
import type { Settings } from "@/server/machine/settings";
import type { Actor } from "@/server/run/records";
import { followLinks } from "./follow-links";
import { reachedFrom } from "./git/reached";
import { isWithin } from "./paths";

const FIX =
  "The dashboard and the API read only the folders that BELAY_ROOTS lists. Stop Belay and start it again with a folder " +
  'that holds this, as in "BELAY_ROOTS=$HOME/projects belay up", or "npm start" in a checkout. ' +
  '"belay run", on the server itself, needs no such list.';
const GUESTS_FIX =
  'Only the first organisation may name the server\'s folders. Give an https URL, or have "belay run" upload your files.';

/** The local paths that a caller may name. */
export interface Roots {
  /** False only for the operator's own command line, which may name any. */
  readonly confines: boolean;
  /** Such a caller has no roots, and git fetches for them without the operator's settings and keys. */
  readonly isGuest?: boolean;
  has(path: string): Promise<boolean>;
  /** Refuses in the same words whether or not the path exists. */
  requirePath(path: string, what: string): Promise<void>;
  /** For a folder or a URL: it, the repository that it lies in, and all that this repository borrows. */
  requireSource(source: string): Promise<void>;
}

export const ANYWHERE: Roots = {
  confines: false,
  has: async () => true,
  requirePath: async () => undefined,
  requireSource: async () => undefined,
};

export async function rootsFor(settings: Settings, { kind }: Pick<Actor, "kind">): Promise<Roots> {
  if (kind === "operator") return ANYWHERE;
  const { isGuest = false } = settings;
  const fix = isGuest ? GUESTS_FIX : FIX;
  const relative = settings.roots.find((root) => !isAbsolute(root));
  if (relative) throw new BelayError("setup", `BELAY_ROOTS lists ${relative}. Give each folder as an absolute path.`);
  const real = (path: string): Promise<string> => realpath(path).catch(() => resolve(path));
  const [home = "", ...listed] = await Promise.all([settings.home, ...settings.roots].map(real));

  async function has(path: string): Promise<boolean> {
    const target = await followLinks(path).catch(() => undefined);
    if (target === undefined || isGuest) return false;
    // Belay's own folder holds its keys. The copies of the bundled demo in it are no secret, and can be run again.
    if (isWithin(target, home)) return isWithin(dirname(target), join(home, "demo"));
    return listed.some((root) => root === "/" || isWithin(target, root));
  }

  async function requirePath(path: string, what: string): Promise<void> {
    if (await has(path)) return;
    throw new BelayError("bad_input", `${what} ${JSON.stringify(path)} is not under a permitted folder. ${fix}`);
  }

  async function requireSource(source: string): Promise<void> {
    const isUrl = source.startsWith("file://");
    if (!isUrl && !isAbsolute(source)) return;
    const path = isUrl ? unescape(source.slice("file://".length)).replace(/^[^/]*/, "") : source;
    await requirePath(path, "The source");
    // For a URL, git also tries the name with ".git" after it.
    const twin = `${path.replace(/\/+$/, "")}.git`;
    for (const folder of isUrl && existsSync(twin) ? [path, twin] : [path]) {
      for await (const reached of reachedFrom(await followLinks(folder))) {
        if (await has(reached)) continue;
        const problem = "belongs to a git repository that is not wholly under the permitted folders";
        throw new BelayError("bad_input", `The source ${JSON.stringify(source)} ${problem}. ${fix}`);
      }
    }
  }

  return { confines: true, isGuest, has, requirePath, requireSource };
}
