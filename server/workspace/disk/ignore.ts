import { BelayError, codeOf } from "@/server/base/errors";
import { describeSize, MAX_IGNORE_FILE_BYTES } from "../limits";
import { childPath, namesOf, quotePath, type RawPath } from "../paths";
import { compileGlob } from "./glob";
import type { OpenFolder } from "./open-folder";
import { contentOf, withFile } from "./reach";

export const IGNORE_FILE = ".gitignore";

/** Names that tools fill by themselves. Ones that a project might use for its source, such as `build`, do not belong. */
export const CACHE_NAMES: ReadonlySet<string> = new Set([
  "node_modules",
  ".pnpm-store",
  ".next",
  ".nuxt",
  ".svelte-kit",
  ".turbo",
  ".parcel-cache",
  ".nyc_output",
  ".eslintcache",
  "__pycache__",
  ".venv",
  ".pytest_cache",
  ".mypy_cache",
  ".ruff_cache",
  ".hypothesis",
  ".tox",
  ".nox",
  ".coverage",
  ".ipynb_checkpoints",
  ".gradle",
  ".DS_Store",
]);

export interface IgnoreRule {
  /** How many names lead to the folder of the rule's file. */
  depth: number;
  negated: boolean;
  foldersOnly: boolean;
  /** Held to the whole path below its folder, not only to the last name. */
  anchored: boolean;
  test: (names: RawPath[]) => boolean;
}

export function parseIgnoreRules(text: RawPath, depth: number): IgnoreRule[] {
  const rules: IgnoreRule[] = [];
  for (const line of text.replace(/^\xef\xbb\xbf/, "").split(/\r?\n|\r$/)) {
    if (line.startsWith("#")) continue;
    const negated = line.startsWith("!");
    const trimmed = withoutTrailingSpaces(negated ? line.slice(1) : line);
    const foldersOnly = trimmed.endsWith("/");
    const pattern = foldersOnly ? trimmed.slice(0, -1) : trimmed;
    if (pattern === "") continue;
    const anchored = pattern.includes("/");
    rules.push({ depth, negated, foldersOnly, anchored, test: compileGlob(pattern.replace(/^\//, "")) });
  }
  return rules;
}

/** The rules of the folder's own ignore file. As in git, one that is unreadable or no regular file has none. */
export async function readIgnoreRules(folder: OpenFolder, path: RawPath): Promise<IgnoreRule[]> {
  try {
    if (!folder.stat(IGNORE_FILE)) return [];
    const rules = await withFile(folder, IGNORE_FILE, (file) => {
      if (file.stats.size <= MAX_IGNORE_FILE_BYTES) {
        return parseIgnoreRules(contentOf(file).toString("latin1"), namesOf(path).length);
      }
      const name = quotePath(childPath(path, IGNORE_FILE));
      throw new BelayError("bad_input", `${name} is larger than ${describeSize(MAX_IGNORE_FILE_BYTES)}. Shorten it.`);
    });
    return rules ?? [];
  } catch (error) {
    if (codeOf(error) === "EACCES") return [];
    throw error;
  }
}

/** Judges the path itself, not the folders above it. The last rule that matches decides. */
export function matchesIgnoreRules(rules: IgnoreRule[], path: RawPath, isFolder: boolean): boolean {
  const names = path.split("/");
  const lastName = names.slice(-1);
  const deciding = rules.findLast(
    (rule) => (isFolder || !rule.foldersOnly) && rule.test(rule.anchored ? names.slice(rule.depth) : lastName),
  );
  return deciding !== undefined && !deciding.negated;
}

function withoutTrailingSpaces(line: RawPath): RawPath {
  let end = 0;
  for (let at = 0; at < line.length; at++) {
    if (line[at] === " ") continue;
    if (line[at] === "\\") at++;
    end = at + 1;
  }
  return line.slice(0, end);
}
