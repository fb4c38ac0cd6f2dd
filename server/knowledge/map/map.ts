import { treeOf } from "@/server/base/text-tree";
import { oneLine } from "@/server/base/visible";
import { detectCommands, type ProjectCommands } from "@/server/project/commands";
import { counted } from "@/server/receipt/figures";
import type { Repository } from "../repository";
import { extensionOf } from "./languages";
import { layoutOf } from "./layout";
import { mainSymbols, symbolLine, type FileSymbols } from "./symbols";

const KINDS_SHOWN = 5;
const ENTRIES_SHOWN = 8;
const COMMAND_CHARACTERS = 800;

export interface ProjectMap extends Omit<ProjectCommands, "notes"> {
  files: number;
  /** The commonest extensions. */
  kinds: { extension: string; files: number }[];
  layout: string[];
  symbols: FileSymbols[];
}

export async function mapOf(repository: Repository, warnings: string[]): Promise<ProjectMap> {
  const { paths } = repository;
  const files = treeOf(paths, async (path) => (await repository.head(path))?.head);
  const { notes, ...commands } = await detectCommands(files);
  warnings.push(...notes);
  const entries = commands.entries.slice(0, ENTRIES_SHOWN).filter((path) => repository.maySee(path, "file"));
  const symbols = await mainSymbols(repository, entries, warnings);
  return { files: paths.length, kinds: kindsOf(paths), layout: layoutOf(repository), ...commands, entries, symbols };
}

/** No longer than about 5,200 characters, whatever the repository's size. */
export function mapText({ files, kinds, layout, setup, checks, entries, symbols }: ProjectMap): string {
  if (files === 0) return "";
  const list = (lead: string, lines: string[]): string[] =>
    lines.length > 0 ? [[lead, ...lines.map((line) => `- ${line}`)].join("\n")] : [];
  const commands = [...(setup ? [{ name: "set-up", run: setup.replaceAll("\n", " && ") }] : []), ...checks];
  let room = COMMAND_CHARACTERS;
  const commandLines = commands
    .map(({ name, run }) => oneLine(`${name}: ${run}`, 300))
    .filter((line) => (room -= line.length + 3) >= 0);
  const shares = kinds.map(({ extension, files }) => `${files} .${oneLine(extension, 12)}`).join(", ");
  return [
    ...list(`${counted(files, "file")}${shares && ` (${shares})`}. Folders, with their numbers of files:`, layout),
    ...list("Commands that its manifests suggest:", commandLines),
    ...(entries.length > 0 ? [oneLine(`Entry points: ${entries.join(", ")}`, 300)] : []),
    ...list("Symbols of its main files:", symbols.map(symbolLine)),
  ].join("\n\n");
}

function kindsOf(paths: string[]): ProjectMap["kinds"] {
  const counts = new Map<string, number>();
  for (const extension of paths.map(extensionOf))
    if (extension) counts.set(extension, (counts.get(extension) ?? 0) + 1);
  const kinds = [...counts].map(([extension, files]) => ({ extension, files }));
  return kinds.sort((a, b) => b.files - a.files).slice(0, KINDS_SHOWN);
}
