import { nameOf } from "@/server/base/text-tree";
import { oneLine } from "@/server/base/visible";
import { counted } from "@/server/receipt/figures";
import { refuse, succeed, type FileResult } from "@/server/workspace/files/operation";
import { git, GitError, splitRecords } from "@/server/workspace/git/command";
import { isTree } from "@/server/workspace/git/tree";
import { fromRaw } from "@/server/workspace/paths";
import type { Repository } from "../repository";
import { languageOf } from "./languages";
import { childrenOf, FOREIGN, type Folder } from "./layout";
import { outlineOf, type Definition, type Outline } from "./outline";
import { symbolLine, symbolsOf, TEST_CODE, type FileSymbols } from "./symbols";

const MAX_LINES = 300;
const MAX_OUTLINED_IN_FOLDER = 60;
const MAX_CANDIDATES = 2000;
const CANDIDATES_AT_ONCE = 50;
const MAX_FINDS = 40;
const MAX_LOOK_MS = 10_000;

export interface Listing {
  folders: Folder[];
  files: FileSymbols[];
  /** How many are not shown. */
  more: number;
}

/** Opens the map at a path: a folder's next level, a file's outline, or where in it a symbol is defined. */
export async function lookAt(
  repository: Repository,
  given: string,
  symbol?: string,
): Promise<FileResult & { listing?: Listing }> {
  const path = given.replace(/(?<!\/)\/+$/, "").replace(/^\.(\/|$)/, "");
  const entry = repository.entry(path);
  const name = JSON.stringify(path || ".");
  if (!entry)
    return { ok: false, error: `${name} is not in the map. It does not exist, or is ignored.`, missing: "path" };
  if (!repository.maySee(path, isTree(entry) ? "folder" : "file"))
    return refuse(`Policy keeps ${name} out of the map.`);
  if (symbol !== undefined) return succeed(await findSymbol(repository, path, symbol));
  if (isTree(entry)) {
    const listing = await listFolder(repository, path);
    return { ...succeed(listingText(listing)), listing };
  }
  const outline = await outlineAt(repository, path);
  if (!outline.ok) return refuse(`${name} ${outline.problem}, so it has no outline.`);
  const lines = outline.definitions.map((each) => `${"  ".repeat(each.depth)}${spanOf(each)}: ${each.signature}`);
  return succeed(lines.length > 0 ? bounded(lines) : "It defines nothing.");
}

async function outlineAt(repository: Repository, path: string): Promise<Outline> {
  const read = await repository.text(path);
  return read.ok ? outlineOf(path, read.text) : read;
}

async function listFolder(repository: Repository, path: string): Promise<Listing> {
  const deadline = performance.now() + MAX_LOOK_MS;
  const children = childrenOf(repository, path);
  const folders = children.folders.slice(0, MAX_LINES);
  const shown = children.files.slice(0, MAX_LINES - folders.length).filter((file) => repository.maySee(file, "file"));
  const outlined = shown
    .filter((file) => languageOf(file) && !TEST_CODE.test(nameOf(file)))
    .slice(0, MAX_OUTLINED_IN_FOLDER);
  await Promise.all(outlined.map((file) => repository.head(file)));
  const files: FileSymbols[] = [];
  for (const file of shown) {
    const outline = outlined.includes(file) && performance.now() < deadline && (await outlineAt(repository, file));
    files.push(symbolsOf(file, outline && outline.ok ? outline.definitions : []));
  }
  return { folders, files, more: children.folders.length + children.files.length - folders.length - files.length };
}

function listingText({ folders, files, more }: Listing): string {
  const lines = [
    ...folders.map((folder) => `${oneLine(folder.path)}/ (${counted(folder.files, "file")})`),
    ...files.map((file) => (file.names.length > 0 ? symbolLine(file) : oneLine(file.path))),
  ];
  return lines.length > 0 ? bounded(lines, more) : "It has nothing to show.";
}

async function findSymbol(repository: Repository, path: string, symbol: string): Promise<string> {
  const deadline = performance.now() + MAX_LOOK_MS;
  // `Cart.add` and `cart::add` are both defined as `add`.
  const name = symbol
    .replace(/\(.*/, "")
    .split(/\.|::|->/)
    .at(-1)!
    .trim();
  const all = name === "" ? [] : await filesMentioning(repository, path, name);
  const candidates = all.slice(0, MAX_CANDIDATES).filter((file) => repository.maySee(file, "file"));
  const found: string[] = [];
  let read = 0;
  for (; read < candidates.length && found.length < MAX_FINDS && performance.now() < deadline; read++) {
    if (read % CANDIDATES_AT_ONCE === 0) {
      await Promise.all(candidates.slice(read, read + CANDIDATES_AT_ONCE).map((file) => repository.head(file)));
    }
    const file = candidates[read]!;
    const outline = await outlineAt(repository, file);
    const matches = outline.ok ? outline.definitions.filter((each) => each.name === name) : [];
    found.push(...matches.map((each) => `${oneLine(file)}:${spanOf(each)}: ${each.signature}`));
  }
  const unread = candidates.length - read + Math.max(0, all.length - MAX_CANDIDATES);
  const rest =
    unread > 0 ? [`[${counted(unread, "more file")} with that word went unread. Give a narrower path.]`] : [];
  const none = `No definition of ${JSON.stringify(oneLine(name, 80))} was found. The name must be exact; search_files takes a pattern.`;
  return [found.length > 0 ? bounded(found) : none, ...rest].join("\n");
}

/** The source files that hold the word, the likeliest to define it first. */
async function filesMentioning({ objects, tree }: Repository, path: string, word: string): Promise<string[]> {
  const search = [
    "grep",
    "-l",
    "-z",
    "-w",
    "-F",
    "-I",
    "-e",
    word,
    tree.id,
    "--",
    ...(path ? [`:(literal)${path}`] : []),
  ];
  const output = await git(objects.context, search).catch((error: unknown) => {
    // Git fails without a word when nothing matches.
    if (error instanceof GitError && error.reason === "") return Buffer.alloc(0);
    throw error;
  });
  const letters = (text: string): string => text.toLowerCase().replace(/[-_]/g, "");
  const rank = (file: string): number =>
    4 * Number(FOREIGN.test(file)) +
    2 * Number(TEST_CODE.test(file)) -
    Number(letters(nameOf(file)).includes(letters(word)));
  const files = splitRecords(output).map((record) => fromRaw(record.slice(tree.id.length + 1)));
  const ranked = files.filter(languageOf).map((file) => ({ file, rank: rank(file) }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ file }) => file);
}

function spanOf({ line, lastLine }: Definition): string {
  return lastLine > line ? `${line}-${lastLine}` : String(line);
}

function bounded(lines: string[], unlisted: number = 0): string {
  const more = unlisted + Math.max(0, lines.length - MAX_LINES);
  return [...lines.slice(0, MAX_LINES), ...(more > 0 ? [`[${more} more are not shown.]`] : [])].join("\n");
}
