import { folderOf, nameOf } from "@/server/base/text-tree";
import { oneLine } from "@/server/base/visible";
import type { Repository } from "../repository";
import { languageOf } from "./languages";
import { FOREIGN } from "./layout";
import { outlineOf, type Definition } from "./outline";

export const TEST_CODE: RegExp =
  /(^|\/)(tests?|__tests__|e2e|spec|testing|examples?|bench)\/|(^|\/)(test_|conftest\.)|[._](test|spec|min|d)\.\w+$/;

const SAMPLED_FILES = 400;
const SYMBOL_CHARACTERS = 1700;
const NAMES_PER_FILE = 8;
/** Parsing is most of what a first map costs. */
const MAX_PARSED_CHARACTERS = 250_000;
const MAX_PARSED_FILES = 60;
const MAX_FILE_CHARACTERS = 100_000;
const IMPORTS_WITHIN = 6000;
const QUOTED_IMPORT = /(?:\bfrom |\bimport |require\(|#include |^\t)["']([^"'\n]{1,200})["']/gm;
const BARE_IMPORT = /^(?:from|import|use|pub use) ([\w.:\\]+)(?: import \w+|[;{]|$)/gm;

export interface FileSymbols {
  path: string;
  names: string[];
  /** How many more it has. */
  more: number;
}

export function symbolLine({ path, names, more }: FileSymbols): string {
  return `${oneLine(path, 120)}: ${[...names, ...(more > 0 ? [`${more} more`] : [])].join(", ")}`;
}

/** What a file offers to others, or all that it defines at the top when it offers nothing. */
export function symbolsOf(path: string, definitions: Definition[]): FileSymbols {
  const top = definitions.filter(({ depth }) => depth === 0);
  const offered = top.filter(({ isPublic }) => isPublic);
  const names = [...new Set((offered.length > 0 ? offered : top).map(({ name }) => oneLine(name, 60)))];
  return { path, names: names.slice(0, NAMES_PER_FILE), more: Math.max(0, names.length - NAMES_PER_FILE) };
}

/** The symbols of the entry points and of the files that others import most. */
export async function mainSymbols(
  repository: Repository,
  entries: string[],
  warnings: string[],
): Promise<FileSymbols[]> {
  const sources = repository.paths.filter((path) => languageOf(path) && !FOREIGN.test(path) && !TEST_CODE.test(path));
  const ranked = [...new Set([...entries.filter(languageOf).slice(0, 3), ...(await byImports(repository, sources))])];
  const chosen = ranked.slice(0, MAX_PARSED_FILES).filter((path) => repository.maySee(path, "file"));
  const texts = await Promise.all(chosen.map((path) => repository.text(path)));

  const found: FileSymbols[] = [];
  let [room, parsable] = [SYMBOL_CHARACTERS, MAX_PARSED_CHARACTERS];
  for (const [index, read] of texts.entries()) {
    const path = chosen[index]!;
    if (read.ok && read.text.length > Math.min(parsable, MAX_FILE_CHARACTERS)) continue;
    const outline = read.ok ? await outlineOf(path, read.text) : read;
    if (read.ok) parsable -= read.text.length;
    if (!outline.ok) {
      if (outline.problem !== "is not a file")
        warnings.push(`${path} ${outline.problem}, so the map lacks its symbols.`);
      continue;
    }
    const symbols = symbolsOf(path, outline.definitions);
    if (symbols.names.length === 0) continue;
    if ((room -= symbolLine(symbols).length + 3) < 0) break;
    found.push(symbols);
  }
  return found;
}

/** An even sample of the files votes with its imports. They are matched by name alone, which is enough for an order. */
async function byImports(repository: Repository, sources: string[]): Promise<string[]> {
  const stride = Math.ceil(sources.length / SAMPLED_FILES);
  const heads = await Promise.all(
    sources.filter((_, index) => index % stride === 0).map((path) => repository.head(path)),
  );
  const votes = new Map<string, number>();
  for (const content of heads) {
    const text = content?.head.toString("utf8", 0, IMPORTS_WITHIN) ?? "";
    const quoted = Array.from(text.matchAll(QUOTED_IMPORT), ([, module]) =>
      module!
        .split("/")
        .slice(-2)
        .join("/")
        .replace(/\.\w+$/, ""),
    );
    const bare = Array.from(text.matchAll(BARE_IMPORT), ([, module]) => module!.split(/[.:\\]+/)).flat();
    for (const name of new Set([...quoted, ...quoted.map(nameOf), ...bare]))
      votes.set(name, (votes.get(name) ?? 0) + 1);
  }
  const modules = sources.map((path) => ({ path, module: moduleOf(path) }));
  const namesakes = new Map<string, number>();
  for (const { module } of modules) namesakes.set(nameOf(module), (namesakes.get(nameOf(module)) ?? 0) + 1);
  const scored = modules.map(({ path, module }) => {
    const byName = (votes.get(nameOf(module)) ?? 0) / namesakes.get(nameOf(module))!;
    const byFolder = path.endsWith(".go") ? 0 : (votes.get(module.split("/").slice(-2).join("/")) ?? 0);
    return { path, score: Math.max(byName, byFolder) + 1 / (1 + path.split("/").length) };
  });
  return scored.sort((a, b) => b.score - a.score).map(({ path }) => path);
}

/** The path by which other files import it. */
function moduleOf(path: string): string {
  return /(^|\/)(index|__init__|mod)\.\w+$|\.go$/.test(path) ? folderOf(path) : path.replace(/\.\w+$/, "");
}
