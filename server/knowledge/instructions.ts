import { posix } from "node:path";
import { boundText } from "@/server/base/bounded-text";
import { folderOf, resolve } from "@/server/base/text-tree";
import { supersessionOf } from "@/server/project/text";
import type { InstructionFile } from "@/server/run/knowledge";
import { isTree } from "@/server/workspace/git/tree";
import { describeSize } from "@/server/workspace/limits";
import { FOREIGN } from "./map/layout";
import type { Repository } from "./repository";

const INSTRUCTION_FILE = /(^|\/)(agents|claude)\.md$/i;
const CLAUDE_FILE = /(^|\/)claude\.md$/i;
const ROOT_BYTES = 24 * 1024;
const FOLDER_BYTES = 8 * 1024;
const LEAST_USEFUL_BYTES = 512;
const MAX_FOLDERS = 500;
const MAX_IMPORT_DEPTH = 5;
const MAX_IMPORTS = 50;
const CODE = /^ *(```|~~~)[^]*?(?:^ *\1|$(?![^]))|`[^`\n]*`/gm;
const IMPORT = /(?<=^|\s)@((?:\\ |[^\s`])+)/g;

/** The folders below the root that have instruction files, the shallowest first. */
export function foldersWithInstructions(repository: Repository, warnings: string[]): string[] {
  const files = repository.paths.filter((path) => INSTRUCTION_FILE.test(path) && !FOREIGN.test(path));
  const folders = [...new Set(files.filter((path) => repository.maySee(path, "file")).map(folderOf))].filter(
    (folder) => folder !== "" && folder !== ".claude",
  );
  if (folders.length > MAX_FOLDERS) {
    warnings.push(`${folders.length} folders have instruction files. Only the ${MAX_FOLDERS} nearest the root count.`);
  }
  folders.sort((a, b) => a.split("/").length - b.split("/").length);
  return folders.slice(0, MAX_FOLDERS).filter((folder) => repository.maySee(folder, "folder"));
}

/** A folder's AGENTS.md and CLAUDE.md, with what the latter imports. A text that is `known` is not given again. */
export async function instructionsOf(
  repository: Repository,
  folder: string,
  { known, warnings }: { known: InstructionFile[]; warnings: string[] },
): Promise<InstructionFile[]> {
  const limit = folder === "" ? ROOT_BYTES : FOLDER_BYTES;
  const found: InstructionFile[] = [];
  const [taken, expanded] = [new Set(known.map(({ path }) => path)), new Set<string>()];
  let [room, imports] = [limit, 0];

  const keep = (path: string, text: string): void => {
    if (taken.has(path) || text === "" || found.some((file) => file.text === text)) return;
    taken.add(path);
    const size = Buffer.byteLength(text);
    const excess = `${path} takes its folder's instructions over the limit of ${describeSize(limit)}`;
    if (size > room && room < LEAST_USEFUL_BYTES) return void warnings.push(`${excess}, so it is left out.`);
    if (size > room) warnings.push(`${excess}, so its middle is left out.`);
    found.push({ path, text: boundText(text, room) });
    room = Math.max(0, room - size);
  };

  const load = async (written: string, depth: number): Promise<void> => {
    const path = await repository.resolve(written);
    if (path === undefined)
      return void warnings.push(`${written} is a link to no file of the repository, so it is left out.`);
    const read = await repository.text(path);
    if (!read.ok) return void warnings.push(`${path} ${read.problem}, so it is left out.`);
    if (read.flaw && !taken.has(path)) warnings.push(`${path} ${read.flaw}.`);
    const standing = supersessionOf(read.text);
    if (standing) return void warnings.push(`${path} is marked "${standing}", so it is left out.`);
    keep(path, read.text.trim());
    if ((depth === 0 && !CLAUDE_FILE.test(written)) || expanded.has(path)) return;
    expanded.add(path);
    for (const target of importsIn(read.text)) {
      const imported = /^[~/]/.test(target) ? undefined : await repository.resolve(posix.join(folderOf(path), target));
      const isFile = imported !== undefined && !isTree(repository.entry(imported));
      // Anything else that is no file is taken for a person's or a package's name.
      if (!isFile && /^[~./]|\.md$/i.test(target))
        warnings.push(`${path} imports ${target}, which is no file of the repository.`);
      if (!isFile) continue;
      if (depth < MAX_IMPORT_DEPTH && ++imports <= MAX_IMPORTS) await load(imported, depth + 1);
      else
        warnings.push(
          `${path} imports ${target} past the limit of ${MAX_IMPORT_DEPTH} levels or ${MAX_IMPORTS} files.`,
        );
    }
  };

  const places = folder === "" ? ["", ".claude"] : [folder];
  const paths = places.flatMap((place) => repository.namesIn(place).map((name) => resolve(place, name)));
  const own = paths.filter((path) => INSTRUCTION_FILE.test(path));
  for (const path of own.sort((a, b) => Number(CLAUDE_FILE.test(a)) - Number(CLAUDE_FILE.test(b)))) await load(path, 0);
  return found;
}

function importsIn(text: string): string[] {
  const targets = Array.from(text.replace(CODE, " ").matchAll(IMPORT), ([, target]) => target!.slice(0, 300));
  const paths = targets.map((target) => target.replaceAll("\\ ", " ").replace(/[.,;:!?)]+$/, ""));
  return [...new Set(paths)].filter(Boolean).slice(0, 10 * MAX_IMPORTS);
}
